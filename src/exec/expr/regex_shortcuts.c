/*
 * regex_shortcuts.c - the server's regular expressions as PCRE2's machine code, where the two
 * agree.
 */
#include "pg/compat.h"

#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"

#include "core/text/regex_literals.h"
#include "core/text/symbol.h"
#include "exec/expr/expr.h"
#include "exec/expr/shortcuts.h"
#include "runtime/functions/pattern.h"

typedef struct RegexCall
{
	Regex *regex;
	bool if_found;
	bool replaces_all;
	const char *replacement;
	bool is_checked;   /* by the server, which is the judge of whether the pattern is valid */
	bool has_given_up; /* it backtracks too much on this pattern */
} RegexCall;

static bool
takes_on(RegexCall *use, ByteSpan subject)
{
	bool was_checked = use->is_checked;

	use->is_checked = true;
	return was_checked && !use->has_given_up && span_is_ascii(subject);
}

/* The next match from the cursor's end on. */
static bool
finds(RegexCall *use, ByteSpan subject, RegexCursor *cursor)
{
	cursor->has_matched = false;

	MatchOutcome outcome = regex_next(use->regex, subject, cursor);

	use->has_given_up = outcome == OUTCOME_OVER_LIMIT;
	return outcome == OUTCOME_MATCH;
}

/* Whether there is a match does not depend on which one an engine prefers. */
static bool
search(void *state, FunctionCallInfo call, Datum *result)
{
	RegexCall *use = state;
	ByteSpan subject = cell_bytes(call->args[0].value);

	if (!takes_on(use, subject))
		return false;
	*result = BoolGetDatum(finds(use, subject, &(RegexCursor){0}) == use->if_found);
	return !use->has_given_up;
}

static bool
capture(void *state, FunctionCallInfo call, Datum *result)
{
	RegexCall *use = state;
	ByteSpan subject = cell_bytes(call->args[0].value);

	if (!takes_on(use, subject))
		return false;
	if (finds(use, subject, &(RegexCursor){0}))
		*result =
			varlena_result(regex_group(use->regex, subject, regex_group_count(use->regex) > 0));
	else
		call->isnull = !use->has_given_up;
	return !use->has_given_up;
}

static void
append_span(StringInfo out, ByteSpan span)
{
	appendBinaryStringInfoNT(out, (const char *) span.data, (int) span.size);
}

static bool
replace(void *state, FunctionCallInfo call, Datum *result)
{
	RegexCall *use = state;
	ByteSpan subject = cell_bytes(call->args[0].value);
	RegexCursor cursor = {0};
	size_t copied = 0;
	StringInfoData out;

	if (!takes_on(use, subject))
		return false;
	initStringInfo(&out);
	out.len = VARHDRSZ;
	while ((copied == 0 || use->replaces_all) && finds(use, subject, &cursor))
	{
		/* The engines differ in where they go on after an empty match. */
		if (cursor.start == cursor.end)
			return false;
		append_span(&out, span_of(subject.data + copied, cursor.start - copied));
		for (const char *at = use->replacement; *at != '\0'; at++)
			if (*at == '\\')
				append_span(&out, regex_group(use->regex, subject, *++at - '0'));
			else
				appendStringInfoCharMacro(&out, *at);
		copied = cursor.end;
	}
	append_span(&out, span_of(subject.data + copied, subject.size - copied));
	SET_VARSIZE(out.data, out.len);
	*result = PointerGetDatum(out.data);
	return !use->has_given_up;
}

/*
 * The server takes the longest match, and PCRE2 the first that it finds. Those are the same, with
 * the same groups, where only single characters repeat, and greedily: a longer match would overtake
 * the first within some repetition, which the first could then have made longer too.
 */
static bool
first_match_is_longest(const char *pattern)
{
	for (const char *at = pattern; *at != '\0'; at++)
		if (*at == '|' || (at[1] != '\0' && ((*at == ')' && strchr("*+?{", at[1]) != NULL) ||
											 (at[1] == '?' && strchr("*+?}", *at) != NULL))))
			return false;
	return true;
}

/* NULL when the engines may disagree. */
static RegexCall *
compile(const FunctionUse *use, bool ignore_case, bool needs_place)
{
	const char *pattern = expr_text_literal(lsecond(use->arguments));

	if (pattern == NULL || (needs_place && !first_match_is_longest(pattern)))
		return NULL;

	Arena *arena = palloc(sizeof(Arena));
	const char *error;

	arena_init_here(arena);

	/* To ICU, four more control characters are space. */
	if (!regex_literals(span_of_string(pattern), arena).is_portable ||
		holds_for_texts(textregexeq, use->collation, "\x1c", "\\s"))
		return NULL;

	RegexCall *call = palloc0(sizeof(RegexCall));

	call->regex = regex_in_current_context(
		span_of_string(psprintf("(?s%s)%s", ignore_case ? "i" : "", pattern)), arena, &error);
	return call->regex != NULL ? call : NULL;
}

static bool
escapes_only_groups(const char *replacement, uint32 group_count)
{
	for (const char *at = replacement; (at = strchr(at, '\\')) != NULL; at++)
		if (at[1] < '1' || at[1] > '0' + (int) Min(group_count, 9))
			return false;
	return true;
}

static Shortcut
replace_shortcut(const FunctionUse *use)
{
	const char *replacement = expr_text_literal(lthird(use->arguments));
	const char *flags =
		list_length(use->arguments) > 3 ? expr_text_literal(lfourth(use->arguments)) : "";

	if (replacement == NULL || flags == NULL || flags[strspn(flags, "gi")] != '\0')
		return (Shortcut){0};

	RegexCall *call = compile(use, strchr(flags, 'i') != NULL, true);

	if (call == NULL || !escapes_only_groups(replacement, regex_group_count(call->regex)))
		return (Shortcut){0};
	call->replacement = replacement;
	call->replaces_all = strchr(flags, 'g') != NULL;
	return (Shortcut){replace, call};
}

Shortcut
find_regex_shortcut(const FunctionUse *use)
{
	Oid function = use->function;

	if (function == F_REGEXP_REPLACE_TEXT_TEXT_TEXT ||
		function == F_REGEXP_REPLACE_TEXT_TEXT_TEXT_TEXT)
		return replace_shortcut(use);

	bool captures = function == F_SUBSTRING_TEXT_TEXT;
	RegexCall *call =
		compile(use, function == F_TEXTICREGEXEQ || function == F_TEXTICREGEXNE, captures);

	if (call == NULL)
		return (Shortcut){0};
	call->if_found = function == F_TEXTREGEXEQ || function == F_TEXTICREGEXEQ;
	return (Shortcut){captures ? capture : search, call};
}
