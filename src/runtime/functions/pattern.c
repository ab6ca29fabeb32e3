#include "postgres.h"

#include "utils/builtins.h"

#include "core/pattern/parse.h"
#include "core/text/edit.h"
#include "core/text/scanner.h"
#include "runtime/functions/pattern.h"
#include "runtime/prepared.h"
#include "runtime/values/items.h"

static void
free_regex(void *regex)
{
	regex_free(regex);
}

/* Allocated before the regex is, so that running out of memory cannot leak one. */
static MemoryContextCallback *
new_regex_owner(Arena *arena)
{
	return ARENA_ZEROS(arena, MemoryContextCallback, 1);
}

static void
free_with_current_context(MemoryContextCallback *owner, Regex *regex)
{
	owner->func = free_regex;
	owner->arg = regex;
	MemoryContextRegisterResetCallback(CurrentMemoryContext, owner);
}

Regex *
regex_in_current_context(ByteSpan pattern, Arena *arena, const char **error)
{
	MemoryContextCallback *owner = new_regex_owner(arena);
	Regex *regex = regex_compile(pattern, arena, error);

	if (regex != NULL)
		free_with_current_context(owner, regex);
	return regex;
}

static void *
prepare_regex(Datum source, Arena *arena, const void *options)
{
	const char *error;
	Regex *regex = regex_in_current_context(varlena_span(source), arena, &error);

	if (regex == NULL)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_REGULAR_EXPRESSION),
			errmsg("invalid regular expression \"%s\": %s", TextDatumGetCString(source), error));
	return regex;
}

ParsePattern *
parse_pattern_in_current_context(Datum notation, Arena *arena)
{
	MemoryContextCallback *owner = new_regex_owner(arena);
	const char *error;
	ParsePattern *pattern = parse_pattern_compile(varlena_span(notation), arena, &error);

	if (pattern == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("invalid parse pattern: %s", error),
				errdetail("The pattern is: %s", TextDatumGetCString(notation)));
	if (pattern->regex != NULL)
		free_with_current_context(owner, pattern->regex);
	return pattern;
}

static void *
prepare_parse_pattern(Datum notation, Arena *arena, const void *options)
{
	return parse_pattern_in_current_context(notation, arena);
}

static bool
matched(MatchOutcome outcome)
{
	if (outcome == OUTCOME_OVER_LIMIT)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("regular expression needs too much backtracking"),
				errdetail("A match may take %d steps and %d MB of stack.", REGEX_MATCH_LIMIT,
						  REGEX_STACK_LIMIT_MB),
				errhint("Avoid a repetition inside a repetition, as in (a+)+."));
	return outcome == OUTCOME_MATCH;
}

SQL_FUNCTION(kql_matches_regex)
{
	Regex *regex = prepared_argument(fcinfo, 1, prepare_regex, NULL);

	PG_RETURN_BOOL(matched(regex_search(regex, text_argument(fcinfo, 0))));
}

SQL_FUNCTION(kql_extract)
{
	Regex *regex = prepared_argument(fcinfo, 0, prepare_regex, NULL);
	uint32 group = PG_GETARG_INT32(1);
	ByteSpan source = text_argument(fcinfo, 2);

	if (PG_ARGISNULL(1) || group > regex_group_count(regex) ||
		!matched(regex_search(regex, source)))
		return varlena_result(span_of("", 0));
	return text_result(regex_group(regex, source, group));
}

SQL_FUNCTION(kql_parse)
{
	ParsePattern *pattern = prepared_argument(fcinfo, 1, prepare_parse_pattern, NULL);
	int32 column = PG_ARGISNULL(2) ? 0 : PG_GETARG_INT32(2);

	if (column < 1 || (uint32) column > pattern->column_count)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("parse pattern has no column %d", column),
				errdetail("Columns count from 1, and it has %u.", pattern->column_count));
	if (!matched(parse_pattern_match(pattern, text_argument(fcinfo, 0))))
		return varlena_result(span_of("", 0));
	return text_result(pattern->columns[column - 1]);
}

SQL_FUNCTION(kql_parse_matches)
{
	ParsePattern *pattern = prepared_argument(fcinfo, 1, prepare_parse_pattern, NULL);

	PG_RETURN_BOOL(matched(parse_pattern_match(pattern, text_argument(fcinfo, 0))));
}

SQL_FUNCTION(kql_countof_regex)
{
	Regex *regex = prepared_argument(fcinfo, 1, prepare_regex, NULL);
	ByteSpan source = text_argument(fcinfo, 0);
	RegexCursor cursor = {0};
	int64 count = 0;

	while (matched(regex_next(regex, source, &cursor)))
		count++;
	PG_RETURN_INT64(count);
}

SQL_FUNCTION(kql_indexof_regex)
{
	Regex *regex = prepared_argument(fcinfo, 1, prepare_regex, NULL);
	ByteSpan source = text_argument(fcinfo, 0);
	SearchWindow window = {PG_GETARG_INT64(2), PG_GETARG_INT64(3), PG_GETARG_INT64(4)};
	RegexCursor cursor = {0};

	if (window.start < 0 || !search_window_fit(&window, (int64) text_length(source)))
		PG_RETURN_NULL();
	source = text_substring(source, window.start, window.length);
	while (window.occurrence > 0 && matched(regex_next(regex, source, &cursor)))
		if (--window.occurrence == 0)
			PG_RETURN_INT64(window.start + text_length(span_part(source, 0, cursor.start)));
	PG_RETURN_INT64(-1);
}

/* `group` is a number or a name. */
static uint32
chosen_group(const Regex *regex, JsonbValue group)
{
	int64 number = -1;

	if (group.type == jbvString)
		number = regex_group_number(regex, pnstrdup(group.val.string.val, group.val.string.len));
	else
		item_to_long(group, &number);
	if (number < 0 || number > regex_group_count(regex))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("extract_all() names a group that its regular expression lacks"));
	return (uint32) number;
}

/* (regex, text) or (regex, groups, text) */
SQL_FUNCTION(kql_extract_all)
{
	Regex *regex = prepared_argument(fcinfo, 0, prepare_regex, NULL);
	ByteSpan source = text_argument(fcinfo, PG_NARGS() - 1);
	Items chosen = PG_NARGS() == 3 ? items_of(item_argument(fcinfo, 1)) : (Items){0};
	uint32 count = PG_NARGS() == 3 ? (uint32) chosen.count : regex_group_count(regex);
	uint32 *groups = palloc(count * sizeof(uint32));
	RegexCursor cursor = {0};
	Items matches = {0};

	if (count == 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("extract_all() needs a group to extract"),
				errhint("Put a part of the regular expression in parentheses."));
	for (uint32 i = 0; i < count; i++)
		groups[i] = chosen.count > 0 ? chosen_group(regex, chosen.at[i]) : i + 1;
	for (Items parts = {0}; matched(regex_next(regex, source, &cursor)); items_clear(&parts))
	{
		for (uint32 i = 0; i < count; i++)
			items_add(&parts, text_item(regex_group(regex, source, groups[i])));
		items_add(&matches, count == 1 ? parts.at[0] : array_item(parts));
	}
	return matches.count > 0 ? array_result(matches) : null_result(fcinfo);
}

/* \0 to \9 stand for groups, and \\ for a backslash. */
static void
append_rewrite(ByteBuffer *out, ByteSpan rewrite, const Regex *regex, ByteSpan source)
{
	for (Scanner scanner = scanner_of(rewrite); !scan_done(&scanner);)
	{
		uint64_t group;

		if (!scan_byte(&scanner, '\\'))
			bytes_append_byte(out, *scanner.at++);
		else if (scan_digits(&scanner, 1, &group) == 0)
		{
			scan_byte(&scanner, '\\');
			bytes_append_byte(out, '\\');
		}
		else if (group <= regex_group_count(regex))
			bytes_append_span(out, regex_group(regex, source, group));
	}
}

SQL_FUNCTION(kql_replace_regex)
{
	Regex *regex = prepared_argument(fcinfo, 1, prepare_regex, NULL);
	ByteSpan source = text_argument(fcinfo, 0);
	ByteSpan rewrite = text_argument(fcinfo, 2);
	ByteBuffer out = result_buffer();
	RegexCursor cursor = {0};
	size_t done = 0;

	for (; matched(regex_next(regex, source, &cursor)); done = cursor.end)
	{
		bytes_append_span(&out, span_part(source, done, cursor.start));
		append_rewrite(&out, rewrite, regex, source);
	}
	bytes_append_span(&out, span_part(source, done, source.size));
	return buffer_result(&out);
}

static void *
prepare_anchored_regex(Datum source, Arena *arena, const void *at_end)
{
	char *anchored =
		psprintf(*(const bool *) at_end ? "(?:%s)\\z" : "\\A(?:%s)", TextDatumGetCString(source));

	/* A fault is reported in the user's own text, and cannot hide in the parentheses. */
	prepare_regex(source, arena, NULL);
	return prepare_regex(CStringGetTextDatum(anchored), arena, NULL);
}

static Datum
trim_one_end(FunctionCallInfo fcinfo, bool at_end)
{
	Regex *regex = prepared_argument(fcinfo, 0, prepare_anchored_regex, &at_end);
	ByteSpan source = text_argument(fcinfo, 1);
	RegexCursor cursor = {0};

	if (!matched(regex_next(regex, source, &cursor)))
		return text_result(source);
	return text_result(at_end ? span_part(source, 0, cursor.start)
							  : span_part(source, cursor.end, source.size));
}

DEFINE_VARIANT(kql_trim_start, trim_one_end, false)
DEFINE_VARIANT(kql_trim_end, trim_one_end, true)
