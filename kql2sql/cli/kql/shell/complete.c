#include "cli/kql/shell/complete.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "cli/kql/script.h"
#include "compiler/tooling.h"
#include "core/base/arena_string.h"
#include "core/text/scanner.h"

typedef struct Choices
{
	ByteSpan typed;
	Arena *memory;
	ByteBuffer words;
} Choices;

static const char *const heads[] = {"let", "print", "range", "datatable", "search", "union", NULL};
static const char *const commands[] = {".show", ".create", ".alter", ".delete",
									   ".drop", ".clear",  NULL};
static const char *const command_words[] = {"table",     "tables",   "schema",
											"cslschema", "ifexists", NULL};
static const char *const charts[] = {"timechart",   "linechart", "barchart",
									 "columnchart", "piechart",  NULL};
static const char *const keywords[] = {"and",     "or",      "by",      "on", "with",
									   "asc",     "desc",    "between", "in", "has_any",
									   "has_all", "matches", "regex",   NULL};

/* These are in the tables of functions, but stand between their operands. */
static const char *const infixes[] = {"has",       "contains",  "startswith", "endswith",
									  "hasprefix", "hassuffix", NULL};

static bool
is_word_byte(uint8_t byte)
{
	return isalnum(byte) || byte == '_' || byte >= 0x80;
}

static bool
is_listed(ByteSpan word, const char *const *list)
{
	for (; *list != NULL; list++)
		if (span_equals(word, span_of_string(*list)))
			return true;
	return false;
}

/* Takes the word off the end of the text. */
static ByteSpan
take_word(ByteSpan *text, const char *other_bytes)
{
	size_t end = text->size;

	while (text->size > 0 && (is_word_byte(text->data[text->size - 1]) ||
							  strchr(other_bytes, text->data[text->size - 1]) != NULL))
		text->size--;
	return span_of(text->data + text->size, end - text->size);
}

static bool
ends_in(ByteSpan text, char byte)
{
	return text.size > 0 && text.data[text.size - 1] == (uint8_t) byte;
}

static bool
starts_as_typed(const Choices *choices, const char *name)
{
	return strncasecmp(name, (const char *) choices->typed.data, choices->typed.size) == 0;
}

static void
add_word(Choices *choices, const char *word)
{
	bytes_append(&choices->words, &word, sizeof(word));
}

static void
offer_words(Choices *choices, const char *const *words)
{
	for (; *words != NULL; words++)
		if (starts_as_typed(choices, *words))
			add_word(choices, *words);
}

static void
offer_names(Choices *choices, const char *const *names)
{
	for (; *names != NULL; names++)
		if (starts_as_typed(choices, *names))
			add_word(choices, kql_spell_name(*names, choices->memory));
}

static void
offer_functions(Choices *choices)
{
	for (const char *const *name = kql_function_names(choices->memory); *name != NULL; name++)
	{
		size_t size = strlen(*name);
		bool is_sensitive = size > 3 && strcmp(*name + size - 3, "_cs") == 0;
		bool is_infix = is_listed(span_of(*name, size - (is_sensitive ? 3 : 0)), infixes);

		if (starts_as_typed(choices, *name))
			add_word(choices, is_infix ? *name : arena_format(choices->memory, "%s(", *name));
	}
}

static void
offer_in_expression(Choices *choices, ByteSpan before, const KqlCatalog *catalog)
{
	const char *const *columns = kql_columns_in_scope(before, catalog, choices->memory);
	ByteSpan rest = span_trimmed(before);
	bool is_in_bracket = ends_in(rest, '(');

	rest.size -= is_in_bracket;
	rest = span_trimmed(rest);

	ByteSpan previous = take_word(&rest, "");
	bool wants_table =
		is_listed(previous, (const char *[]){"join", "lookup", "union", NULL}) ||
		(ends_in(rest, '=') && is_listed(previous, (const char *[]){"inner", "leftouter", NULL}));

	if (wants_table || columns[0] == NULL)
		offer_names(choices, catalog->list_tables(catalog->context, choices->memory));
	if (wants_table)
		return;

	/* Columns are what is wanted most, so they do not have to compete with the rest. */
	offer_names(choices, columns);
	if (choices->words.size > 0 && (choices->typed.size == 0 || isupper(choices->typed.data[0])))
		return;
	offer_functions(choices);
	offer_words(choices, keywords);
}

static void
offer(Choices *choices, ByteSpan text, const KqlCatalog *catalog)
{
	ByteSpan before = text;

	choices->typed = take_word(&before, "-.");

	ByteSpan rest = span_trimmed(before);
	bool is_operator = ends_in(rest, '|');
	bool is_head = rest.size == 0 || ends_in(rest, ';');
	ByteSpan previous = take_word(&rest, "");

	if (is_operator)
		offer_words(choices, kql_operator_names(choices->memory));
	else if (is_head && span_has_prefix(choices->typed, span_of_string(".")))
		offer_words(choices, commands);
	else if (is_head || (text.data[0] == '.' && span_equals(previous, span_of_string("table"))))
	{
		offer_names(choices, catalog->list_tables(catalog->context, choices->memory));
		if (is_head && choices->typed.size > 0)
			offer_words(choices, heads);
	}
	else if (text.data[0] == '.')
		offer_words(choices, command_words);
	else if (span_equals(previous, span_of_string("render")))
		offer_words(choices, charts);
	else
	{
		before = text;
		choices->typed = take_word(&before, "");
		offer_in_expression(choices, before, catalog);
	}
}

static int
compare_words(const void *a, const void *b)
{
	return strcmp(*(const char *const *) a, *(const char *const *) b);
}

Completion
complete_query(ByteSpan text, const KqlCatalog *catalog, Arena *memory)
{
	Choices choices = {.memory = memory};

	bytes_init(&choices.words, &malloc_allocator);
	if (!script_ends_in_text(text))
		offer(&choices, text, catalog);

	size_t count = choices.words.size / sizeof(char *);
	Completion completion = {choices.typed.size,
							 arena_copy(memory, choices.words.data, choices.words.size)};
	const char **words = completion.words;

	bytes_free(&choices.words);
	qsort(words, count, sizeof(char *), compare_words);
	completion.common_size = count > 0 ? strlen(words[0]) : 0;
	for (size_t i = 0; i < count; i++)
	{
		if (i == 0 || strcmp(words[i], words[completion.count - 1]) != 0)
			words[completion.count++] = words[i];
		while (strncasecmp(words[0], words[i], completion.common_size) != 0 ||
			   (words[0][completion.common_size] & 0xc0) == 0x80)
			completion.common_size--;
	}
	return completion;
}
