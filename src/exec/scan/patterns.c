/*
 * patterns.c - LIKE, ILIKE and regular expressions with a constant pattern, as a matcher for each
 * run of plain characters. Where that is not all there is to the pattern, the rows that they find
 * are then tested with the operator itself.
 */
#include "pg/compat.h"

#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"

#include "core/text/regex_literals.h"
#include "core/text/symbol.h"
#include "exec/expr/shortcuts.h"
#include "exec/scan/condition.h"
#include "runtime/functions/pattern.h"
#include "runtime/recognize.h"

#define MOST_FRAGMENTS 8

typedef struct Fragment
{
	MatchKind kind;
	ByteSpan text;
} Fragment;

typedef struct Pattern
{
	Arena arena;
	Fragment *fragments;
	int fragment_count;
	bool is_choice; /* any one fragment will do */
	bool is_exact;
	bool ignore_case;
} Pattern;

static void
resolve_pattern(Condition *test, const Datum *values, int count, Scratch *memory)
{
	const Pattern *pattern = test->recipe;

	/* A malformed expression is an error even if no row has its plain characters. */
	if (test->may_fail && test->fidelity != FIDELITY_TERMS_ONLY)
		expr_on_value(test->expr, (NullableDatum){CStringGetTextDatum(""), false}, memory);
	test->count = pattern->fragment_count;
	test->matchers = ARENA_ARRAY(&memory->arena, const TextMatcher *, test->count);
	for (int i = 0; i < test->count; i++)
		test->matchers[i] = text_matcher_create(pattern->fragments[i].kind, pattern->ignore_case,
												pattern->fragments[i].text, &memory->arena);
}

/* False for a pattern that ends in its escape character, which the server refuses. */
static bool
read_like(ByteSpan text, Pattern *pattern)
{
	uint8 *plain = arena_alloc(&pattern->arena, text.size);
	Fragment *open = NULL;

	pattern->fragments = ARENA_ARRAY(&pattern->arena, Fragment, text.size);
	pattern->is_exact = true;
	for (size_t at = 0; at < text.size; at++)
	{
		uint8 byte = text.data[at];

		if (byte == '%' || byte == '_')
		{
			pattern->is_exact &= byte == '%';
			open = NULL;
			continue;
		}
		if (open == NULL)
		{
			open = &pattern->fragments[pattern->fragment_count++];
			*open = (Fragment){at == 0 ? MATCH_STARTS_WITH : MATCH_CONTAINS, {plain, 0}};
		}
		if (byte == '\\' && ++at == text.size)
			return false;
		*plain++ = text.data[at];
		open->text.size++;
	}
	if (open != NULL)
		open->kind = open->kind == MATCH_STARTS_WITH ? MATCH_EQUALS : MATCH_ENDS_WITH;
	pattern->is_exact &= pattern->fragment_count == 1;
	return true;
}

static void
read_regex(ByteSpan text, Pattern *pattern)
{
	RegexLiterals found = regex_literals(text, &pattern->arena);

	pattern->fragments = ARENA_ARRAY(&pattern->arena, Fragment, found.count);
	pattern->fragment_count = (int) found.count;
	pattern->ignore_case |= found.ignore_case;
	pattern->is_choice = found.is_choice;
	pattern->is_exact = found.is_all_plain;
	for (uint32 i = 0; i < found.count; i++)
		pattern->fragments[i] =
			(Fragment){i == 0 && found.first_is_prefix ? MATCH_STARTS_WITH : MATCH_CONTAINS,
					   found.literals[i]};
}

static int
compare_sizes_falling(const void *left, const void *right)
{
	return (int) ((const Fragment *) right)->text.size - (int) ((const Fragment *) left)->text.size;
}

/* The longest come first, as they rule out most. Separators alone rule out next to nothing. */
static void
keep_telling_fragments(Pattern *pattern)
{
	int kept = 1;

	qsort(pattern->fragments, pattern->fragment_count, sizeof(Fragment), compare_sizes_falling);
	for (int i = 1; i < pattern->fragment_count && kept < MOST_FRAGMENTS; i++)
		if (term_next(pattern->fragments[i].text, &(size_t){0}, &(ByteSpan){0}))
			pattern->fragments[kept++] = pattern->fragments[i];
	pattern->fragment_count = kept;
}

/* lower(x) LIKE 'a%' is x ILIKE 'a%'. Returns the x, or else the subject. */
static Expr *
without_lowering(Expr *subject, ByteSpan text, Pattern *pattern)
{
	FunctionUse use;

	if (!function_use_of(subject, &use) || use.function != F_LOWER_TEXT ||
		!collation_is_bytewise_equal(use.collation) ||
		!collation_folds_ascii_as_usual(use.collation))
		return subject;
	for (size_t at = 0; at < text.size; at++)
		if (ascii_fold(text.data[at]) != text.data[at])
			return subject;
	pattern->ignore_case = true;
	return linitial(use.arguments);
}

bool
recognize_pattern(Condition *test, const Comparison *comparison)
{
	Oid function = comparison->function;
	bool is_like = function == F_TEXTLIKE || function == F_TEXTICLIKE;
	const Const *operand = (const Const *) comparison->operand;

	if (!is_like && function != F_TEXTREGEXEQ && function != F_TEXTICREGEXEQ &&
		function_entry_point(function) != kql_matches_regex)
		return false;
	if (!IsA(operand, Const) || operand->constisnull || comparison->operand_is_array ||
		!collation_is_bytewise_equal(comparison->collation))
		return false;

	/* In other encodings of several bytes, a run of bytes may start inside a character. */
	if (GetDatabaseEncoding() != PG_UTF8 && pg_database_encoding_max_length() > 1)
		return false;

	ByteSpan text = cell_bytes(PointerGetDatum(PG_DETOAST_DATUM(operand->constvalue)));
	Pattern *pattern = palloc0(sizeof(Pattern));

	arena_init_here(&pattern->arena);
	pattern->ignore_case = function == F_TEXTICLIKE || function == F_TEXTICREGEXEQ;
	if (!is_like)
		read_regex(text, pattern);
	if ((is_like && !read_like(text, pattern)) || pattern->fragment_count == 0)
		return false;

	Expr *subject = without_lowering(comparison->subject, text, pattern);

	/* Beyond ASCII, locales fold differently, but no letter to ASCII that we do not. */
	if (pattern->ignore_case &&
		!(span_is_ascii(text) && collation_folds_ascii_as_usual(comparison->collation)))
		return false;
	if (!accept_text_subject(test, subject,
							 pattern->is_exact ? FIDELITY_EXACT : FIDELITY_NECESSARY))
		return false;
	if (!pattern->is_choice)
		keep_telling_fragments(pattern);
	test->may_fail = !is_like && !pattern->is_exact;
	test->needs_all = !pattern->is_choice;
	test->needs_ascii = pattern->ignore_case;
	test->recipe = pattern;
	test->resolve = resolve_pattern;
	return true;
}
