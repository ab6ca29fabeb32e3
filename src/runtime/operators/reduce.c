/*
 * reduce.c - the patterns of `reduce by`: a text's shape, and the merging of shapes.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/hsearch.h"

#include "core/base/hash.h"
#include "core/pattern/outline.h"
#include "runtime/call.h"
#include "runtime/operators/reduce.h"

/* With fewer, one word is too much of a text to give up. */
#define MIN_WORDS_TO_MERGE 3
#define MAX_WORDS_TO_MERGE 64
#define USUAL_WORDS 16

SQL_FUNCTION(kql_text_shape)
{
	ByteSpan text = text_argument(fcinfo, 0);
	struct varlena *result = palloc(VARHDRSZ + text.size);

	SET_VARSIZE(result, VARHDRSZ + outline_write(text, (uint8 *) VARDATA(result)));
	PG_RETURN_POINTER(result);
}

SQL_FUNCTION(kql_shape_example)
{
	return PG_GETARG_DATUM(0);
}

typedef struct Tally
{
	uint64 hash;
	int fitting; /* shapes */
	int choosing;
} Tally;

/* A shape with one word left open. */
typedef struct Variant
{
	uint32 start;
	uint32 end;
	Tally *tally; /* of the shapes that have the same text around it */
} Variant;

typedef struct Variants
{
	Variant *items;
	int count;
	Variant *chosen; /* or NULL */
} Variants;

static int
list_variants(ByteSpan shape, Variant *variants)
{
	int count = 0;
	ByteSpan word;

	for (size_t at = 0; count < MAX_WORDS_TO_MERGE && outline_next_word(shape, &at, &word);)
	{
		size_t start = at - word.size;
		size_t end = at;

		/* As a *, the word would be one with those next to it. */
		if (start >= 2 && shape.data[start - 2] == '*' && outline_joins(shape.data[start - 1]))
			start -= 2;
		if (end + 2 <= shape.size && outline_joins(shape.data[end]) && shape.data[end + 1] == '*')
			end += 2;
		variants[count++] = (Variant){start, end};
	}
	return count >= MIN_WORDS_TO_MERGE ? count : 0;
}

static Variants
tally_variants(HTAB *tallies, ByteSpan shape)
{
	Variant listed[MAX_WORDS_TO_MERGE];
	int count = list_variants(shape, listed);

	for (Variant *variant = listed; variant < listed + count; variant++)
	{
		uint64 hash = hash_span(span_part(shape, 0, variant->start)) * 31 +
					  hash_span(span_part(shape, variant->end, shape.size));
		bool found;

		variant->tally =
			hash_search_with_hash_value(tallies, &hash, (uint32) hash, HASH_ENTER, &found);
		if (!found)
			*variant->tally = (Tally){hash};
		variant->tally->fitting++;
	}
	return (Variants){memcpy(palloc(count * sizeof(Variant)), listed, count * sizeof(Variant)),
					  count};
}

/* The one that the most shapes share. */
static void
choose_variant(Variants *variants)
{
	int most = 1;

	for (int i = 0; i < variants->count; i++)
		if (variants->items[i].tally->fitting > most)
		{
			variants->chosen = &variants->items[i];
			most = variants->chosen->tally->fitting;
		}
	if (variants->chosen != NULL)
		variants->chosen->tally->choosing++;
}

/* Gives each of the distinct shapes its pattern, in which a word that varies is * too. */
SQL_FUNCTION(kql_merge_shapes)
{
	HASHCTL layout = {
		.keysize = sizeof(uint64), .entrysize = sizeof(Tally), .hcxt = CurrentMemoryContext};
	Datum *shapes;
	int count;

	deconstruct_array(PG_GETARG_ARRAYTYPE_P(0), TEXTOID, -1, false, TYPALIGN_INT, &shapes, NULL,
					  &count);

	HTAB *tallies = hash_create("shape variants", (long) count * USUAL_WORDS, &layout,
								HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	Variants *variants = palloc(count * sizeof(Variants));

	for (int i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		variants[i] = tally_variants(tallies, varlena_span(shapes[i]));
	}
	for (int i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		choose_variant(&variants[i]);
	}
	for (int i = 0; i < count; i++)
	{
		ByteSpan shape = varlena_span(shapes[i]);
		const Variant *chosen = variants[i].chosen;

		if (chosen != NULL && chosen->tally->choosing > 1)
			shapes[i] = varlena_result(span_of_string(
				psprintf("%.*s*%.*s", (int) chosen->start, shape.data,
						 (int) (shape.size - chosen->end), shape.data + chosen->end)));
	}
	hash_destroy(tallies);
	PG_RETURN_ARRAYTYPE_P(construct_array(shapes, count, TEXTOID, -1, false, TYPALIGN_INT));
}
