#include "am/stripe_walk.h"

#include "miscadmin.h"

void
stripe_walk_begin(StripeWalk *walk, Relation table)
{
	walk->store = store_of(table);
	walk->segment_count = store_segment_count(&walk->store);
	walk->next_row = 0;
	stored_stripe_init(&walk->stripe, &walk->store);
}

bool
stripe_walk_next(StripeWalk *walk)
{
	while (row_segment(walk->next_row) < walk->segment_count)
	{
		uint32 number = row_segment(walk->next_row);

		CHECK_FOR_INTERRUPTS();
		segment_read(&walk->store, number, &walk->segment);

		const Piece *piece = segment_piece_from(&walk->segment, row_in_segment(walk->next_row));
		bool is_stripe = piece != NULL && piece->kind == PIECE_STRIPE;

		if (is_stripe && !stored_stripe_open(&walk->stripe, piece))
			continue;
		walk->next_row = row_number(number, piece != NULL ? piece_end(piece) : STRIPE_MAX_ROWS);
		if (is_stripe)
			return true;
	}
	return false;
}
