/*
 * totals.c - logs_am.scan_totals(): what this connection's scans and their workers have read.
 */
#include "postgres.h"

#include "exec/scan/state.h"
#include "pg/functions.h"

PG_FUNCTION_INFO_V1(logs_am_scan_totals);

uint64 connection_scan_counters[SCAN_COUNTERS];

Datum
logs_am_scan_totals(PG_FUNCTION_ARGS)
{
	Datum values[SCAN_COUNTERS];

	for (int counter = 0; counter < SCAN_COUNTERS; counter++)
		values[counter] = UInt64GetDatum(connection_scan_counters[counter]);
	return row_result(fcinfo, values, lengthof(values));
}
