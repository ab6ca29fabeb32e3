#include "postgres.h"

#include "miscadmin.h"
#include "utils/guc.h"

#include "exec/settings.h"

/* Our users tune nothing, and the server's default of 8 MB would send common joins to disk. */
#define HASH_MEMORY_ALLOWANCE ((size_t) 24 << 20)

int vectorize_mode = VECTORIZE_ON;
bool skipping_enabled = true;
int read_ahead_mode = READ_AHEAD_AUTO;

static const struct config_enum_entry vectorize_options[] = {
	{"off", VECTORIZE_OFF, false},         {"on", VECTORIZE_ON, false},
	{"require", VECTORIZE_REQUIRE, false}, {"false", VECTORIZE_OFF, true},
	{"true", VECTORIZE_ON, true},          {NULL, 0, false},
};

static const struct config_enum_entry read_ahead_options[] = {
	{"off", READ_AHEAD_OFF, false},
	{"auto", READ_AHEAD_AUTO, false},
	{"on", READ_AHEAD_ON, false},
	{NULL, 0, false},
};

void
define_executor_settings(void)
{
	DefineCustomEnumVariable(
		"logs_am.read_ahead", "Asks the disk for pages before a scan needs them.",
		"With \"auto\", a scan does so once it has had to wait for one.", &read_ahead_mode,
		READ_AHEAD_AUTO, read_ahead_options, PGC_USERSET, GUC_EXPLAIN, NULL, NULL, NULL);
	DefineCustomEnumVariable("logs_am.vectorize", "Runs queries on logs_am tables in batches.",
							 "With \"require\", a query that cannot run that way is an error.",
							 &vectorize_mode, VECTORIZE_ON, vectorize_options, PGC_USERSET,
							 GUC_EXPLAIN, NULL, NULL, NULL);
	DefineCustomBoolVariable("logs_am.skip", "Skips stripes and blocks by their ranges and blooms.",
							 NULL, &skipping_enabled, true, PGC_USERSET, GUC_EXPLAIN, NULL, NULL,
							 NULL);
}

size_t
hash_memory_limit(void)
{
	size_t limit = get_hash_memory_limit();

	return limit + Min(3 * limit, HASH_MEMORY_ALLOWANCE);
}
