#include "postgres.h"

#include "miscadmin.h"

#include "exec/expr/parse_columns.h"
#include "pg/allocator.h"
#include "runtime/functions/pattern.h"
#include "runtime/result.h"

/* Rows past this many bytes of a batch are matched again for each column. */
#define MOST_KEPT_BYTES (4U << 20)

typedef struct Cut
{
	uint32 start;
	uint32 size;
} Cut;

/*
 * The matches of the rows that were parsed last. Each is a record of the text's size, a Cut for
 * each column, and the text, by which the next column makes sure that it has the same row.
 */
typedef struct Matches
{
	const Expr *text;
	const Const *notation;
	MemoryContext context;
	ParsePattern *pattern; /* NULL until a row comes, since it may be invalid */
	Arena arena;
	ByteBuffer records;
} Matches;

struct ParseColumn
{
	Matches *matches;
	uint32 index;
};

static Matches *
shared_matches(ExprScope *scope, const Expr *text, const Const *notation)
{
	ListCell *cell;

	foreach (cell, scope->parse_matches)
	{
		Matches *known = lfirst(cell);

		if (equal(known->text, text) && equal(known->notation, notation))
			return known;
	}

	Matches *matches = palloc(sizeof(Matches));
	Allocator allocator = context_allocator(CurrentMemoryContext);

	*matches = (Matches){text, notation, CurrentMemoryContext};
	arena_init(&matches->arena, &allocator);
	bytes_init(&matches->records, &allocator);
	scope->parse_matches = lappend(scope->parse_matches, matches);
	return matches;
}

ParseColumn *
parse_column_create(const FunctionUse *use, PGFunction function, ExprScope *scope)
{
	if (function != kql_parse)
		return NULL;

	const Const *notation = lsecond(use->arguments);
	const Const *number = lthird(use->arguments);

	if (!IsA(notation, Const) || notation->constisnull || !IsA(number, Const) ||
		number->constisnull)
		return NULL;

	ParseColumn *column = palloc(sizeof(ParseColumn));

	*column = (ParseColumn){shared_matches(scope, linitial(use->arguments), notation),
							DatumGetUInt32(number->constvalue) - 1};
	return column;
}

static size_t
text_offset(const ParsePattern *pattern)
{
	return sizeof(uint32) + pattern->column_count * sizeof(Cut);
}

static size_t
record_size(const ParsePattern *pattern, ByteSpan text)
{
	return INTALIGN(text_offset(pattern) + text.size);
}

static bool
has_record(const Matches *matches, size_t at, ByteSpan text)
{
	const uint8 *record = matches->records.data + at;

	return at < matches->records.size &&
		   span_equals(text,
					   span_of(record + text_offset(matches->pattern), *(const uint32 *) record));
}

/* Drops the records from `at` on. */
static bool
write_record(Matches *matches, size_t at, ByteSpan text)
{
	ParsePattern *pattern = matches->pattern;
	MatchOutcome outcome = parse_pattern_match(pattern, text);

	matches->records.size = at;

	uint8 *record = bytes_extend(&matches->records, record_size(pattern, text));
	Cut *cuts = (Cut *) (record + sizeof(uint32));

	*(uint32 *) record = text.size;
	for (uint32 i = 0; i < pattern->column_count; i++)
	{
		ByteSpan value = pattern->columns[i];

		cuts[i] = outcome == OUTCOME_MATCH && value.size > 0
					  ? (Cut){value.data - text.data, value.size}
					  : (Cut){0};
	}
	memcpy(record + text_offset(pattern), text.data, text.size);
	if (outcome == OUTCOME_OVER_LIMIT)
		matches->records.size = at;
	return outcome != OUTCOME_OVER_LIMIT;
}

bool
parse_column_run(ParseColumn *column, const Vector *texts, const Batch *batch, Results results)
{
	Matches *matches = column->matches;
	size_t at = 0;

	if (matches->pattern == NULL && batch->count > 0)
	{
		MemoryContext caller = MemoryContextSwitchTo(matches->context);

		matches->pattern = parse_pattern_in_current_context(
			PointerGetDatum(PG_DETOAST_DATUM(matches->notation->constvalue)), &matches->arena);
		MemoryContextSwitchTo(caller);
	}
	if (matches->pattern == NULL || column->index >= matches->pattern->column_count)
		return false;

	for (uint32 row = 0; row < batch->count; row++)
	{
		NullableDatum given = vector_get(texts, row);
		ByteSpan text = given.isnull ? span_of("", 0) : varlena_span(given.value);

		CHECK_FOR_INTERRUPTS();
		if (!has_record(matches, at, text) && !write_record(matches, at, text))
			return false;

		Cut cut = ((const Cut *) (matches->records.data + at + sizeof(uint32)))[column->index];
		ByteSpan value = verified_text(span_of(text.data + cut.start, cut.size));

		results.values[row] = PointerGetDatum(blob_copy(&batch->scratch->arena, value));
		if (at < MOST_KEPT_BYTES)
			at += record_size(matches->pattern, text);
	}
	return true;
}
