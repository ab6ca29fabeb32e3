/*
 * shards.h - a load into a sharded table: whole files go straight to the shards.
 */
#pragma once

#include <libpq-fe.h>

#include "cli/common/report.h"
#include "cli/kql/load/paths.h"
#include "cli/kql/options.h"

/* An ordinary load, which reports how it went. */
typedef ExitStatus LoadFunction(PGconn *connection, const LoadOptions *options,
								const FileList *files);

/* Runs `load` for each shard that gets files, or on `connection` if the table has no shards. */
ExitStatus load_on_shards_or_here(PGconn *connection, const LoadOptions *options,
								  const FileList *files, LoadFunction *load);
