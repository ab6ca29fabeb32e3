/*
 * outline.h - a log message with * in place of what varies.
 */
#pragma once

#include "core/base/bytes.h"

/*
 * Finds the next word from *offset on and moves *offset to its end; false if there is none. A word
 * is a *, or a run of letters, digits and characters beyond ASCII, as in the stored shapes.
 */
bool outline_next_word(ByteSpan text, size_t *offset, ByteSpan *word);

/* Whether this byte between two * makes them one, as in 10.0.0.1 or 12:30:05. */
static inline bool
outline_joins(uint8_t byte)
{
	return byte == '.' || byte == ':' || byte == '-';
}

/* With fewer, a line says too little, and one word is too much of it to give up. */
#define OUTLINE_FEWEST_WORDS 3
#define OUTLINE_MOST_WORDS 63

/*
 * Writes the text with * for each word that has a digit. One more * stands for what follows the
 * line that reaches the fewest words, or the most words. Returns the size, at most the text's.
 */
size_t outline_write(ByteSpan text, uint8_t *out);
