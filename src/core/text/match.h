/*
 * match.h - KQL's string operators, prepared once for a needle. No text can make them fail.
 */
#pragma once

#include "core/base/arena.h"
#include "core/text/term.h"

typedef enum MatchKind
{
	MATCH_EQUALS,
	MATCH_HAS,
	MATCH_HAS_PREFIX,
	MATCH_HAS_SUFFIX,
	MATCH_CONTAINS,
	MATCH_STARTS_WITH,
	MATCH_ENDS_WITH,
} MatchKind;

typedef struct TextMatcher
{
	MatchKind kind;
	bool ignore_case;
	ByteSpan needle; /* case-folded if ignore_case */
	bool is_ascii;   /* of the needle */

	/* The needle's terms that every matching text has as whole terms. */
	uint32_t term_count;
	const TermHash *terms;

	const struct MatchPlan *plan; /* private */
} TextMatcher;

/* The matcher, with a copy of the needle, lives in `arena`. */
const TextMatcher *text_matcher_create(MatchKind kind, bool ignore_case, ByteSpan needle,
									   Arena *arena);

/* Takes time linear in the text, and reads nothing outside it. */
bool text_matches(const TextMatcher *matcher, ByteSpan text);

/* As memmem, but quicker on short texts. The matcher is for MATCH_CONTAINS and respects case. */
const uint8_t *text_find_bytes(const TextMatcher *matcher, ByteSpan text);

/*
 * For ASCII text and a needle that is ASCII and not empty: how many bytes, up to all, come before
 * the first place where the needle may start, whatever stands around it.
 */
size_t text_skip_mismatches(const TextMatcher *matcher, ByteSpan text);
