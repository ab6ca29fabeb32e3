#include "postgres.h"

#include "miscadmin.h"

#include "pg/allocator.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

static void *
allocate_in_context(void *context, size_t size)
{
	return MemoryContextAllocHuge(context, size);
}

static void
release_to_context(void *memory)
{
	pfree(memory);
}

static void
check_for_interrupts(void)
{
	CHECK_FOR_INTERRUPTS();
}

Allocator
context_allocator(MemoryContext context)
{
	return (Allocator){allocate_in_context, release_to_context, check_for_interrupts, context};
}

void
arena_init_here(Arena *arena)
{
	Allocator allocator = context_allocator(CurrentMemoryContext);

	arena_init(arena, &allocator);
}

void
return_free_memory(void)
{
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}
