#include "core/column/lexicon/lexicon_reader.h"

#define COPY_STEP 16
#define FILL_STEP 16
#define FIRST_ROOM_SIZE ((size_t) 32 << 10)

/* All tokens are fetched for a call that has a text for this many of their bytes. */
#define TOKEN_BYTES_PER_TEXT ((size_t) 16 << 10)

Lexicon *
lexicon_open(StripeInput *in, Descriptor *descriptor, uint32_t text_count)
{
	Lexicon *lexicon = ARENA_ZEROS(&in->arena, Lexicon, 1);

	lexicon->space.two_bytes = descriptor_number(descriptor, 256);
	lexicon->space.three_bytes = descriptor_number(descriptor, 256);
	lexicon->token_count = descriptor_number(descriptor, MAX_DISTINCT_TOKENS);
	part_open(&lexicon->stored_groups, in, descriptor);
	part_open(&lexicon->tokens, in, descriptor);
	text_list_open(&lexicon->texts, in, descriptor, text_count);

	uint32_t form = descriptor_number(descriptor, 2 * COARSE_GRAIN + 1);

	lexicon->grain = form / 2;
	lexicon->is_verbatim = form % 2;
	text_list_open(&lexicon->postings, in, descriptor, lexicon->token_count);
	descriptor_require(descriptor, lexicon->grain % COARSE_GRAIN == 0 &&
									   lexicon->space.two_bytes <= lexicon->space.three_bytes &&
									   lexicon->stored_groups.size / 3 <= UINT16_MAX);
	lexicon->texts.is_rolling = !lexicon->is_verbatim;
	lexicon->postings.is_rolling = true;
	return lexicon;
}

bool
lexicon_load_groups(Lexicon *lexicon, StripeInput *in)
{
	Part *part = &lexicon->stored_groups;

	if (lexicon->groups != NULL)
		return true;
	if (!part_need(part, in, 0, part->size))
		return false;

	Descriptor stored = descriptor_of(span_of(part->data, part->size));
	TokenGroup *groups = ARENA_ARRAY(&in->arena, TokenGroup, part->size / 3 + 1);
	uint32_t code = 0;
	uint32_t offset = 0;

	for (lexicon->group_count = 0; stored.at < stored.end; lexicon->group_count++)
	{
		TokenGroup *group = &groups[lexicon->group_count];

		*group = (TokenGroup){.first_code = code, .offset = offset};
		group->kind = descriptor_number(&stored, TOKEN_SEPARATORS);
		group->size = descriptor_number(&stored, MAX_TOKEN_SIZE);
		group->count = descriptor_number(&stored, lexicon->token_count - code);
		descriptor_require(&stored, group->size > 0);
		code += group->count;
		offset += group->count * group->size;
	}
	descriptor_require(&stored, code == lexicon->token_count && offset == lexicon->tokens.size);
	if (!descriptor_check(in, &stored, "the groups of a lexicon are invalid"))
		return false;
	lexicon->groups = groups;
	return true;
}

static bool
map_codes(Lexicon *lexicon, StripeInput *in)
{
	if (lexicon->group_of_code != NULL)
		return true;
	if (!lexicon_load_groups(lexicon, in))
		return false;
	lexicon->group_of_code = ARENA_ARRAY(&in->arena, uint16_t, lexicon->token_count + FILL_STEP);
	for (uint32_t group = 0; group < lexicon->group_count; group++)
	{
		uint16_t *codes = lexicon->group_of_code + lexicon->groups[group].first_code;
		uint32_t count = lexicon->groups[group].count;

		for (uint16_t *end = codes + count; codes < end; codes += FILL_STEP)
			for (int i = 0; i < FILL_STEP; i++)
				codes[i] = group;
	}
	return true;
}

/* The text being rebuilt, and the end of the memory that it is in. */
typedef struct Room
{
	uint8_t *start;
	uint8_t *next;
	uint8_t *end;
} Room;

static __attribute__((noinline)) Room
move_to_more_room(Room room, Arena *arena)
{
	size_t used = room.next - room.start;
	size_t size = FIRST_ROOM_SIZE + 2 * used;
	uint8_t *start = arena_alloc(arena, size + PACKED_SLACK);

	memcpy(start, room.start, used);
	return (Room){start, start + used, start + size};
}

static bool
rebuild_text(Lexicon *lexicon, StripeInput *in, ByteSpan codes, Arena *arena, Room *shared)
{
	const TokenGroup *groups = lexicon->groups;
	const uint16_t *group_of_code = lexicon->group_of_code;
	const uint8_t *tokens = lexicon->tokens.data;
	bool has_tokens = lexicon->tokens.is_whole;
	uint32_t token_count = lexicon->token_count;
	CodeSpace space = lexicon->space;
	Room room = {shared->next, shared->next, shared->end};
	uint32_t after_word = 0;

	for (const uint8_t *at = codes.data; at < codes.data + codes.size;)
	{
		uint32_t code = next_code(space, &at);

		if (code >= token_count)
			return input_fail(in, "the code of a token is out of range");

		const TokenGroup *group = &groups[group_of_code[code]];
		size_t size = group->size;
		size_t offset = group->offset + (code - group->first_code) * size;
		uint32_t is_word = group->kind != TOKEN_SEPARATORS;

		if (!has_tokens && !part_peek(&lexicon->tokens, in, offset, offset + size))
			return false;
		if (size >= (size_t) (room.end - room.next))
		{
			if ((size_t) (room.next - room.start) > MAX_LEXICON_TEXT_SIZE)
				return input_fail(in, "a lexicon makes too long a text");
			room = move_to_more_room(room, arena);
		}
		*room.next = ' ';
		room.next += after_word & is_word;
		memcpy(room.next, tokens + offset, COPY_STEP);
		if (size > COPY_STEP)
			memcpy(room.next, tokens + offset, size);
		room.next += size;
		after_word = is_word;
	}
	*shared = room;
	return true;
}

static bool
rebuild_texts(Lexicon *lexicon, StripeInput *in, RowList indexes, Arena *arena, ByteSpan *texts)
{
	Part *tokens = &lexicon->tokens;
	uint8_t *empty = arena_alloc(arena, PACKED_SLACK);
	Room room = {empty, empty, empty};

	if (!map_codes(lexicon, in) ||
		!part_need(tokens, in, 0,
				   indexes.count * TOKEN_BYTES_PER_TEXT >= tokens->size ? tokens->size : 0))
		return false;
	for (uint32_t i = 0; i < indexes.count; i++)
	{
		ByteSpan codes;

		if (!text_list_get(&lexicon->texts, in, rowlist_at(indexes, i), &codes) ||
			!rebuild_text(lexicon, in, codes, arena, &room))
			return false;
		texts[i] = span_of(room.start, room.next - room.start);
	}
	return true;
}

bool
lexicon_read(Lexicon *lexicon, StripeInput *in, RowList indexes, Arena *arena, ByteSpan *texts)
{
	return lexicon->is_verbatim ? text_list_read(&lexicon->texts, in, indexes, texts)
								: rebuild_texts(lexicon, in, indexes, arena, texts);
}
