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

#define MAX_WORDS_TO_MERGE (OUTLINE_MOST_WORDS + 1)
#define USUAL_WORDS 16
#define MOST_ROUNDS 3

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
	int first; /* of the shapes that are equal, where the hash is of a whole one */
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

/* Only those that leave a pattern enough words besides its stars. */
static int
list_variants(ByteSpan shape, Variant *variants)
{
	int count = 0;
	int fixed = 0;
	ByteSpan word;

	for (size_t at = 0; outline_next_word(shape, &at, &word);)
		fixed += word.data[0] != '*';
	for (size_t at = 0; count < MAX_WORDS_TO_MERGE && outline_next_word(shape, &at, &word);)
	{
		if (fixed - (word.data[0] != '*') < OUTLINE_FEWEST_WORDS - 1)
			continue;

		size_t start = at - word.size;
		size_t end = at;

		/* As a *, the word would be one with those next to it. */
		if (start >= 2 && shape.data[start - 2] == '*' && outline_joins(shape.data[start - 1]))
			start -= 2;
		if (end + 2 <= shape.size && outline_joins(shape.data[end]) && shape.data[end + 1] == '*')
			end += 2;
		variants[count++] = (Variant){start, end};
	}
	return count;
}

static Tally *
tally_of(HTAB *tallies, uint64 hash)
{
	bool found;
	Tally *tally = hash_search_with_hash_value(tallies, &hash, (uint32) hash, HASH_ENTER, &found);

	if (!found)
		*tally = (Tally){hash};
	return tally;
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

		variant->tally = tally_of(tallies, hash);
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

static Datum
with_star(ByteSpan shape, const Variant *variant)
{
	return varlena_result(
		span_of_string(psprintf("%.*s*%.*s", (int) variant->start, shape.data,
								(int) (shape.size - variant->end), shape.data + variant->end)));
}

/* Puts * for one word of each shape that differs from others in that word. False if none does. */
static bool
merge_once(Datum *shapes, int count)
{
	HASHCTL layout = {
		.keysize = sizeof(uint64), .entrysize = sizeof(Tally), .hcxt = CurrentMemoryContext};
	HTAB *tallies = hash_create("shape variants", (long) count * USUAL_WORDS, &layout,
								HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	Variants *variants = palloc0(count * sizeof(Variants));
	int *first_equal = palloc(count * sizeof(int));
	bool has_merged = false;

	for (int i = 0; i < count; i++)
	{
		Tally *whole = tally_of(tallies, hash_span(varlena_span(shapes[i])));

		CHECK_FOR_INTERRUPTS();
		if (whole->fitting++ == 0)
		{
			whole->first = i;
			variants[i] = tally_variants(tallies, varlena_span(shapes[i]));
		}
		first_equal[i] = whole->first;
	}
	for (int i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		choose_variant(&variants[i]);
	}
	for (int i = 0; i < count; i++)
		if (variants[i].chosen != NULL && variants[i].chosen->tally->choosing > 1)
		{
			shapes[i] = with_star(varlena_span(shapes[i]), variants[i].chosen);
			has_merged = true;
		}
		else
			shapes[i] = shapes[first_equal[i]];
	for (int i = 0; i < count; i++)
		if (variants[i].items != NULL)
			pfree(variants[i].items);
	hash_destroy(tallies);
	return has_merged;
}

/* Gives each of the shapes its pattern, in which the words that vary are * too. */
SQL_FUNCTION(kql_merge_shapes)
{
	Datum *shapes;
	int count;

	deconstruct_array(PG_GETARG_ARRAYTYPE_P(0), TEXTOID, -1, false, TYPALIGN_INT, &shapes, NULL,
					  &count);
	for (int round = 0; round < MOST_ROUNDS; round++)
		if (!merge_once(shapes, count))
			break;
	PG_RETURN_ARRAYTYPE_P(construct_array(shapes, count, TEXTOID, -1, false, TYPALIGN_INT));
}
