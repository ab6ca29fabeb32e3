/*
 * Any text, as a query, a parameter or a schema, is translated or refused with a
 * place inside it.
 */
#include <stdlib.h>

#include "compiler/tooling.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char schema[] = ".create table T (k: string, x: long, r: real, t: datetime, "
							 "d: dynamic, b: bool, g: guid, s: timespan, i: int, m: decimal)";

static const KqlFunction *
find_function(void *context, const char *schema_name, const char *name, Arena *arena)
{
	static const KqlFunction stored = {"public", "Above", "(n: long = 1) { T | where x > n }"};

	return strcmp(name, stored.name) == 0 ? &stored : NULL;
}

/* Pivot and bag_unpack find no rows. */
static const char *const *
query_texts(void *context, const char *sql, Arena *arena)
{
	static const char *const none[] = {NULL};

	return none;
}

/* The text's last line is the value of the parameter p. */
static void
add_server_services(KqlCatalog *catalog, const char *text, Arena *arena)
{
	KqlSetting *parameters = ARENA_ZEROS(arena, KqlSetting, 2);
	const char *last_line = strrchr(text, '\n');

	parameters[0] = (KqlSetting){"p", last_line != NULL ? last_line + 1 : NULL};
	catalog->parameters = parameters;
	catalog->find_function = find_function;
	catalog->query_texts = query_texts;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	ByteSpan input = span_of(data, size);
	Arena arena;
	KqlCatalog catalog;
	KqlTranslation translation;
	KqlOutline outline;
	KqlError error;

	arena_init(&arena, &malloc_allocator);

	char *text = memcpy(ARENA_ZEROS(&arena, char, size + 1), data, size);

	compile_kql_schema(input, &arena, &catalog, &error);
	if (!compile_kql_schema(span_of_string(schema), &arena, &catalog, &error))
		abort();
	add_server_services(&catalog, text, &arena);
	if (!compile_kql(input, &catalog, &arena, &translation, &error) &&
		(size_t) error.character > size + 1)
		abort();
	outline_kql(input, &arena, &outline, &error);
	kql_mask_secrets(text);
	arena_free(&arena);
	return 0;
}
