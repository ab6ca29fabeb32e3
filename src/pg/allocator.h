/*
 * allocator.h - lets the pure C code allocate in a memory context and be cancelled.
 */
#pragma once

#include "postgres.h"

#include "core/base/arena.h"

Allocator context_allocator(MemoryContext context);

/* In the current memory context. */
void arena_init_here(Arena *arena);

/* Gives the system what deleted contexts have left with the C library. */
void return_free_memory(void);
