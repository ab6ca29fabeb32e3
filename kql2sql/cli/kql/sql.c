#include "cli/kql/sql.h"

#include <stdio.h>

#include "core/base/arena_string.h"

void
sql_append(ByteBuffer *sql, const char *text)
{
	bytes_append(sql, text, strlen(text) + 1);
	sql->size--;
}

void
sql_append_literal(ByteBuffer *sql, ByteSpan text)
{
	char tag[32] = "$kql$";

	/* Without the tag's last $, which the closing tag would supply to a text that ends in the rest.
	 */
	for (unsigned i = 1; memmem(text.data, text.size, tag, strlen(tag) - 1) != NULL; i++)
		snprintf(tag, sizeof(tag), "$kql%u$", i);
	sql_append(sql, tag);
	bytes_append(sql, text.data, text.size);
	sql_append(sql, tag);
}

const char *
sql_literal(Arena *arena, const char *text)
{
	ByteBuffer sql;

	bytes_init(&sql, &malloc_allocator);
	sql_append_literal(&sql, span_of_string(text));

	const char *literal = arena_string(arena, bytes_span(&sql));

	bytes_free(&sql);
	return literal;
}

const char *
sql_name(Arena *arena, const char *name)
{
	char *quoted = arena_zero(arena, 2 * strlen(name) + sizeof("\"\""));
	char *at = quoted;

	for (*at++ = '"'; *name != '\0'; *at++ = *name++)
		if (*name == '"')
			*at++ = '"';
	*at = '"';
	return quoted;
}
