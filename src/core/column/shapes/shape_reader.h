/*
 * shape_reader.h - opens a column of shapes and rebuilds its rows.
 */
#pragma once

#include "core/column/encoding/slices.h"
#include "core/column/shapes/slot.h"

#define REMEMBERED_ANSWERS 16
#define MOST_REMEMBERED_CODES 15

/* The few entries of a dictionary that satisfy a matcher, by a hash of the two. */
typedef struct Answer
{
	DictionaryId question;
	uint16_t count;
	uint16_t codes[MOST_REMEMBERED_CODES];
} Answer;

typedef struct ReferredColumn
{
	TermBloom *bloom;
	Sequence *values; /* if they were asked for */
	DictionaryId dictionary_id;
} ReferredColumn;

/* What the shapes of all columns and stripes share. */
typedef struct ShapeContext
{
	StripeInput *in;
	Arena *temporary; /* a search may reset it when it begins */
	Arena group;      /* lasts for one ShapeGroup */
	bool (*open_reference)(void *host, uint32_t column, bool with_values, ReferredColumn *referred);
	void *host;
	Answer answers[REMEMBERED_ANSWERS];
} ShapeContext;

typedef struct ShapeGap
{
	ByteSpan literal; /* before it */
	uint32_t source;  /* a slot, or slot_count plus a reference */
} ShapeGap;

typedef struct ShapeDetail
{
	uint32_t slot_count;
	ShapeGap *gaps;
	Slot *slots;
	uint32_t rows_before[STRIPE_MAX_BLOCKS + 1];
} ShapeDetail;

typedef struct Shape
{
	ByteSpan literals;
	ByteSpan head; /* the first literal and the last */
	ByteSpan tail;
	uint32_t gap_count;
	uint32_t references; /* a bit each */
	Alphabet indexed_alphabet;
	Alphabet other_alphabet;
	ShapeDetail *detail; /* after shape_load_detail */
} Shape;

typedef struct ShapeReader
{
	ShapeContext *context;
	uint32_t null_code; /* or NO_ENTRY */
	CodeStream codes;
	uint32_t reference_count;
	uint32_t referred_columns[MAX_SHAPE_REFERENCES];
	Alphabet referred_alphabets[MAX_SHAPE_REFERENCES];
	TermBloom slot_bloom;
	TextList outlines;
	TextList details;
	Shape *shapes;                           /* after shapes_load_outlines */
	uint8_t *block_codes[STRIPE_MAX_BLOCKS]; /* once decoded */
} ShapeReader;

ShapeReader *shapes_open(ShapeContext *context, Descriptor *descriptor, uint32_t row_count);
bool shapes_load_outlines(ShapeReader *reader);
bool shape_load_detail(ShapeReader *reader, uint32_t code);

/* Gives each row's shape, which may be out of range if the stripe is damaged. */
bool shapes_decode_block(ShapeReader *reader, uint32_t block, const uint8_t **codes);

bool shapes_read(ShapeReader *reader, RowList rows, Arena *arena, Cell *values, bool *nulls);

/* Rows of one shape and one block, at most SLICE_ROWS. */
typedef struct ShapeGroup
{
	uint32_t code;
	uint32_t count;
	const uint32_t *rows;
	const uint32_t *places; /* of the rows in the list that they came from */
	RowList ranks;          /* of the rows in the shape's slots, if it has any */
} ShapeGroup;

typedef bool (*ShapeGroupVisitor)(ShapeReader *reader, const ShapeGroup *group, void *argument);

/* Sorts the rows into groups. The detail of a group's shape is loaded. */
bool shapes_visit(ShapeReader *reader, RowList rows, ShapeGroupVisitor visit, void *argument);

/* Makes the Blobs of a group that is not null, in its order. */
bool shape_rebuild(ShapeReader *reader, const ShapeGroup *group, Arena *arena, Cell *values);
