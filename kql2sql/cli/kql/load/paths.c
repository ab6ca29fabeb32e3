#include "cli/kql/load/paths.h"

#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/common/report.h"

#define MAX_ROTATION_DIGITS 4

static void
add_file(FileList *list, ByteBuffer *paths, const char *path, const struct stat *status)
{
	char *copy = strcpy(allocator_get(&malloc_allocator, strlen(path) + 1), path);

	bytes_append(paths, &copy, sizeof(copy));
	list->paths = (char **) paths->data;
	list->count++;
	list->total_size += status->st_size;
	list->has_stream |= !S_ISREG(status->st_mode);
}

/* app.log.2.gz and app.log-20240305 are older parts of app.log. */
typedef struct RotatedName
{
	ByteSpan stem;
	long age; /* higher is older; dated parts have the same */
} RotatedName;

static RotatedName
rotated_name(const char *name)
{
	size_t size = strlen(name);
	const char *extension = strrchr(name, '.');

	if (extension != NULL && (strcmp(extension, ".gz") == 0 || strcmp(extension, ".zst") == 0))
		size = extension - name;

	size_t stem = size;

	while (stem > 0 && strchr("0123456789-_", name[stem - 1]) != NULL)
		stem--;
	if (stem > 1 && name[stem - 1] == '.' && size > stem && size - stem <= MAX_ROTATION_DIGITS)
		return (RotatedName){span_of(name, stem - 1), 1 + strtol(name + stem, NULL, 10)};
	if (stem > 1 && size - stem >= strlen("20240305"))
		return (RotatedName){span_of(name, stem - (name[stem - 1] == '.')), LONG_MAX};
	return (RotatedName){span_of(name, size), 0};
}

static int
compare_paths(const void *a, const void *b)
{
	const char *first_name = *(const char *const *) a;
	const char *second_name = *(const char *const *) b;
	RotatedName first = rotated_name(first_name);
	RotatedName second = rotated_name(second_name);
	int order = span_compare(first.stem, second.stem);

	if (order != 0)
		return order;
	if (first.age != second.age)
		return first.age > second.age ? -1 : 1;
	return strcmp(first_name, second_name);
}

static int
compare_names(const FTSENT **a, const FTSENT **b)
{
	const char *names[] = {(*a)->fts_name, (*b)->fts_name};

	return compare_paths(&names[0], &names[1]);
}

/* A shell expands app.log* with the newest first. */
static void
put_rotated_files_in_order(FileList *list)
{
	for (size_t first = 0, end; first < list->count; first = end)
	{
		ByteSpan stem = rotated_name(list->paths[first]).stem;

		for (end = first + 1;
			 end < list->count && span_equals(stem, rotated_name(list->paths[end]).stem);)
			end++;
		qsort(list->paths + first, end - first, sizeof(char *), compare_paths);
	}
}

/* Returns an errno. */
static int
visit(FileList *list, ByteBuffer *paths, FTS *tree, FTSENT *entry)
{
	bool was_named = entry->fts_level == FTS_ROOTLEVEL;

	if (entry->fts_info == FTS_DP)
		return 0;
	if (!was_named && (entry->fts_name[0] == '.' || entry->fts_info == FTS_DEFAULT))
	{
		report("notice", "skipped %s: it is %s", entry->fts_path,
			   entry->fts_name[0] == '.' ? "hidden" : "not a regular file");
		fts_set(tree, entry, FTS_SKIP);
		return 0;
	}
	switch (entry->fts_info)
	{
		case FTS_D:
			return 0;
		case FTS_F:
		case FTS_DEFAULT:
			add_file(list, paths, entry->fts_path, entry->fts_statp);
			return access(entry->fts_path, R_OK) == 0 ? 0 : errno;
		case FTS_DC:
			return ELOOP;
		case FTS_SLNONE:
			return ENOENT;
		default:
			return entry->fts_errno;
	}
}

static bool
add_tree(FileList *list, ByteBuffer *paths, char *root)
{
	FTS *tree = fts_open((char *[]){root, NULL}, FTS_LOGICAL | FTS_NOCHDIR, compare_names);
	FTSENT *entry = NULL;
	int error = tree == NULL ? errno : 0;

	while (error == 0 && (entry = fts_read(tree)) != NULL)
		error = visit(list, paths, tree, entry);
	if (error == 0)
		error = errno; /* fts_read clears it at the end */
	if (error != 0)
		report("error", "cannot read %s: %s", entry != NULL ? entry->fts_path : root,
			   strerror(error));
	if (tree != NULL)
		fts_close(tree);
	return error == 0;
}

bool
file_list_collect(FileList *list, char **paths)
{
	ByteBuffer found;

	*list = (FileList){0};
	bytes_init(&found, &malloc_allocator);
	for (; *paths != NULL; paths++)
		if (strcmp(*paths, STDIN_PATH) == 0)
		{
			struct stat status;

			if (fstat(STDIN_FILENO, &status) != 0)
			{
				report("error", "cannot read standard input: %s", strerror(errno));
				return false;
			}
			add_file(list, &found, STDIN_PATH, &status);
		}
		else if (!add_tree(list, &found, *paths))
			return false;

	put_rotated_files_in_order(list);
	if (list->count == 0)
		report("error", "there is no file to load");
	return list->count > 0;
}

bool
file_list_is_superseded(const FileList *list, size_t index)
{
	RotatedName name = rotated_name(list->paths[index]);

	while (name.age > 0 && name.age < LONG_MAX && ++index < list->count)
	{
		RotatedName next = rotated_name(list->paths[index]);

		if (!span_equals(name.stem, next.stem))
			break;
		if (next.age == 0)
			return true;
	}
	return false;
}

void
file_list_free(FileList *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->paths[i]);
	free(list->paths);
}
