#include "cli/kql/shell/shell.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cli/kql/script.h"
#include "cli/kql/session.h"
#include "cli/kql/shell/editor.h"
#include "core/base/arena_string.h"
#include "core/text/scanner.h"

static const char help[] =
	"Enter runs a query, unless it is only a name, or ends in | or a comma, or is still open.\n"
	"An empty line runs it anyway. A line that starts with | goes on from the query before.\n"
	"Tab completes, Ctrl-R searches the history, Ctrl-C cancels, and Ctrl-D leaves.\n"
	"\n"
	"  .show tables            or \\d\n"
	"  .show table T schema    or \\d T\n"
	"  .create table T (Timestamp:datetime, Message:string)\n"
	"  .drop table T ifexists\n"
	"\n"
	"  \\o [FORMAT]  table, vertical, csv or json; without one, tables and charts\n"
	"  \\x           vertical, on or off\n"
	"  \\C [N]       N rows around each hit; without N, off\n"
	"  \\explain     the SQL and the plan in place of the rows, on or off\n"
	"  \\q           leave\n";

typedef struct Shell
{
	Session session;
	Editor editor;
	ByteBuffer query; /* the lines so far */
	ByteBuffer last;  /* the last query that worked */
	bool is_done;
} Shell;

typedef struct Stripes
{
	int64_t read;
	int64_t skipped;
} Stripes;

/* A server without the extension gives zeros, and the query will say what is wrong. */
static Stripes
count_stripes(PGconn *connection)
{
	PGresult *result =
		PQexec(connection, "SELECT stripes_read, stripes_skipped FROM logs_am.scan_totals()");
	Stripes stripes = {0};

	if (PQntuples(result) == 1)
		stripes = (Stripes){strtoll(PQgetvalue(result, 0, 0), NULL, 10),
							strtoll(PQgetvalue(result, 0, 1), NULL, 10)};
	PQclear(result);
	return stripes;
}

static void
print_summary(Session *session, uint64_t rows, Stripes before)
{
	Stripes after = count_stripes(session->connection);
	int64_t read = after.read - before.read;
	int64_t total = read + after.skipped - before.skipped;
	bool is_long = session->seconds >= 1;

	fputs(session->was_stopped ? "(stopped after " : "(", stderr);
	fprintf(stderr, "%" PRIu64 " row%s, %.*f %s", rows, rows == 1 ? "" : "s", is_long ? 2 : 1,
			session->seconds * (is_long ? 1 : 1000), is_long ? "s" : "ms");
	if (total > 0)
		fprintf(stderr, ", %" PRId64 " of %" PRId64 " stripe%s read", read, total,
				total == 1 ? "" : "s");
	fputs(")\n", stderr);
}

static bool
run_query(Shell *shell, const char *text)
{
	Session *session = &shell->session;
	PGconn *connection = session->connection;
	Stripes before = count_stripes(connection);

	if (PQstatus(connection) != CONNECTION_OK)
	{
		PQreset(connection);
		if (PQstatus(connection) != CONNECTION_OK)
		{
			report("error", "%s", PQerrorMessage(connection));
			return false;
		}
		report("notice", "the connection was lost, and is back");
		connection_cancel_on_interrupt(connection);
	}
	session->source = text;
	session->printer.has_printed = false;
	session->printer.row_count = 0;
	session->printer.write_error = 0;

	ExitStatus status = session_run(session, span_of_string(text));

	/* The terminal has echoed ^C. */
	fputs(connection_was_interrupted() ? "\n" : "", stderr);
	status = session_conclude(session, status);
	if (status == STATUS_OK && !session->options.explains)
		print_summary(session, session->printer.row_count, before);
	return status == STATUS_OK;
}

/* Commands of the shell's own */

static bool
is_one_of(const char *word, const char *const *words)
{
	while (*words != NULL && strcmp(word, *words) != 0)
		words++;
	return *words != NULL;
}

#define IS_ONE_OF(word, ...) is_one_of(word, (const char *[]){__VA_ARGS__, NULL})

static void
set_option(QueryOptions *options, const char *name, const char *value)
{
	if (IS_ONE_OF(name, "\\x"))
		options->output = options->output == &vertical_output ? NULL : &vertical_output;
	else if (IS_ONE_OF(name, "\\o") && (*value == '\0' || output_format_named(value) != NULL))
		options->output = output_format_named(value);
	else if (IS_ONE_OF(name, "\\explain") && *value == '\0')
		options->explains = !options->explains;
	else if (IS_ONE_OF(name, "\\C") &&
			 (*value == '\0' ||
			  options_read_count(value, MAX_CONTEXT_ROWS, &options->context_rows)))
		options->has_context = *value != '\0';
	else
	{
		report("error", "%s%s%s is not understood; \\? gives help", name, *value ? " " : "", value);
		return;
	}
	if (options->explains)
		fputs("Showing plans.\n", stderr);
	else if (options->has_context)
		fprintf(stderr, "Showing %d rows around each hit.\n", options->context_rows);
	else
		fprintf(stderr, "Showing %s.\n",
				options->output != NULL ? options->output->name : "tables and charts");
}

/* Returns false if the line is KQL. */
static bool
run_own_command(Shell *shell, ByteSpan line, Arena *memory)
{
	const char *text = arena_string(memory, line);
	size_t size = strcspn(text, " \t");
	const char *name = arena_string(memory, span_of(text, size));
	const char *value = text + size + strspn(text + size, " \t");

	if (*text != '\\' && !IS_ONE_OF(text, "quit", "exit", "help"))
		return false;
	if (IS_ONE_OF(name, "\\q", "quit", "exit"))
		shell->is_done = true;
	else if (IS_ONE_OF(name, "\\?", "\\h", "help"))
		fputs(help, stdout);
	else if (IS_ONE_OF(name, "\\d", "\\dt"))
	{
		QueryOptions options = shell->session.options;

		shell->session.options = (QueryOptions){.output = options.output};
		run_query(shell, *value == '\0' ? ".show tables"
										: arena_format(memory, ".show table %s schema", value));
		shell->session.options = options;
	}
	else
		set_option(&shell->session.options, name, value);
	return true;
}

/* Lines */

static void
add_line(ByteBuffer *query, ByteSpan line)
{
	bytes_append(query, "\n", query->size > 0);
	bytes_append(query, line.data, line.size);
}

static void
take_line(Shell *shell, ByteSpan line, Arena *memory)
{
	ByteBuffer *query = &shell->query;
	ByteSpan content = span_trimmed(line);

	if (query->size == 0 && content.size == 0)
		return;
	if (query->size == 0 && run_own_command(shell, content, memory))
	{
		if (!shell->is_done)
			editor_remember(&shell->editor, content);
		return;
	}
	if (query->size == 0 && content.data[0] == '|')
		add_line(query, bytes_span(&shell->last));
	add_line(query, line);

	ScriptState state = script_state(bytes_span(query));

	if (state == SCRIPT_EMPTY || state == SCRIPT_OPEN || editor_query_goes_on(&shell->editor) ||
		(state != SCRIPT_COMPLETE && content.size > 0))
		return;

	ByteSpan text = span_trimmed(bytes_span(query));

	editor_remember(&shell->editor, text);
	if (run_query(shell, arena_string(memory, text)) && text.data[0] != '.')
	{
		shell->last.size = 0;
		add_line(&shell->last, span_of(text.data, text.size - (text.data[text.size - 1] == ';')));
	}
	query->size = 0;
}

static void
read_lines(Shell *shell)
{
	Arena memory;

	arena_init(&memory, &malloc_allocator);
	while (!shell->is_done)
	{
		ByteSpan line;

		arena_reset(&memory);
		connection_cancel_on_interrupt(shell->session.connection);

		EditorResult result =
			editor_read(&shell->editor, shell->query.size == 0 ? "kql> " : "...> ", &line);

		if (result == EDITOR_LINE)
			take_line(shell, line, &memory);
		else
		{
			putchar('\n');
			shell->is_done = result == EDITOR_END && shell->query.size == 0;
			shell->query.size = 0;
		}
		fflush(stdout);
	}
	arena_free(&memory);
}

ExitStatus
shell_command(const char *connection_target, const QueryOptions *options)
{
	Shell shell = {0};

	if (!session_open(&shell.session, connection_target, options))
		return STATUS_NO_CONNECTION;
	bytes_init(&shell.query, &malloc_allocator);
	bytes_init(&shell.last, &malloc_allocator);
	editor_open(&shell.editor, shell.session.connection, &shell.query, &shell.last);
	fputs("kql " LOGS_AM_VERSION
		  ". .show tables lists the tables, \\? gives help, Ctrl-D leaves.\n",
		  stderr);
	read_lines(&shell);
	editor_close(&shell.editor);
	bytes_free(&shell.last);
	bytes_free(&shell.query);
	session_close(&shell.session);
	return STATUS_OK;
}
