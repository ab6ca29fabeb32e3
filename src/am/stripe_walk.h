/*
 * stripe_walk.h - opens each of a table's stripes in turn, whoever may see its rows.
 */
#pragma once

#include "storage/segment.h"
#include "storage/stored_stripe.h"

/* Must stay in place. */
typedef struct StripeWalk
{
	Store store;
	StoredStripe stripe;
	Segment segment;
	uint32 segment_count;
	uint64 next_row;
} StripeWalk;

void stripe_walk_begin(StripeWalk *walk, Relation table);

/* False at the end. */
bool stripe_walk_next(StripeWalk *walk);
