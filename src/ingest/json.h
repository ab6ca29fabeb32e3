/*
 * json.h - takes a JSON object apart into its top-level members.
 *
 * It also takes what loggers write beyond RFC 8259: control codes in strings, NaN and Infinity at
 * the top level, and a comma after the object.
 */
#pragma once

#include "ingest/named_values.h"

#define JSON_MAX_DEPTH 1000

/* In one record. To make jsonb takes up to 800 bytes for each, however short it is. */
#define JSON_MAX_VALUES 1000000

/* Adds the members, with their strings unescaped but not repaired. Returns a fault, or NULL. */
const char *json_split_object(ByteSpan text, NamedValues *values);

/* Whether all of `text` is one object or array. */
bool json_is_nested(ByteSpan text);

/*
 * Spells out, in a well-formed value, what jsonb refuses: control codes, \u0000, lone surrogates.
 */
ByteSpan json_for_jsonb(Repairs *repairs, ByteSpan json);

/* Undoes the escapes in a string's content. One that JSON does not know stays as it is. */
ByteSpan json_unescape(Repairs *repairs, ByteSpan content);

/* The size of the JSON number that starts `text`, or 0. */
size_t json_number_size(ByteSpan text);
