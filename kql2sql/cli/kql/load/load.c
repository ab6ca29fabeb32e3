#include "cli/kql/load/load.h"

#include <stdio.h>

#include "cli/common/connection.h"
#include "cli/kql/load/follow.h"
#include "cli/kql/load/shards.h"

typedef struct NoticeRelay
{
	const Progress *progress;
	PQnoticeReceiver receiver;
} NoticeRelay;

static void
erase_bar_before_notice(void *context, const PGresult *notice)
{
	const NoticeRelay *relay = context;

	progress_erase(relay->progress);
	relay->receiver(NULL, notice);
}

static ExitStatus
load_once(Sender *sender, const FileList *files)
{
	connection_cancel_on_interrupt(sender->connection);

	ExitStatus status = call_begin(sender);

	if (status != STATUS_OK)
		return status;
	for (size_t i = 0; i < files->count && sender_may_go_on(sender); i++)
		send_file(sender, files->paths[i]);
	return call_end(sender);
}

static ExitStatus
load_files(PGconn *connection, const LoadOptions *options, const FileList *files)
{
	Sender sender = {connection, options, progress_begin(files, options)};
	NoticeRelay relay = {&sender.progress, PQsetNoticeReceiver(connection, NULL, NULL)};

	if (options->rejects != NULL && !options->dry_run &&
		!rejects_open(&sender.rejects, options->rejects, files))
		return STATUS_FAILED;
	bytes_init(&sender.message, &malloc_allocator);
	bytes_init(&sender.open_files, &malloc_allocator);
	PQsetNoticeReceiver(connection, erase_bar_before_notice, &relay);

	ExitStatus status = options->follow ? follow_files(&sender, files) : load_once(&sender, files);

	if (status == STATUS_OK || sender.progress.totals[STORED_ROWS] > 0)
		progress_summarize(&sender.progress);
	else if (status == STATUS_FAILED)
		fputs("Nothing was stored, and no table was made or changed.\n", stderr);
	PQsetNoticeReceiver(connection, relay.receiver, NULL);
	rejects_close(&sender.rejects);
	bytes_free(&sender.message);
	bytes_free(&sender.open_files);
	return status;
}

ExitStatus
load_command(const char *connection_target, const LoadOptions *options)
{
	FileList files;
	ExitStatus status = STATUS_FAILED;

	if (file_list_collect(&files, options->paths))
	{
		PGconn *connection = connection_open(connection_target);

		status = connection != NULL
					 ? load_on_shards_or_here(connection, options, &files, load_files)
					 : STATUS_NO_CONNECTION;
		PQfinish(connection);
	}
	file_list_free(&files);
	return status;
}
