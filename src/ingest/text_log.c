#include "ingest/text_log.h"

#include "core/text/scanner.h"
#include "ingest/text_fields.h"

#define ESCAPE 0x1b
#define SAMPLE_LINES 200
#define MAX_TIME_WORD 16
#define MAX_PLACE_IN_WORD 40

/* A thread's name with spaces in it moves the time to the right. */
#define TIME_WORD_SLACK 3

ByteSpan
text_take_line(ByteSpan *text, uint8_t terminator)
{
	const uint8_t *end = memchr(text->data, terminator, text->size);
	ByteSpan line = span_of(text->data, end != NULL ? (size_t) (end - text->data) : text->size);
	size_t taken = line.size + (end != NULL);

	*text = span_of(text->data + taken, text->size - taken);
	line.size -= line.size > 0 && line.data[line.size - 1] == '\r';
	return line;
}

static bool
is_colour_parameter(uint8_t byte)
{
	return ascii_is_digit(byte) || byte == ';' || byte == ':';
}

size_t
text_without_colours(ByteSpan text, uint8_t *out, uint64_t *codes)
{
	size_t size = 0;

	for (Scanner rest = scanner_of(text); !scan_done(&rest);)
	{
		Scanner code = rest;

		if (scan_byte(&code, ESCAPE) && scan_byte(&code, '['))
		{
			scan_while(&code, is_colour_parameter);
			if (scan_byte(&code, 'm') || scan_byte(&code, 'K'))
			{
				rest = code;
				++*codes;
				continue;
			}
		}
		out[size++] = *rest.at++;
	}
	return size;
}

static ByteSpan
plain_head(ByteSpan line, uint8_t buffer[TEXT_LOG_HEAD_SIZE])
{
	uint64_t codes = 0;

	while (line.size > 0 && line.data[0] == 0)
		line = span_of(line.data + 1, line.size - 1);
	line.size = line.size < TEXT_LOG_HEAD_SIZE ? line.size : TEXT_LOG_HEAD_SIZE;
	if (line.size == 0 || memchr(line.data, ESCAPE, line.size) == NULL)
		return line;
	return span_of(buffer, text_without_colours(line, buffer, &codes));
}

static bool
is_blank(uint8_t byte)
{
	return byte == ' ' || byte == '\t';
}

static bool
is_one_of(uint8_t byte, const char *bytes)
{
	return byte != 0 && strchr(bytes, byte) != NULL;
}

static bool
opens_a_time(ByteSpan before)
{
	uint8_t byte = before.data[before.size - 1];

	if (byte == ':')
		return before.size > 1 && before.data[before.size - 2] == ':';
	return byte == '[' || byte == '(' || byte == '<' || byte == '>' || byte == '=' || byte == '"' ||
		   byte == '|' || byte == '#';
}

/* Looks in the word at `start`: at its beginning, and after brackets and the like. */
static ByteSpan
find_in_word(ByteSpan line, size_t start, int format, const TimeRules *rules, LogTime *time)
{
	for (size_t at = start;
		 at < line.size && at < start + MAX_PLACE_IN_WORD && !is_blank(line.data[at]); at++)
	{
		if (format == TIME_FORMAT_GLOG ? at != 1 || !is_one_of(line.data[0], "IWEF")
									   : at > start && !opens_a_time(span_part(line, start, at)))
			continue;

		size_t size = log_time_scan(span_of(line.data + at, line.size - at), format, rules, time);

		if (size > 0)
			return span_of(line.data + at, size);
	}
	return span_of(NULL, 0);
}

static size_t
next_word(ByteSpan line, size_t at)
{
	while (at < line.size && !is_blank(line.data[at]))
		at++;
	while (at < line.size && is_blank(line.data[at]))
		at++;
	return at;
}

ByteSpan
text_log_find_time(ByteSpan line, TextStyle style, const TimeRules *rules, LogTime *time)
{
	ByteSpan found = span_of(NULL, 0);
	int last_word = style.time_word > 0 ? style.time_word + TIME_WORD_SLACK : 0;
	size_t at = 0;

	/* A level that is padded on the left indents a line, though less than a stack trace. */
	if (!style.has_times || line.size == 0 || line.data[0] == '\t' ||
		(line.data[0] == ' ' &&
		 (style.time_word == 0 || span_has_prefix(line, span_of_string("   ")))))
		return found;
	line.size = line.size < TEXT_LOG_HEAD_SIZE ? line.size : TEXT_LOG_HEAD_SIZE;
	for (int word = 0; found.size == 0 && word <= last_word && at < line.size; word++)
	{
		if (word >= style.time_word - TIME_WORD_SLACK &&
			(style.time_format != TIME_FORMAT_UNIX || word >= style.time_word))
			found = find_in_word(line, at, style.time_format, rules, time);
		if (found.size == 0)
			at = next_word(line, at);
	}

	/* Two programs may share a file. */
	for (int format = 0; found.size == 0 && format <= TIME_FORMAT_LAST_CERTAIN; format++)
	{
		size_t start = line.data[0] == '[';
		ByteSpan rest = span_of(line.data + start, line.size - start);

		found = span_of(rest.data, log_time_scan(rest, format, rules, time));
	}
	return found;
}

bool
text_log_has_time(ByteSpan line, TextStyle style, const TimeRules *rules)
{
	uint8_t buffer[TEXT_LOG_HEAD_SIZE];
	LogTime time;

	return text_log_find_time(plain_head(line, buffer), style, rules, &time).size > 0;
}

typedef uint32_t Votes[MAX_TIME_WORD][TIME_FORMAT_COUNT];

static void
vote_for_first_time(ByteSpan line, const TimeRules *rules, Votes votes)
{
	int format_count = rules->format[0] != '\0' ? 1 : TIME_FORMAT_COUNT;
	size_t at = 0;
	LogTime time;

	for (int word = 0; word < MAX_TIME_WORD && at < line.size; word++, at = next_word(line, at))
		for (int format = 0; format < format_count; format++)
			if (find_in_word(line, at, format, rules, &time).size > 0)
			{
				votes[word][format]++;
				return;
			}
}

/*
 * Further right, and as a bare number, a time may just be part of some messages. The share of lines
 * with it must exceed the result, so 100 means never.
 */
static uint32_t
percent_to_exceed(int word, int format)
{
	if (word >= MAX_TIME_WORD / 2)
		return format <= TIME_FORMAT_LAST_CERTAIN ? 90 : 100;
	return format == TIME_FORMAT_UNIX || word >= 3 ? 50 : word == 0 ? 2 : 10;
}

static TextStyle
detect_times(ByteSpan sample, uint8_t terminator, const TimeRules *rules)
{
	uint8_t buffer[TEXT_LOG_HEAD_SIZE];
	Votes votes = {{0}};
	TextStyle style = {0};
	uint32_t lines = 0;
	uint32_t most = 0;

	while (sample.size > 0 && lines < SAMPLE_LINES)
	{
		ByteSpan line = plain_head(text_take_line(&sample, terminator), buffer);

		if (line.size == 0 || line.data[0] == '\t' || span_has_prefix(line, span_of_string("   ")))
			continue;
		vote_for_first_time(line, rules, votes);
		lines++;
	}
	for (int word = 0; word < MAX_TIME_WORD; word++)
		for (int format = 0; format < TIME_FORMAT_COUNT; format++)
		{
			uint32_t weight = votes[word][format] * (word == 0 ? 4 : 1);

			if (weight > most &&
				votes[word][format] * 100 > lines * percent_to_exceed(word, format))
			{
				most = weight;
				style = (TextStyle){.has_times = true, .time_format = format, .time_word = word};
			}
		}
	return style;
}

/* The next line of the sample that has a time. */
static bool
take_timed_line(ByteSpan *sample, uint8_t terminator, TextStyle style, const TimeRules *rules,
				uint8_t buffer[TEXT_LOG_HEAD_SIZE], TimedLine *timed)
{
	LogTime time;

	while (sample->size > 0)
	{
		ByteSpan line = text_take_line(sample, terminator);

		timed->line = memchr(line.data, ESCAPE, line.size) ? plain_head(line, buffer) : line;
		timed->time = text_log_find_time(timed->line, style, rules, &time);
		if (timed->time.size > 0)
			return true;
	}
	return false;
}

TextStyle
text_log_detect(ByteSpan sample, uint8_t terminator, const TimeRules *rules)
{
	TextStyle style = detect_times(sample, terminator, rules);
	uint8_t buffer[TEXT_LOG_HEAD_SIZE];
	uint32_t fits[TEXT_KIND_COUNT] = {0};
	uint32_t lines = 0;

	for (TimedLine timed;
		 lines < SAMPLE_LINES && take_timed_line(&sample, terminator, style, rules, buffer, &timed);
		 lines++)
		for (TextKind kind = TEXT_SYSLOG; kind < TEXT_KIND_COUNT; kind++)
			fits[kind] += text_fields_split(kind, style, timed, NULL);
	for (TextKind kind = TEXT_SYSLOG; kind < TEXT_KIND_COUNT; kind++)
		if (fits[kind] * 3 > lines * 2)
			style.kind = kind;
	return style;
}

bool
text_log_has_free_times(ByteSpan sample, uint8_t terminator, TextStyle style,
						const TimeRules *rules)
{
	uint8_t buffer[TEXT_LOG_HEAD_SIZE];
	int balance = 0;
	TimedLine timed;

	for (int i = 0;
		 i < SAMPLE_LINES && take_timed_line(&sample, terminator, style, rules, buffer, &timed);
		 i++)
	{
		ByteSpan before = span_of(timed.line.data, timed.time.data - timed.line.data);
		size_t end = before.size + timed.time.size;
		bool is_free = end < timed.line.size && is_one_of(timed.line.data[end], " ]:>)");

		for (size_t at = 0; at < before.size; at++)
			is_free &= !is_one_of(before.data[at], ",;\t|");
		balance += is_free ? 1 : -1;
	}
	return balance > 0;
}
