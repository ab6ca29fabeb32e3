/*
 * arena_string.h - C strings in an arena.
 */
#pragma once

#include <stdarg.h>

#include "core/base/arena.h"
#include "core/base/bytes.h"

char *arena_string(Arena *arena, ByteSpan text);

char *arena_format(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *arena_format_list(Arena *arena, const char *format, va_list arguments)
	__attribute__((format(printf, 2, 0)));
