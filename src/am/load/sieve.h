/*
 * sieve.h - inserts the rows that a table takes, and rejects those that it refuses.
 */
#pragma once

#include "am/load/feed.h"
#include "am/load/load.h"

/*
 * Like feed_run, but in as many statements as it takes. The feed's rows must be the current records
 * of its converter. Adds rejects to the load's totals, and counts the other rows in the converter.
 */
uint64 sieve_run(Load *load, Feed *feed, Converter *converter);
