#include "core/text/regex_literals.h"

#include "core/text/symbol.h"

/* Escapes that stand for a class or a boundary in both dialects, or are an error in one. */
#define PORTABLE_ESCAPES "dDwWsSntr"
#define SHORT_ESCAPES PORTABLE_ESCAPES "bBmMyYAZz<>"

typedef struct Reader
{
	ByteSpan pattern;
	size_t at;
	size_t first_item;
	int depth; /* of parentheses, inside which nothing is certain */
	bool is_at_start;

	uint8_t *run; /* the literal being read */
	size_t run_size;
	uint32_t branch_start; /* the first literal of the current alternative */
	bool has_bare_branch;  /* one without a literal */
	RegexLiterals found;
} Reader;

static bool
skip_word(Reader *reader, const char *word)
{
	size_t size = strlen(word);

	if (reader->pattern.size - reader->at < size ||
		memcmp(reader->pattern.data + reader->at, word, size) != 0)
		return false;
	reader->at += size;
	return true;
}

static void
end_run(Reader *reader)
{
	if (reader->run_size > 0)
	{
		reader->found.first_is_prefix |= reader->is_at_start;
		reader->found.literals[reader->found.count++] = span_of(reader->run, reader->run_size);
	}
	reader->run += reader->run_size;
	reader->run_size = 0;
	reader->is_at_start = false;
}

/* A quantifier makes the last character, of however many bytes, uncertain. */
static void
end_run_before_last(Reader *reader)
{
	while (reader->run_size > 0 && (reader->run[--reader->run_size] & 0xc0) == 0x80)
		;
	end_run(reader);
}

static void
note_escape(Reader *reader, uint8_t byte)
{
	if (ascii_is_term_byte(byte) || byte == '<' || byte == '>')
		reader->found.is_portable &= strchr(PORTABLE_ESCAPES, byte) != NULL;
}

/* Of an alternative, only the longest literal is kept. */
static void
end_branch(Reader *reader)
{
	RegexLiterals *found = &reader->found;

	end_run(reader);
	found->is_choice = true;
	reader->has_bare_branch |= found->count == reader->branch_start;
	for (; found->count > reader->branch_start + 1; found->count--)
		if (found->literals[found->count - 1].size > found->literals[reader->branch_start].size)
			found->literals[reader->branch_start] = found->literals[found->count - 1];
	reader->branch_start = found->count;
}

/* Moves past the next `last`; false if one of `refused` comes first. */
static bool
skip_through(Reader *reader, uint8_t last, const char *refused)
{
	while (reader->at < reader->pattern.size)
	{
		uint8_t byte = reader->pattern.data[reader->at++];

		if (byte == last)
			return true;
		if (strchr(refused, byte) != NULL)
			return false;
		if (byte == '\\' && reader->at < reader->pattern.size)
			note_escape(reader, reader->pattern.data[reader->at++]);
		else if (reader->at < reader->pattern.size && reader->pattern.data[reader->at] == byte &&
				 strchr("&-~", byte) != NULL)
			reader->found.is_portable = false;
	}
	return false;
}

static void
add_plain(Reader *reader, uint8_t byte)
{
	if (reader->depth == 0)
		reader->run[reader->run_size++] = byte;
}

static bool
read_escape(Reader *reader)
{
	if (reader->at == reader->pattern.size)
		return false;

	uint8_t byte = reader->pattern.data[reader->at++];

	note_escape(reader, byte);
	if (strchr(SHORT_ESCAPES, byte) != NULL)
		end_run(reader);
	else if (byte_is_in_word(byte))
		return false;
	else
		add_plain(reader, byte);
	return true;
}

/* False for what we do not understand. */
static bool
read_item(Reader *reader)
{
	uint8_t byte = reader->pattern.data[reader->at++];

	switch (byte)
	{
		case '\\':
			return read_escape(reader);
		case '*':
		case '+':
		case '?':
		case '{':
			end_run_before_last(reader);
			reader->found.is_portable &=
				byte != '{' || (reader->at < reader->pattern.size &&
								(uint8_t) (reader->pattern.data[reader->at] - '0') < 10);
			return reader->at > reader->first_item + 1 &&
				   (byte != '{' || skip_through(reader, '}', "\\[()|"));
		case '[':
			end_run(reader);
			skip_word(reader, "^");
			return !skip_word(reader, "]") && skip_through(reader, ']', "[");
		case '(':
			end_run(reader);
			reader->depth++;
			return skip_word(reader, "?:") || !(skip_word(reader, "?") || skip_word(reader, "*"));
		case ')':
			return reader->depth-- > 0;
		case '|':
			if (reader->depth == 0)
				end_branch(reader);
			return true;
		case '.':
		case '^':
		case '$':
			end_run(reader);
			return true;
		default:
			add_plain(reader, byte);
			return true;
	}
}

/* As in (one|two). */
static void
drop_outer_parentheses(Reader *reader)
{
	ByteSpan rest = span_of(reader->pattern.data + reader->at, reader->pattern.size - reader->at);

	if (rest.size < 3 || rest.data[0] != '(' || rest.data[rest.size - 1] != ')' ||
		memchr(rest.data + 1, '(', rest.size - 1) != NULL)
		return;
	reader->at++;
	reader->pattern.size--;
	skip_word(reader, "?:");
}

RegexLiterals
regex_literals(ByteSpan pattern, Arena *arena)
{
	Reader reader = {
		.pattern = pattern,
		.run = arena_alloc(arena, pattern.size),
		.found = {ARENA_ARRAY(arena, ByteSpan, pattern.size), .is_all_plain = true,
				  .is_portable = span_is_ascii(pattern)},
	};
	RegexLiterals *found = &reader.found;
	bool is_anchored;

	found->ignore_case = skip_word(&reader, "(?i)");
	drop_outer_parentheses(&reader);
	reader.is_at_start = is_anchored = skip_word(&reader, "^");
	reader.first_item = reader.at;
	while (reader.at < reader.pattern.size)
	{
		size_t run_size = reader.run_size;
		bool is_bar = reader.pattern.data[reader.at] == '|';

		if (!read_item(&reader))
			return (RegexLiterals){0};
		found->is_all_plain &= reader.run_size > run_size || is_bar;
	}
	if (reader.depth > 0)
		return (RegexLiterals){0};
	if (!found->is_choice)
	{
		end_run(&reader);
		return *found;
	}
	end_branch(&reader);
	found->first_is_prefix = false;
	found->is_all_plain &= !is_anchored;
	return reader.has_bare_branch ? (RegexLiterals){.is_portable = found->is_portable} : *found;
}
