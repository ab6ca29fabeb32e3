/*
 * footprint.h - learns from one stripe which pages a scan will want of the next ones.
 *
 * Stripes of a table are much alike, so a query reads about the same stretch of each column in all
 * of them.
 */
#pragma once

#include "storage/stored_stripe.h"

typedef struct Footprint Footprint;

/* It lives in the current memory context. */
Footprint *footprint_create(void);

/* Notes what has been read of an open stripe, if it kept a trace. */
void footprint_learn(Footprint *footprint, const StoredStripe *stripe);

bool footprint_is_known(const Footprint *footprint);

/* Asks the system for the like of that in another open stripe. */
void footprint_prefetch(const Footprint *footprint, const StoredStripe *stripe);
