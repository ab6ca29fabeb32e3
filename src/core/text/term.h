/*
 * term.h - cuts text into terms and hashes them, for `has` and the blooms.
 *
 * A term is a longest run of Unicode letters and digits. Text need not be valid UTF-8: a byte that
 * is not part of a valid character counts as a letter that folds to itself.
 */
#pragma once

#include "core/base/bytes.h"

/* Finds the next term from *offset on and moves *offset to its end; false when there is none. */
bool term_next(ByteSpan text, size_t *offset, ByteSpan *term);

/* Equal for terms that are equal when case is ignored. Stored in blooms; orders lexicons. */
typedef uint64_t TermHash;
TermHash term_hash(ByteSpan term);

/*
 * Changes with the Unicode tables. Stripes record it, because terms beyond ASCII that were cut
 * under other tables prove nothing.
 */
uint32_t term_rules_version(void);

/* For loops that take a short cut on ASCII. */
static inline bool
ascii_is_term_byte(uint8_t byte)
{
	return (uint8_t) (byte - '0') < 10 || (uint8_t) ((byte | 0x20) - 'a') < 26;
}

/* A word is a run of letters, digits and bytes beyond ASCII, so no term reaches past it. */
static inline bool
byte_is_in_word(uint8_t byte)
{
	return byte >= 0x80 || ascii_is_term_byte(byte);
}
