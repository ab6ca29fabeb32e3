/*
 * context.h - what all stages of one compilation share: memory, errors and limits.
 */
#pragma once

#include <setjmp.h>

#include "compiler/compiler.h"

/* A byte offset in the query. */
typedef uint32_t Position;

/* A growing array of pointers; zero is empty. A copy of the struct must not be pushed to. */
typedef struct Vec
{
	void **items;
	int count;
	int capacity;
} Vec;

/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot be parenthesized */
#define VEC_EACH(type, item, vec)                                                                  \
	for (type * item, **item##_at = (type **) (vec).items,                                         \
					  **item##_end = item##_at ? item##_at + (vec).count : NULL;                   \
		 item##_at != item##_end && (item = *item##_at, true); item##_at++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A stored function's text, which has been appended to the query's. */
typedef struct Inclusion
{
	const char *name;
	Position start;
	Position first_use;
} Inclusion;

typedef struct Compiler
{
	Arena *arena;
	ByteSpan text;
	const KqlCatalog *catalog;
	Vec tables;                 /* those found so far */
	bool has_distributed_table; /* Citus spreads one that is scanned */
	Vec inclusions;             /* Inclusion, by their start */
	int alias_count;
	Vec shared_sources; /* Source: the queries of the WITH clause, each after those it reads */
	Vec materialized;   /* for the binder */
	int lateral_depth;  /* of the subqueries of mv-apply being bound */
	int tabular_depth;  /* of the tabular expressions being bound */
	bool has_secrets;   /* the lexer has met an h'...' literal */

	Position position; /* of the work at hand, for errors about limits */
	int depth;
	size_t steps_left;

	KqlError *error;
	jmp_buf on_error;
} Compiler;

/* Runs `work`, and returns false if it fails. */
bool compiler_run(ByteSpan text, const KqlCatalog *catalog, Arena *arena, KqlError *error,
				  void (*work)(Compiler *compiler, void *result), void *result);

/* Errors in the text are then reported where the query first uses it. */
void compiler_include(Compiler *compiler, Inclusion *inclusion, const char *name, const char *text);

_Noreturn void compiler_fail(Compiler *compiler, KqlErrorKind kind, Position position,
							 const char *format, ...) __attribute__((format(printf, 4, 5)));

/* Fails with "WHAT is not supported yet". */
_Noreturn void compiler_refuse(Compiler *compiler, Position position, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Sets the hint of the failure that follows. */
void compiler_hint(Compiler *compiler, const char *hint);

/* Hints at the candidate that is nearest to `name`, if one is near. */
void compiler_suggest(Compiler *compiler, const char *name, Vec candidates);

/* Every recursion passes through these. */
void compiler_descend(Compiler *compiler, Position position);
void compiler_ascend(Compiler *compiler);

/* Accounts for work that a short query can multiply. */
void compiler_spend(Compiler *compiler, size_t steps);

#define COMPILER_NEW(compiler, type) ARENA_ZEROS((compiler)->arena, type, 1)

char *compiler_format(Compiler *compiler, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
char *compiler_string(Compiler *compiler, ByteSpan text);

/* An empty buffer in the arena, and its content as a C string. */
ByteBuffer compiler_buffer(Compiler *compiler);
const char *compiler_buffer_string(ByteBuffer *buffer);

static inline void
buffer_put(ByteBuffer *buffer, const char *text)
{
	bytes_append(buffer, text, strlen(text));
}

static inline bool
same_text(const char *a, const char *b)
{
	return a[0] == b[0] && strcmp(a, b) == 0;
}

/* Whether `word` is among the space-separated `words`. */
bool word_is_listed(const char *word, const char *words);

/* In the pattern, * stands for any text. */
bool wildcard_matches(const char *pattern, const char *name);

void vec_push(Compiler *compiler, Vec *vec, const void *item);
void vec_push_all(Compiler *compiler, Vec *vec, Vec items);
Vec vec_from(Compiler *compiler, const void *const *items, int count);

#define VEC_OF(compiler, ...)                                                                      \
	vec_from(compiler, (const void *[]){__VA_ARGS__},                                              \
			 sizeof((const void *[]){__VA_ARGS__}) / sizeof(void *))
