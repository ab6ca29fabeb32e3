#include "cli/kql/options.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/common/report.h"
#include "cli/kql/load/transcoder.h"
#include "ingest/file_layout.h"

#define MAX_JOBS 1024
#define MAX_PARAMETERS 1000
#define DEFAULT_FIRST_LINES 10
#define MAX_FIRST_LINES 100000

static const char usage[] =
	"usage: kql [OPTION...] QUERY\n"
	"       kql [OPTION...] -f FILE\n"
	"       kql [OPTION...]                 the shell\n"
	"       kql tail [-n N] QUERY           the last matching rows, and then each new one\n"
	"       kql load [-d CONNINFO] TABLE PATH... [OPTION...]\n"
	"\n"
	"Runs KQL queries in PostgreSQL, and loads files into a table. Connects as psql does.\n"
	"\n"
	"  -d, --dbname CONNINFO  a database name, a connection string or a URI\n"
	"  -o, --output FORMAT    table, vertical, csv, or json with an object per line\n"
	"  -f, --file FILE        queries separated by blank lines; - is standard input\n"
	"      --fail-on-rows     exit with 4 if a query returns a row\n"
	"      --param NAME=VALUE a value for declare query_parameters\n"
	"  -C, --context N        the N rows before and after each hit\n"
	"      --explain          the SQL, the plan and what was skipped, in place of the rows\n"
	"      --chart FILE       also draw the query's render as an SVG picture\n"
	"  -n, --lines N          how many rows tail starts with; 10 if not given\n"
	"\n"
	"A PATH is a file, a folder or -, plain, gzip or zstd. A load stores all rows or none, and\n"
	"makes or widens the table as the data needs.\n"
	"\n"
	"      --format FORMAT    csv, tsv, scsv, psv, json, logfmt or text; detected if not given\n"
	"      --[no-]header      whether files start with column names; detected if not given\n"
	"      --timezone ZONE    of times that have none; PGTZ or UTC if not given\n"
	"      --time-column KEY  the field that has the time\n"
	"      --time-format FMT  how times are written, as in '%d/%m/%Y %T'\n"
	"      --encoding NAME    as iconv knows it; a byte order mark or UTF-8 if not given\n"
	"      --rejects FILE     add bad records to FILE, and load the others\n"
	"      --dry-run          show the columns and first rows, and write nothing\n"
	"      --again            also load what has been loaded before\n"
	"      --follow           go on as files or a pipe grow, and commit every second\n"
	"  -j, --jobs N           the server's cores to use; all if not given\n"
	"\n"
	"Exit status: 0 done, 1 failed, 2 wrong usage, 3 no connection, 4 rows found.\n";

enum
{
	OPTION_FAIL_ON_ROWS = 256,
	OPTION_EXPLAIN,
	OPTION_CHART,
	OPTION_PARAM,
	OPTION_FORMAT,
	OPTION_HEADER,
	OPTION_NO_HEADER,
	OPTION_TIMEZONE,
	OPTION_TIME_COLUMN,
	OPTION_TIME_FORMAT,
	OPTION_ENCODING,
	OPTION_REJECTS,
	OPTION_DRY_RUN,
	OPTION_AGAIN,
	OPTION_FOLLOW,
};

static const struct option long_options[] = {
	{"dbname", required_argument, NULL, 'd'},
	{"output", required_argument, NULL, 'o'},
	{"file", required_argument, NULL, 'f'},
	{"fail-on-rows", no_argument, NULL, OPTION_FAIL_ON_ROWS},
	{"format", required_argument, NULL, OPTION_FORMAT},
	{"header", no_argument, NULL, OPTION_HEADER},
	{"no-header", no_argument, NULL, OPTION_NO_HEADER},
	{"jobs", required_argument, NULL, 'j'},
	{"help", no_argument, NULL, 'h'},
	{"version", no_argument, NULL, 'V'},
	{"timezone", required_argument, NULL, OPTION_TIMEZONE},
	{"time-column", required_argument, NULL, OPTION_TIME_COLUMN},
	{"time-format", required_argument, NULL, OPTION_TIME_FORMAT},
	{"encoding", required_argument, NULL, OPTION_ENCODING},
	{"rejects", required_argument, NULL, OPTION_REJECTS},
	{"dry-run", no_argument, NULL, OPTION_DRY_RUN},
	{"again", no_argument, NULL, OPTION_AGAIN},
	{"follow", no_argument, NULL, OPTION_FOLLOW},
	{"explain", no_argument, NULL, OPTION_EXPLAIN},
	{"chart", required_argument, NULL, OPTION_CHART},
	{"param", required_argument, NULL, OPTION_PARAM},
	{"context", required_argument, NULL, 'C'},
	{"lines", required_argument, NULL, 'n'},
	{0},
};

_Noreturn static void
exit_with_usage_hint(void)
{
	report("hint", "See \"kql --help\".");
	exit(STATUS_USAGE);
}

#define REFUSE(...) (report("error", __VA_ARGS__), exit_with_usage_hint())

static const char *
checked_format(const char *name)
{
	if (input_format_named(name) == NULL)
		REFUSE("--format is csv, tsv, scsv, psv, json, logfmt or text, not \"%s\"", name);
	return name;
}

bool
options_read_count(const char *text, int most, int *count)
{
	char *end;
	long number = strtol(text, &end, 10);

	if (end == text || *end != '\0' || number < 0 || number > most)
		return false;
	*count = (int) number;
	return true;
}

static const char *
checked_jobs(const char *text)
{
	int jobs;

	if (!options_read_count(text, MAX_JOBS, &jobs) || jobs == 0)
		REFUSE("--jobs is a number from 1 to %d, not \"%s\"", MAX_JOBS, text);
	return text;
}

static void
take_parameter(QueryOptions *query, char *text)
{
	static KqlSetting parameters[MAX_PARAMETERS + 1];
	char *value = strchr(text, '=');
	size_t place = 0;

	if (value == NULL || value == text)
		REFUSE("--param is NAME=VALUE, not \"%s\"", text);
	*value++ = '\0';
	while (parameters[place].name != NULL && strcmp(parameters[place].name, text) != 0)
		place++;
	if (place == MAX_PARAMETERS)
		REFUSE("--param can be given %d times", MAX_PARAMETERS);
	parameters[place] = (KqlSetting){text, value};
	query->parameters = parameters;
}

static void
take_option(Options *options, int option)
{
	switch (option)
	{
		case 'd':
			options->connection = optarg;
			break;
		case 'o':
			options->query.output = output_format_named(optarg);
			if (options->query.output == NULL)
				REFUSE("-o is table, vertical, csv or json, not \"%s\"", optarg);
			break;
		case 'f':
			if (options->query.script_path != NULL)
				REFUSE("-f can be given only once");
			options->query.script_path = optarg;
			break;
		case OPTION_FAIL_ON_ROWS:
			options->query.fail_on_rows = true;
			break;
		case OPTION_EXPLAIN:
			options->query.explains = true;
			break;
		case OPTION_CHART:
			options->query.chart_path = optarg;
			break;
		case OPTION_PARAM:
			take_parameter(&options->query, optarg);
			break;
		case 'C':
			options->query.has_context = true;
			if (!options_read_count(optarg, MAX_CONTEXT_ROWS, &options->query.context_rows))
				REFUSE("-C is a number from 0 to %d, not \"%s\"", MAX_CONTEXT_ROWS, optarg);
			break;
		case 'n':
			if (!options_read_count(optarg, MAX_FIRST_LINES, &options->query.first_lines))
				REFUSE("-n is a number from 0 to %d, not \"%s\"", MAX_FIRST_LINES, optarg);
			break;
		case OPTION_FORMAT:
			options->load.format = checked_format(optarg);
			break;
		case OPTION_HEADER:
		case OPTION_NO_HEADER:
			options->load.header = option == OPTION_HEADER ? "true" : "false";
			break;
		case OPTION_TIMEZONE:
			options->load.time_zone = optarg;
			break;
		case OPTION_TIME_COLUMN:
			options->load.time_column = optarg;
			break;
		case OPTION_TIME_FORMAT:
			if (!log_time_format_is_valid(optarg))
				REFUSE("--time-format is written as for strptime, not as \"%s\"", optarg);
			options->load.time_format = optarg;
			break;
		case OPTION_ENCODING:
			if (!encoding_is_known(optarg))
				REFUSE("the encoding \"%s\" is unknown; \"iconv -l\" lists the names", optarg);
			options->load.encoding = optarg;
			break;
		case OPTION_REJECTS:
			options->load.rejects = optarg;
			break;
		case OPTION_DRY_RUN:
			options->load.dry_run = true;
			break;
		case OPTION_AGAIN:
			options->load.again = true;
			break;
		case OPTION_FOLLOW:
			options->load.follow = true;
			break;
		case 'j':
			options->load.jobs = checked_jobs(optarg);
			break;
		case 'h':
			fputs(usage, stdout);
			exit(STATUS_OK);
		case 'V':
			puts("kql " LOGS_AM_VERSION);
			exit(STATUS_OK);
		default:
			exit_with_usage_hint();
	}
}

static void
take_load_operands(Options *options, char **operands)
{
	const QueryOptions *query = &options->query;

	if (query->output != NULL || query->script_path != NULL || query->fail_on_rows ||
		query->explains || query->has_context || query->chart_path != NULL ||
		query->parameters != NULL || query->first_lines >= 0)
		REFUSE("-o, -f, -C, -n, --explain, --chart, --param and --fail-on-rows are for queries");
	if (operands[0] == NULL || operands[1] == NULL)
		REFUSE("load needs a table and at least one path; - is standard input");
	if (options->load.follow && options->load.dry_run)
		REFUSE("give --follow or --dry-run, not both");
	if (options->load.time_zone == NULL)
		options->load.time_zone = getenv("PGTZ");
	options->command = COMMAND_LOAD;
	options->load.table = operands[0];
	options->load.paths = operands + 1;
}

static void
take_query_operands(Options *options, char **operands)
{
	const LoadOptions *load = &options->load;
	QueryOptions *query = &options->query;

	if (load->format != NULL || load->header != NULL || load->jobs != NULL)
		REFUSE("--format, --header, --no-header and --jobs are for load; -o chooses the output");
	if (load->time_zone != NULL || load->time_column != NULL || load->time_format != NULL ||
		load->encoding != NULL || load->rejects != NULL || load->dry_run || load->again ||
		load->follow)
		REFUSE("one of the options is for load only");
	query->text = operands[0];
	if (query->text != NULL && operands[1] != NULL)
		REFUSE("unexpected \"%s\"; put the whole query in quotes", operands[1]);
	if (query->text != NULL && query->script_path != NULL)
		REFUSE("give a query or -f, not both");
	if (query->explains && (query->has_context || query->chart_path != NULL || query->fail_on_rows))
		REFUSE("--explain shows no rows, so it cannot go with -C, --chart or --fail-on-rows");
	if (query->first_lines >= 0 && options->command != COMMAND_TAIL)
		REFUSE("-n is for tail; a query can end in | take N");
	if (query->text != NULL || query->script_path != NULL || options->command == COMMAND_TAIL)
		return;
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		query->script_path = "-";
	else if (query->chart_path != NULL || query->fail_on_rows)
		REFUSE("--chart and --fail-on-rows need a query or -f");
	else
		options->command = COMMAND_SHELL;
}

static void
take_tail_operands(Options *options, char **operands)
{
	QueryOptions *query = &options->query;

	options->command = COMMAND_TAIL;
	take_query_operands(options, operands);
	if (query->text == NULL)
		REFUSE("tail needs a query, such as: kql tail 'App | where Level == \"Error\"'");
	if (query->explains || query->has_context || query->chart_path != NULL || query->fail_on_rows)
		REFUSE("-C, --explain, --chart and --fail-on-rows are not for tail");
	if (query->first_lines < 0)
		query->first_lines = DEFAULT_FIRST_LINES;
}

Options
options_parse(int argc, char **argv)
{
	Options options = {.query.first_lines = -1};

	for (int option;
		 (option = getopt_long(argc, argv, "d:o:f:j:C:n:hV", long_options, NULL)) != -1;)
		take_option(&options, option);

	char **operands = argv + optind;

	if (operands[0] != NULL && strcmp(operands[0], "load") == 0)
		take_load_operands(&options, operands + 1);
	else if (operands[0] != NULL && strcmp(operands[0], "tail") == 0)
		take_tail_operands(&options, operands + 1);
	else
		take_query_operands(&options, operands);
	return options;
}
