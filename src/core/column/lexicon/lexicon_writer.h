/*
 * lexicon_writer.h - stores free text as a lexicon, if it is made of words that recur.
 */
#pragma once

#include "core/column/encoding/output.h"
#include "core/column/lexicon/tokenizer.h"

/*
 * The texts are not all empty. Writes nothing and returns false if they would take over
 * `size_limit` bytes. Otherwise `cut` has their distinct tokens, in the output's scratch memory.
 */
bool lexicon_write(StripeOutput *out, const ByteSpan *texts, uint32_t count, bool is_verbatim,
				   size_t size_limit, TokenizedTexts *cut);
