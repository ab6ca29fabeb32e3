#include "cli/kql/shell/editor.h"

#include <errno.h>
#include <locale.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#include "cli/common/display.h"
#include "cli/common/server_catalog.h"
#include "cli/kql/shell/complete.h"
#include "compiler/tooling.h"
#include "core/base/arena_string.h"

#define HISTORY_SIZE 2000
#define MAX_LISTED_WORDS 200

static Editor *
editor_of(EditLine *line)
{
	Editor *editor;

	el_get(line, EL_CLIENTDATA, &editor);
	return editor;
}

static const char *
get_prompt(EditLine *line)
{
	return editor_of(line)->prompt;
}

/* Returns as read does. */
static ssize_t
read_more_keys(Editor *editor)
{
	editor->key_count -= editor->next_key;
	memmove(editor->keys, editor->keys + editor->next_key, editor->key_count);
	editor->next_key = 0;

	ssize_t size = read(STDIN_FILENO, editor->keys + editor->key_count,
						sizeof(editor->keys) - editor->key_count);

	editor->key_count += size > 0 ? size : 0;
	return size;
}

/* In place of libedit's own, which gives no look at the keys that wait. */
static int
get_key(EditLine *line, wchar_t *key)
{
	Editor *editor = editor_of(line);

	for (;;)
	{
		size_t size = mbrtowc(key, editor->keys + editor->next_key,
							  editor->key_count - editor->next_key, &(mbstate_t){0});

		if (size != (size_t) -2)
		{
			editor->next_key += size == 0 || size == (size_t) -1 ? 1 : size;
			if (size != (size_t) -1)
				return 1;
			continue;
		}

		ssize_t got = read_more_keys(editor);

		if (got == 0 || (got < 0 && (errno != EINTR || connection_was_interrupted())))
			return (int) got;

		/* After Ctrl-Z, or a change of the window's size. */
		if (got < 0)
		{
			el_set(line, EL_PREP_TERM, 1);
			fputs("\r", stdout);
			el_set(line, EL_REFRESH);
		}
	}
}

bool
editor_query_goes_on(Editor *editor)
{
	static const char *const starts[] = {"|", " ", "\t", "//", "and ", "or ", "by ", "on "};

	if (poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 0) > 0)
		read_more_keys(editor);

	ByteSpan keys = span_of(editor->keys + editor->next_key, editor->key_count - editor->next_key);

	for (size_t i = 0; i < sizeof(starts) / sizeof(starts[0]); i++)
		if (span_has_prefix(keys, span_of_string(starts[i])))
			return true;
	return false;
}

/* Completion */

static void
list_words(const Completion *completion, Arena *memory)
{
	size_t count = completion->count < MAX_LISTED_WORDS ? completion->count : MAX_LISTED_WORDS;
	struct winsize screen = {0};
	size_t used = 0;
	size_t widest = 0;
	ByteBuffer text;

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &screen);
	bytes_init(&text, &malloc_allocator);
	for (size_t i = 0; i < count; i++)
		if (strlen(completion->words[i]) > widest)
			widest = strlen(completion->words[i]);
	for (size_t i = 0; i < count; i++)
	{
		bool starts_line = i == 0 || used + widest >= (screen.ws_col > 0 ? screen.ws_col : 80U);

		text.size = 0;

		size_t width = display_append(&text, span_of_string(completion->words[i]), SIZE_MAX);

		printf("%s%s%*s", starts_line ? "\n" : "", arena_string(memory, bytes_span(&text)),
			   (int) (widest + 2 > width ? widest + 2 - width : 1), "");
		used = (starts_line ? 0 : used) + widest + 2;
	}
	if (count < completion->count)
		printf("\nand %zu more", completion->count - count);
	putchar('\n');
	bytes_free(&text);
}

static unsigned char
apply_completion(EditLine *line, const Completion *completion, const char *cursor, Arena *memory)
{
	if (completion->count == 0)
		return CC_ERROR;
	if (completion->count > 1 && completion->common_size <= completion->typed_size)
	{
		list_words(completion, memory);
		return CC_REDISPLAY;
	}

	const char *word = arena_string(memory, span_of(completion->words[0], completion->common_size));
	int typed_count = 0;

	for (const char *at = cursor - completion->typed_size; at < cursor; at++)
		typed_count += (*at & 0xc0) != 0x80;
	el_deletestr(line, typed_count);
	el_insertstr(line, word);
	return CC_REFRESH;
}

static unsigned char
complete_word(EditLine *line, int key)
{
	Editor *editor = editor_of(line);
	const LineInfo *info = el_line(line);
	const char *start = info->buffer + strspn(info->buffer, " \t");
	ServerCatalog server = {.connection = editor->connection, .survives_failure = true};
	KqlCatalog catalog = server_catalog(&server);
	Arena memory;

	/* A tab that indents, or that is in pasted text, asks for nothing. */
	if (editor->next_key < editor->key_count && editor->keys[editor->next_key] != '\t' &&
		(start >= info->cursor || info->cursor[-1] == ' '))
		return el_insertstr(line, " ") == 0 ? CC_REFRESH : CC_ERROR;

	const ByteBuffer *lead = editor->lead->size == 0 && *start == '|' ? editor->last : editor->lead;

	arena_init(&memory, &malloc_allocator);

	const char *text =
		arena_format(&memory, "%s%s%.*s", arena_string(&memory, bytes_span(lead)),
					 lead->size > 0 ? "\n" : "", (int) (info->cursor - info->buffer), info->buffer);
	Completion completion = complete_query(span_of_string(text), &catalog, &memory);
	unsigned char outcome = apply_completion(line, &completion, info->cursor, &memory);

	arena_free(&memory);
	return outcome;
}

/* Setting up */

static char *
history_path(void)
{
	const char *given = getenv("KQL_HISTORY");
	const char *home = getenv("HOME");
	char *path;

	if (given != NULL)
		return *given != '\0' ? strdup(given) : NULL;
	return home != NULL && asprintf(&path, "%s/.kql_history", home) > 0 ? path : NULL;
}

static void
bind_keys(EditLine *line)
{
	static const char *const bindings[][2] = {{"^I", "kql-complete"},
											  {"^R", "em-inc-search-prev"},
											  {"^W", "ed-delete-prev-word"},
											  {"^U", "vi-kill-line-prev"},
											  {"\\e[3~", "ed-delete-next-char"},
											  {"\\e[1~", "ed-move-to-beg"},
											  {"\\e[4~", "ed-move-to-end"},
											  {"\\e[1;5C", "em-next-word"},
											  {"\\e[1;5D", "ed-prev-word"}};

	el_set(line, EL_EDITOR, "emacs");
	el_wset(line, EL_ADDFN, L"kql-complete", L"Complete a word", complete_word);
	for (size_t i = 0; i < sizeof(bindings) / sizeof(bindings[0]); i++)
		el_set(line, EL_BIND, bindings[i][0], bindings[i][1], NULL);
	el_source(line, NULL);
}

void
editor_open(Editor *editor, PGconn *connection, const ByteBuffer *lead, const ByteBuffer *last)
{
	HistEvent event;

	/* Our text is UTF-8 whatever the locale. */
	setlocale(LC_CTYPE, "C.UTF-8");
	*editor = (Editor){el_init("kql", stdin, stdout, stderr),
					   history_init(),
					   history_path(),
					   connection,
					   "",
					   lead,
					   last};
	history(editor->history, &event, H_SETSIZE, HISTORY_SIZE);
	history(editor->history, &event, H_SETUNIQUE, 1);
	if (editor->history_path != NULL)
		history(editor->history, &event, H_LOAD, editor->history_path);
	el_set(editor->line, EL_CLIENTDATA, editor);
	el_set(editor->line, EL_PROMPT, get_prompt);
	el_set(editor->line, EL_HIST, history, editor->history);
	el_wset(editor->line, EL_GETCFN, get_key);
	el_set(editor->line, EL_SIGNAL, 1);
	bind_keys(editor->line);
}

void
editor_close(Editor *editor)
{
	el_end(editor->line);
	history_end(editor->history);
	free(editor->history_path);
}

EditorResult
editor_read(Editor *editor, const char *prompt, ByteSpan *line)
{
	int count;

	editor->prompt = prompt;

	const char *text = el_gets(editor->line, &count);

	if (connection_was_interrupted())
	{
		editor->next_key = editor->key_count;
		return EDITOR_INTERRUPTED;
	}
	if (text == NULL || count <= 0)
		return EDITOR_END;
	*line = span_of(text, strlen(text) - (text[strlen(text) - 1] == '\n'));
	return EDITOR_LINE;
}

void
editor_remember(Editor *editor, ByteSpan query)
{
	char *entry = strndup((const char *) query.data, query.size);
	HistEvent event;

	/* One line is easier to edit, but a line end may close a comment or be part of a string. */
	if (strstr(entry, "//") == NULL && strstr(entry, "```") == NULL && strstr(entry, "~~~") == NULL)
		for (char *end = entry; (end = strchr(end, '\n')) != NULL;)
			*end = ' ';
	history(editor->history, &event, H_ENTER, entry);

	/* Added to what is in the file by now, since other shells write there too. */
	if (editor->history_path != NULL)
	{
		History *stored = history_init();

		kql_mask_secrets(entry);
		history(stored, &event, H_SETSIZE, HISTORY_SIZE);
		history(stored, &event, H_SETUNIQUE, 1);
		history(stored, &event, H_LOAD, editor->history_path);
		history(stored, &event, H_ENTER, entry);
		history(stored, &event, H_SAVE, editor->history_path);
		history_end(stored);
	}
	free(entry);
}
