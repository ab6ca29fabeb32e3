/*
 * shards.c - the coordinator notes which shard gets a file before any is sent, and each shard knows
 * what it has stored. So the same command, run again, adds just what is missing.
 */
#include "cli/kql/load/shards.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/common/connection.h"
#include "cli/common/display.h"
#include "cli/kql/sql.h"
#include "core/base/arena_string.h"
#include "ingest/decompressor.h"

/* Files that start alike for longer all go to one shard. */
#define OPENING_SIZE 2048

typedef struct Shard
{
	const char *name;
	const char *connection;
	LoadOptions options;
	FileList files;
	uint64_t new_bytes;
	pid_t process; /* 0 unless it is loading */
	int messages;  /* the file that stands in for its stderr */
	ExitStatus status;
} Shard;

typedef struct Cluster
{
	PGconn *coordinator;
	const char *table; /* its OID */
	Shard *shards;
	int count;
	Arena memory;
} Cluster;

typedef struct FileReader
{
	int descriptor;
	uint8_t buffer[8192];
} FileReader;

static ByteSpan
read_more(void *context)
{
	FileReader *reader = context;
	ssize_t size = read(reader->descriptor, reader->buffer, sizeof reader->buffer);

	return span_of(reader->buffer, size > 0 ? size : 0);
}

/* The start of the text. A pipe, which can be read only once, has none. */
static size_t
read_opening(const char *path, uint8_t *opening, uint64_t *file_size)
{
	struct stat status;

	*file_size = 0;
	if (strcmp(path, STDIN_PATH) == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return 0;

	FileReader reader = {open(path, O_RDONLY | O_CLOEXEC)};
	Decompressor decompressor;

	if (reader.descriptor < 0)
		return 0;
	decompressor_open(&decompressor, (ByteSource){read_more(&reader), read_more, &reader},
					  &malloc_allocator);

	size_t size = decompressor_read(&decompressor, opening, OPENING_SIZE);

	decompressor_close(&decompressor);
	close(reader.descriptor);
	*file_size = status.st_size;
	return size;
}

/* Reports a failure, and frees the result. */
static ExitStatus
status_of(PGconn *connection, PGresult *result)
{
	ExitStatus status =
		PQresultStatus(result) == PGRES_TUPLES_OK || PQresultStatus(result) == PGRES_COMMAND_OK
			? STATUS_OK
			: connection_report_error(connection, result);

	PQclear(result);
	return status;
}

static Shard *
least_loaded(const Cluster *cluster, int first)
{
	Shard *least = &cluster->shards[first];

	for (int i = 1; i < cluster->count; i++)
		if (cluster->shards[(first + i) % cluster->count].new_bytes < least->new_bytes)
			least = &cluster->shards[(first + i) % cluster->count];
	return least;
}

static ExitStatus
deal_file(Cluster *cluster, char *path, Shard *shard)
{
	uint8_t opening[OPENING_SIZE];
	uint64_t file_size;
	int size = (int) read_opening(path, opening, &file_size);
	const char *values[] = {cluster->table, size > 0 ? (const char *) opening : NULL, shard->name};
	PGresult *result = PQexecParams(cluster->coordinator, "SELECT logs_am.deal_file($1, $2, $3)", 3,
									NULL, values, (int[]){0, size, 0}, (int[]){0, 1, 0}, 0);

	if (PQntuples(result) == 1 && !PQgetisnull(result, 0, 0))
	{
		for (int i = 0; i < cluster->count; i++)
			if (strcmp(cluster->shards[i].name, PQgetvalue(result, 0, 0)) == 0)
				shard = &cluster->shards[i];
	}
	else
		shard->new_bytes += file_size + 1;
	shard->files.paths[shard->files.count++] = path;
	shard->files.total_size += file_size;
	return status_of(cluster->coordinator, result);
}

/* In their order, so that every stretch of time is spread evenly. Small loads start anywhere. */
static ExitStatus
deal_files(Cluster *cluster, const FileList *files)
{
	PGconn *coordinator = cluster->coordinator;
	int first = getpid() % cluster->count;
	ExitStatus status =
		status_of(coordinator, PQexec(coordinator, "BEGIN ISOLATION LEVEL READ COMMITTED"));

	for (size_t i = 0; i < files->count && status == STATUS_OK; i++)
		status = deal_file(cluster, files->paths[i], least_loaded(cluster, first));
	return status == STATUS_OK ? status_of(coordinator, PQexec(coordinator, "COMMIT")) : status;
}

static ExitStatus
load_shard(const Shard *shard, LoadFunction *load)
{
	/* These are meant for the coordinator. Its password above all must go to no other server. */
	static const char *const variables[] = {"PGPASSWORD", "PGSERVICE", "PGHOST",
											"PGHOSTADDR", "PGPORT",    "PGDATABASE"};

	for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
		unsetenv(variables[i]);

	PGconn *connection = connection_open(shard->connection);

	if (connection == NULL)
		return STATUS_NO_CONNECTION;

	ExitStatus status = status_of(connection, PQexec(connection, shard->options.before_commit));

	if (status == STATUS_OK)
		status = load(connection, &shard->options, &shard->files);
	PQfinish(connection);
	return status;
}

static void
start_shard(Shard *shard, LoadFunction *load)
{
	fflush(stdout);
	shard->messages = memfd_create("messages", MFD_CLOEXEC);
	shard->process = shard->messages < 0 ? -1 : fork();
	if (shard->process < 0)
	{
		report("error", "cannot start the load of shard \"%s\": %s", shard->name, strerror(errno));
		shard->process = 0;
	}
	else if (shard->process == 0)
	{
		prctl(PR_SET_PDEATHSIG, SIGTERM);
		dup2(shard->messages, STDERR_FILENO);

		ExitStatus status = load_shard(shard, load);

		fflush(stdout);
		_exit((int) status);
	}
}

static void
show_messages(const Shard *shard)
{
	FILE *messages = fdopen(shard->messages, "r");
	char *line = NULL;
	size_t capacity = 0;
	ByteBuffer name;

	if (messages == NULL)
		return;
	bytes_init(&name, &malloc_allocator);
	display_append(&name, span_of_string(shard->name), SIZE_MAX);
	fseek(messages, 0, SEEK_SET);
	while (getline(&line, &capacity, messages) > 0)
		fprintf(stderr, "%.*s: %s", (int) name.size, name.data, line);
	free(line);
	bytes_free(&name);
	fclose(messages);
}

static void
wait_for_shards(Cluster *cluster)
{
	int outcome;

	for (pid_t ended; (ended = wait(&outcome)) > 0 || errno == EINTR;)
		for (Shard *shard = cluster->shards; shard < cluster->shards + cluster->count; shard++)
			if (shard->process == ended)
			{
				shard->process = 0;
				shard->status = WIFEXITED(outcome) ? WEXITSTATUS(outcome) : STATUS_FAILED;
				show_messages(shard);
			}
			else if (shard->process > 0 && connection_was_interrupted())
				kill(shard->process, SIGTERM);
}

static ExitStatus
load_shards(Cluster *cluster, LoadFunction *load)
{
	ExitStatus status = STATUS_OK;
	Shard *end = cluster->shards + cluster->count;

	connection_cancel_on_interrupt(cluster->coordinator);
	for (Shard *shard = cluster->shards; shard < end; shard++)
	{
		shard->status = shard->files.count > 0 ? STATUS_FAILED : STATUS_OK;
		if (shard->files.count > 0 && !connection_was_interrupted())
			start_shard(shard, load);

		/* A load that fails cuts the file of rejects back, so it must be the only writer. */
		if (shard->options.rejects != NULL)
			wait_for_shards(cluster);
	}
	wait_for_shards(cluster);

	for (const Shard *shard = cluster->shards; shard < end; shard++)
		if (shard->status != STATUS_OK)
		{
			report("error", "the load did not finish on shard \"%s\"", shard->name);
			status = shard->status;
		}
	if (status != STATUS_OK && !cluster->shards->options.dry_run)
		report("hint",
			   "Run the command again, without --again: it skips the files that are stored.");
	return status;
}

static void
describe_shards(Cluster *cluster, const PGresult *found, const LoadOptions *options,
				const FileList *files)
{
	Arena *memory = &cluster->memory;

	cluster->table = PQgetvalue(found, 0, 4);
	cluster->count = PQntuples(found);
	cluster->shards = ARENA_ZEROS(memory, Shard, cluster->count);
	for (int i = 0; i < cluster->count; i++)
	{
		Shard *shard = &cluster->shards[i];

		*shard = (Shard){PQgetvalue(found, i, 0), PQgetvalue(found, i, 1), *options};
		shard->options.table = PQgetvalue(found, i, 2);
		shard->options.before_commit =
			arena_format(memory, "SELECT logs_am.require_columns(%s, %s)",
						 sql_literal(memory, shard->options.table),
						 sql_literal(memory, PQgetvalue(found, i, 3)));
		shard->files.paths = ARENA_ARRAY(memory, char *, files->count + 1);
		shard->files.has_stream = files->has_stream;
	}
}

static ExitStatus
load_cluster(Cluster *cluster, const LoadOptions *options, const FileList *files,
			 LoadFunction *load)
{
	ExitStatus status = STATUS_OK;

	if (options->follow)
	{
		report("error", "--follow cannot deal a growing file out to shards");
		report("hint", "Name one shard with -d, and always the same one for a file.");
		return STATUS_FAILED;
	}
	if (options->dry_run)
		cluster->shards[0].files = *files;
	else
		status = deal_files(cluster, files);
	return status == STATUS_OK ? load_shards(cluster, load) : status;
}

ExitStatus
load_on_shards_or_here(PGconn *connection, const LoadOptions *options, const FileList *files,
					   LoadFunction *load)
{
	PGresult *found = PQexecParams(
		connection,
		"SELECT s.*, t::pg_catalog.oid FROM logs_am.load_target($1) t, logs_am.shards_to_load(t) s",
		1, NULL, &options->table, NULL, NULL, 0);

	if (PQntuples(found) == 0)
	{
		ExitStatus status = status_of(connection, found);

		return status == STATUS_OK ? load(connection, options, files) : status;
	}

	Cluster cluster = {connection};

	arena_init(&cluster.memory, &malloc_allocator);
	describe_shards(&cluster, found, options, files);

	ExitStatus status = load_cluster(&cluster, options, files, load);

	arena_free(&cluster.memory);
	PQclear(found);
	return status;
}
