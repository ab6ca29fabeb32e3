#include "core/base/arena_string.h"

#include <stdio.h>

char *
arena_string(Arena *arena, ByteSpan text)
{
	char *string = arena_alloc(arena, text.size + 1);

	if (text.size > 0)
		memcpy(string, text.data, text.size);
	string[text.size] = '\0';
	return string;
}

char *
arena_format(Arena *arena, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *string = arena_format_list(arena, format, arguments);

	va_end(arguments);
	return string;
}

char *
arena_format_list(Arena *arena, const char *format, va_list arguments)
{
	va_list again;

	va_copy(again, arguments);
	size_t size = vsnprintf(NULL, 0, format, arguments) + 1;
	char *string = arena_alloc(arena, size);

	vsnprintf(string, size, format, again);
	va_end(again);
	return string;
}
