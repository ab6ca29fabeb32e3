#include "compiler/context.h"

#include <stdarg.h>
#include <utf8proc.h>

#include "core/base/arena_string.h"

/* Without expansion, no query takes more than a few steps for each of its bytes. */
#define BASE_STEPS 500000
#define STEPS_PER_BYTE 4

#define MAX_SUGGESTED_BYTES 64

static void
check_text(Compiler *compiler, Position start)
{
	ByteSpan text = compiler->text;

	if (text.size > KQL_MAX_QUERY_BYTES)
		compiler_fail(compiler, KQL_ERROR_LIMIT, 0, "the query is longer than %d bytes",
					  KQL_MAX_QUERY_BYTES);

	for (size_t at = start; at < text.size;)
	{
		utf8proc_int32_t character = text.data[at];
		utf8proc_ssize_t size =
			character < 0x80 ? 1 : utf8proc_iterate(text.data + at, text.size - at, &character);

		if (size < 0 || character == 0)
			compiler_fail(compiler, KQL_ERROR_SYNTAX, at, "the query is not UTF-8 text");
		at += size;
	}
}

bool
compiler_run(ByteSpan text, const KqlCatalog *catalog, Arena *arena, KqlError *error,
			 void (*work)(Compiler *compiler, void *result), void *result)
{
	Compiler compiler = {.arena = arena,
						 .text = text,
						 .catalog = catalog,
						 .steps_left = BASE_STEPS + STEPS_PER_BYTE * text.size,
						 .error = error};

	*error = (KqlError){0};
	if (setjmp(compiler.on_error) != 0)
		return false;
	check_text(&compiler, 0);
	work(&compiler, result);
	return true;
}

char *
compiler_format(Compiler *compiler, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *text = arena_format_list(compiler->arena, format, arguments);

	va_end(arguments);
	return text;
}

void
compiler_include(Compiler *compiler, Inclusion *inclusion, const char *name, const char *text)
{
	ByteBuffer whole = compiler_buffer(compiler);

	*inclusion = (Inclusion){name, compiler->text.size + 1, compiler->position};
	bytes_append(&whole, compiler->text.data, compiler->text.size);
	buffer_put(&whole, "\n");
	buffer_put(&whole, text);
	compiler->text = span_of(whole.data, whole.size);
	compiler->steps_left += STEPS_PER_BYTE * strlen(text);
	vec_push(compiler, &compiler->inclusions, inclusion);
	if (compiler->inclusions.count > KQL_MAX_FUNCTIONS)
		compiler_fail(compiler, KQL_ERROR_LIMIT, compiler->position,
					  "the query uses more than %d stored functions", KQL_MAX_FUNCTIONS);
	check_text(compiler, inclusion->start);
}

/* Says in the message which functions the position is in, and returns one in the query. */
static Position
leave_inclusions(Compiler *compiler, Position position)
{
	for (int i = compiler->inclusions.count - 1; i >= 0; i--)
	{
		const Inclusion *inclusion = compiler->inclusions.items[i];
		int line = 1;

		if (position < inclusion->start)
			continue;
		for (Position at = inclusion->start; at < position; at++)
			line += compiler->text.data[at] == '\n';
		compiler->error->message = compiler_format(compiler, "in line %d of %s(): %s", line,
												   inclusion->name, compiler->error->message);
		position = inclusion->first_use;
	}
	return position;
}

void
compiler_fail(Compiler *compiler, KqlErrorKind kind, Position position, const char *format, ...)
{
	KqlError *error = compiler->error;
	va_list arguments;

	va_start(arguments, format);
	error->message = arena_format_list(compiler->arena, format, arguments);
	va_end(arguments);

	position = leave_inclusions(compiler, position);
	error->kind = kind;
	error->line = error->column = error->character = 1;
	for (Position at = 0; at < position; at++)
	{
		uint8_t byte = compiler->text.data[at];

		if ((byte & 0xC0) == 0x80)
			continue;
		error->character++;
		error->line += byte == '\n';
		error->column = byte == '\n' ? 1 : error->column + 1;
	}
	longjmp(compiler->on_error, 1);
}

void
compiler_refuse(Compiler *compiler, Position position, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	const char *what = arena_format_list(compiler->arena, format, arguments);

	va_end(arguments);
	compiler_fail(compiler, KQL_ERROR_UNSUPPORTED, position, "%s is not supported yet", what);
}

void
compiler_hint(Compiler *compiler, const char *hint)
{
	compiler->error->hint = hint;
}

static int
least(int a, int b)
{
	return a < b ? a : b;
}

static bool
same_letter(char a, char b)
{
	return (a | 0x20) == (b | 0x20);
}

/* Insertions, deletions, replacements and swaps of neighbours; letter case is free. */
static int
edit_distance(const char *a, int a_size, const char *b, int b_size)
{
	uint8_t cost[MAX_SUGGESTED_BYTES + 1][MAX_SUGGESTED_BYTES + 1];

	for (int i = 0; i <= a_size; i++)
		for (int j = 0; j <= b_size; j++)
		{
			int best = i + j;

			if (i > 0 && j > 0)
				best = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
							 cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
				same_letter(a[i - 2], b[j - 1]))
				best = least(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	return cost[a_size][b_size];
}

void
compiler_suggest(Compiler *compiler, const char *name, Vec candidates)
{
	int size = strlen(name);
	int nearest = (size + 1) / 3 + 1;

	VEC_EACH (const char, candidate, candidates)
	{
		int candidate_size = strlen(candidate);

		if (size > MAX_SUGGESTED_BYTES || candidate_size > MAX_SUGGESTED_BYTES)
			continue;

		int distance = edit_distance(name, size, candidate, candidate_size);

		if (distance < nearest)
		{
			nearest = distance;
			compiler_hint(compiler, compiler_format(compiler, "Did you mean '%s'?", candidate));
		}
	}
}

void
compiler_descend(Compiler *compiler, Position position)
{
	compiler->position = position;
	if (++compiler->depth > KQL_MAX_DEPTH)
		compiler_fail(compiler, KQL_ERROR_LIMIT, position,
					  "the query is nested more than %d levels deep", KQL_MAX_DEPTH);
	compiler_spend(compiler, 1);
}

void
compiler_ascend(Compiler *compiler)
{
	compiler->depth--;
}

void
compiler_spend(Compiler *compiler, size_t steps)
{
	if (steps > compiler->steps_left)
	{
		compiler_hint(compiler, "A let is expanded at each of its uses.");
		compiler_fail(compiler, KQL_ERROR_LIMIT, compiler->position,
					  "the query is too large once it is expanded");
	}
	compiler->steps_left -= steps;
}

char *
compiler_string(Compiler *compiler, ByteSpan text)
{
	return arena_string(compiler->arena, text);
}

static void *
allocate_in_arena(void *arena, size_t size)
{
	return arena_alloc(arena, size);
}

static void
leave_in_arena(void *memory)
{
}

ByteBuffer
compiler_buffer(Compiler *compiler)
{
	Allocator allocator = {allocate_in_arena, leave_in_arena,
						   compiler->arena->allocator.check_interrupts, compiler->arena};
	ByteBuffer buffer;

	bytes_init(&buffer, &allocator);
	return buffer;
}

const char *
compiler_buffer_string(ByteBuffer *buffer)
{
	*bytes_reserve(buffer, 1) = '\0';
	return (const char *) buffer->data;
}

bool
word_is_listed(const char *word, const char *words)
{
	size_t size = strlen(word);

	while (*words != '\0')
	{
		size_t listed_size = strcspn(words, " ");

		if (listed_size == size && memcmp(words, word, size) == 0)
			return true;
		words += listed_size + (words[listed_size] == ' ');
	}
	return false;
}

bool
wildcard_matches(const char *pattern, const char *name)
{
	const char *after_star = NULL;
	const char *retry = NULL;

	while (*name != '\0')
	{
		if (*pattern == '*')
		{
			after_star = ++pattern;
			retry = name;
		}
		else if (*pattern == *name)
		{
			pattern++;
			name++;
		}
		else if (after_star != NULL)
		{
			pattern = after_star;
			name = ++retry;
		}
		else
			return false;
	}
	return pattern[strspn(pattern, "*")] == '\0';
}

void
vec_push(Compiler *compiler, Vec *vec, const void *item)
{
	if (vec->count == vec->capacity)
	{
		void **old_items = vec->items;

		vec->capacity = vec->capacity > 0 ? 2 * vec->capacity : 4;
		vec->items = ARENA_ARRAY(compiler->arena, void *, vec->capacity);
		if (vec->count > 0)
			memcpy(vec->items, old_items, vec->count * sizeof(void *));
	}
	vec->items[vec->count++] = (void *) item;
}

void
vec_push_all(Compiler *compiler, Vec *vec, Vec items)
{
	compiler_spend(compiler, items.count / 8);
	VEC_EACH (void, item, items)
		vec_push(compiler, vec, item);
}

Vec
vec_from(Compiler *compiler, const void *const *items, int count)
{
	return (Vec){arena_copy(compiler->arena, items, count * sizeof(void *)), count, count};
}
