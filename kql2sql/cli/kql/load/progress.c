#include "cli/kql/load/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/common/clock.h"
#include "cli/common/display.h"
#include "cli/common/report.h"

#define DRAW_INTERVAL 0.1
#define BAR_WIDTH 24
#define ERASE_LINE "\r\x1b[K"

/* From this many rows on, the slower path is worth a word. */
#define SLOW_PATH_NOTICE_ROWS 100000

typedef struct ShortText
{
	char text[64];
} ShortText;

/* "1,234 rows" */
static ShortText
count_text(uint64_t count, const char *noun)
{
	char digits[24];
	int left = snprintf(digits, sizeof(digits), "%" PRIu64, count);
	ShortText result;
	size_t size = 0;

	for (const char *digit = digits; left > 0; digit++)
	{
		result.text[size++] = *digit;
		if (--left % 3 == 0 && left > 0)
			result.text[size++] = ',';
	}
	snprintf(result.text + size, sizeof(result.text) - size, " %s%s", noun, count == 1 ? "" : "s");
	return result;
}

static ShortText
size_text(uint64_t bytes)
{
	static const char units[] = "kMGTPE";
	double size = (double) bytes / 1000;
	ShortText result;
	int unit = 0;

	if (bytes < 1000)
		return count_text(bytes, "byte");
	for (; size >= 999.95; unit++)
		size /= 1000;
	snprintf(result.text, sizeof(result.text), "%.1f %cB", size, units[unit]);
	return result;
}

Progress
progress_begin(const FileList *files, const LoadOptions *options)
{
	double now = seconds_now();

	return (Progress){.files = files,
					  .options = options,
					  .started = now,
					  .next_draw = now + DRAW_INTERVAL,
					  .is_on_terminal = isatty(STDERR_FILENO)};
}

void
progress_draw(Progress *progress)
{
	const FileList *files = progress->files;
	char bar[BAR_WIDTH + 16] = "";

	if (!progress->is_on_terminal || seconds_now() < progress->next_draw)
		return;
	progress->next_draw = seconds_now() + DRAW_INTERVAL;

	/* A file may have grown since it was listed. */
	if (!files->has_stream && !progress->options->follow && files->total_size > 0 &&
		progress->read_bytes <= files->total_size)
	{
		int percent = (int) (100 * progress->read_bytes / files->total_size);

		snprintf(bar, sizeof(bar), "[%*s] %3d%%  ", BAR_WIDTH, "", percent);
		memset(bar + 1, '#', percent * BAR_WIDTH / 100);
	}
	fprintf(stderr, ERASE_LINE "%s%s  %s  %.0f s", bar, size_text(progress->read_bytes).text,
			count_text(progress->totals[STORED_ROWS] + progress->uncommitted_rows, "row").text,
			seconds_now() - progress->started);
}

void
progress_erase(const Progress *progress)
{
	if (progress->is_on_terminal)
		fputs(ERASE_LINE, stderr);
}

static const char *
total_text(const PGresult *totals, const char *name)
{
	const char *value = PQgetvalue(totals, 0, PQfnumber(totals, name));

	return value != NULL ? value : "";
}

static void
keep_text(char *kept, size_t size, const char *text)
{
	if (*text != '\0')
		snprintf(kept, size, "%s", text);
}

void
progress_add_totals(Progress *progress, const PGresult *totals)
{
	static const char *const names[TOTAL_COUNT] = {
		"stored_rows",   "empty_rows",   "rejected_rows",  "headers",
		"known_files",   "text_bytes",   "stored_bytes",   "repaired_bytes",
		"padding_bytes", "colour_codes", "zoneless_times", "workers"};
	const char *oldest = total_text(totals, "oldest");
	const char *newest = total_text(totals, "newest");

	progress->totals[WORKERS] = progress->uncommitted_rows = 0;
	for (Total i = 0; i < TOTAL_COUNT; i++)
		progress->totals[i] += strtoull(total_text(totals, names[i]), NULL, 10);
	if (*progress->oldest == '\0' || strcmp(oldest, progress->oldest) < 0)
		keep_text(progress->oldest, sizeof(progress->oldest), oldest);
	if (strcmp(newest, progress->newest) > 0)
		keep_text(progress->newest, sizeof(progress->newest), newest);
	keep_text(progress->table, sizeof(progress->table), total_text(totals, "table_name"));
	keep_text(progress->formats, sizeof(progress->formats), total_text(totals, "formats"));
	keep_text(progress->slow_reason, sizeof(progress->slow_reason),
			  total_text(totals, "row_by_row_because"));
	keep_text(progress->sql_example, sizeof(progress->sql_example),
			  total_text(totals, "sql_example"));
	progress->is_forgetful = *total_text(totals, "files_remembered") == 'f';
}

static void
print_shown(const char *text)
{
	ByteBuffer shown;

	bytes_init(&shown, &malloc_allocator);
	display_append(&shown, span_of_string(text), SIZE_MAX);
	fprintf(stderr, "%.*s", (int) shown.size, shown.data);
	bytes_free(&shown);
}

static void
print_count(const Progress *progress, Total total, const char *verb, const char *noun)
{
	if (progress->totals[total] > 0)
		fprintf(stderr, ", %s %s", verb, count_text(progress->totals[total], noun).text);
}

static void
summarize_bytes(const Progress *progress)
{
	const uint64_t *totals = progress->totals;

	fprintf(stderr, "Read %s", size_text(progress->read_bytes).text);
	if (totals[TEXT_BYTES] != progress->read_bytes)
		fprintf(stderr, " (%s of text)", size_text(totals[TEXT_BYTES]).text);
	if (*progress->formats != '\0')
		fprintf(stderr, " as %s", progress->formats);
	if (totals[STORED_BYTES] > 0)
		fprintf(stderr, ", %s %s", progress->options->dry_run ? "would store" : "stored",
				size_text(totals[STORED_BYTES]).text);
	print_count(progress, HEADERS, "skipped", "header");
	print_count(progress, EMPTY_ROWS, "skipped", "empty row");
	print_count(progress, PADDING_BYTES, "skipped", "NUL byte");
	print_count(progress, COLOUR_CODES, "removed", "colour code");
	print_count(progress, WORKERS, "used", "worker");
	fputs(".\n", stderr);
}

static void
summarize_exceptions(const Progress *progress)
{
	const LoadOptions *options = progress->options;
	const uint64_t *totals = progress->totals;

	if (totals[REPAIRED_BYTES] > 0)
		fprintf(stderr, "Repaired %s that text cannot hold, spelled as in \\xe9%s.\n",
				count_text(totals[REPAIRED_BYTES], "byte").text,
				options->encoding == NULL ? "; --encoding reads other encodings" : "");
	if (totals[KNOWN_FILES] > 0)
		fprintf(stderr, "Skipped %s already loaded; --again loads files again.\n",
				count_text(totals[KNOWN_FILES], "file").text);
	if (totals[REJECTED_ROWS] > 0)
		report("warning", "%s %s %s", count_text(totals[REJECTED_ROWS], "bad record").text,
			   options->dry_run ? "would go to" : "went to", options->rejects);
	if (progress->is_forgetful && !options->dry_run && totals[STORED_ROWS] > 0)
		report("notice", "only a logs_am table knows its files: here a second load doubles rows");
	if (*progress->slow_reason != '\0' && totals[STORED_ROWS] >= SLOW_PATH_NOTICE_ROWS)
		report("notice", "this table is loaded row by row, on one core, because %s",
			   progress->slow_reason);
}

void
progress_summarize(const Progress *progress)
{
	const LoadOptions *options = progress->options;

	fprintf(stderr, "%s %s from %s", options->dry_run ? "Would load" : "Loaded",
			count_text(progress->totals[STORED_ROWS], "row").text,
			count_text(progress->files->count, "file").text);
	if (*progress->table != '\0')
	{
		fputs(" into ", stderr);
		print_shown(progress->table);
	}
	fprintf(stderr, " in %.2f s%s.\n", seconds_now() - progress->started,
			options->dry_run           ? "; nothing was written"
			: *progress->table == '\0' ? "; no table was made"
									   : "");
	if (*progress->oldest != '\0')
	{
		fprintf(stderr, "Times run from %.19sZ to %.19sZ", progress->oldest, progress->newest);
		if (progress->totals[ZONELESS_TIMES] > 0)
		{
			fputs("; those without a zone were read as ", stderr);
			print_shown(options->time_zone != NULL ? options->time_zone : "UTC (see --timezone)");
		}
		fputs(".\n", stderr);
	}
	summarize_bytes(progress);
	if (*progress->sql_example != '\0')
	{
		fputs("In SQL, such names need their quotes: ", stderr);
		print_shown(progress->sql_example);
		fputs("\n", stderr);
	}
	summarize_exceptions(progress);
}
