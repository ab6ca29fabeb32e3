/*
 * options.h - the command line of kql.
 */
#pragma once

#include <stdbool.h>

#include "cli/kql/output/output.h"
#include "compiler/compiler.h"

#define MAX_CONTEXT_ROWS 10000

typedef struct QueryOptions
{
	const char *text; /* or NULL, and then: */
	const char *script_path;
	const OutputFormat *output; /* NULL for tables and charts */
	bool fail_on_rows;
	bool explains;
	bool has_context;
	int context_rows;
	int first_lines; /* of tail */
	const char *chart_path;
	KqlSetting *parameters; /* ended by one without a name; or NULL */
} QueryOptions;

/* NULL leaves the choice to logs_am.load. */
typedef struct LoadOptions
{
	const char *table;
	char **paths; /* ends with NULL */
	const char *format;
	const char *header;
	const char *jobs;
	const char *time_zone;
	const char *time_column;
	const char *time_format;
	const char *encoding;
	const char *rejects;
	const char *before_commit; /* a SELECT that must succeed, or NULL */
	bool dry_run;
	bool again;
	bool follow;
} LoadOptions;

typedef enum Command
{
	COMMAND_QUERY,
	COMMAND_SHELL,
	COMMAND_TAIL,
	COMMAND_LOAD,
} Command;

typedef struct Options
{
	Command command;
	const char *connection;
	QueryOptions query;
	LoadOptions load;
} Options;

/* Ends the program after --help and --version, and on wrong usage. */
Options options_parse(int argc, char **argv);

/* False unless the text is a whole number from 0 to `most`. */
bool options_read_count(const char *text, int most, int *count);
