/*
 * template.h - learns a shape from some rows, and fits rows to it.
 */
#pragma once

#include "core/column/encoding/text_table.h"
#include "core/column/shapes/shape_format.h"

/* Longer texts get no template. */
#define MAX_TEMPLATE_TEXT 4096

/* A column, stored as a dictionary, whose values the text may repeat. */
typedef struct ShapeReference
{
	uint32_t column;
	const TextTable *texts;
} ShapeReference;

typedef struct ShapeInput
{
	const TextTable *texts;
	const ShapeReference *references;
	uint32_t reference_count;
	uint32_t quoted_references; /* a bit for each; see quotes.h */
} ShapeInput;

typedef enum GapKind
{
	GAP_NEW_SLOT,
	GAP_EARLIER_SLOT,
	GAP_REFERENCE,
} GapKind;

typedef struct TemplateGap
{
	uint16_t literal_size; /* of the literal before it */
	uint8_t kind;
	uint8_t index; /* of the slot or reference */
} TemplateGap;

typedef struct Template
{
	uint32_t gap_count;
	uint32_t slot_count;
	uint32_t literals_size;
	bool is_narrowed; /* it was made to fit only the commonest wording among the rows */
	bool is_prose;    /* most of its terms are words that differ from row to row */
	TemplateGap gaps[MAX_SHAPE_GAPS];
	uint8_t literals[MAX_TEMPLATE_TEXT];
} Template;

/* Where a slot's value lies in its row's text. */
typedef struct SlotPlace
{
	uint16_t start;
	uint16_t size;
} SlotPlace;

/* A quick hash, equal for texts with the same separators and as many terms. */
uint32_t template_key(ByteSpan text);

/* Learns from a sample of the rows. False if they have too many terms or variables. */
bool template_learn(Template *template, const ShapeInput *input, const uint32_t *rows,
					uint32_t count, bool may_narrow, Arena *scratch);

/*
 * Moves the rows that fit to the front of `rows` and the others behind them, each in order, and
 * returns how many fit. Slot s of the i-th of them is at places[s * count + i].
 */
uint32_t template_fit(const Template *template, const ShapeInput *input, uint32_t *rows,
					  uint32_t count, SlotPlace *places, Arena *scratch);
