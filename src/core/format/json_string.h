/*
 * json_string.h - writes text as a JSON string, in quotes and with the fewest escapes.
 */
#pragma once

#include "core/base/bytes.h"

size_t json_string_size(ByteSpan text);

/* Fills the `size` bytes that json_string_size has asked for. */
void json_string_write(ByteSpan text, size_t size, uint8_t *out);
