#include "postgres.h"

#include "catalog/pg_class.h"
#include "catalog/pg_type.h"
#include "commands/comment.h"
#include "mb/pg_wchar.h"

#include "am/load/columns.h"
#include "core/base/hash.h"
#include "runtime/recognize.h"

#define MAX_KEYS 8192
#define MAX_KEY_SIZE 1000
#define KEY_SLOTS (4 * MAX_KEYS)
#define EXPECTED_KEYS 512

static const struct
{
	Oid type;
	const char *name;
} inferred_types[] = {
	[INFERRED_BOOL] = {BOOLOID, "boolean"},
	[INFERRED_TIMESTAMP] = {TIMESTAMPTZOID, "timestamptz"},
	[INFERRED_DATETIME] = {InvalidOid, "kql.datetime"},
	[INFERRED_LONG] = {INT8OID, "bigint"},
	[INFERRED_REAL] = {FLOAT8OID, "double precision"},
	[INFERRED_DECIMAL] = {NUMERICOID, "numeric"},
	[INFERRED_DOCUMENT] = {InvalidOid, "jsonb"},
	[INFERRED_TEXT] = {TEXTOID, "text"},
	[INFERRED_DYNAMIC] = {JSONBOID, "jsonb"},
};

struct KeyMap
{
	const ColumnSet *columns;
	MemoryContext context;
	bool ignores_case;
	bool has_one_place; /* a text log meets a declared table of one text column */
	const char *time_key;
	uint64 record;
	List *keys;
	Key **first_keys;             /* by column */
	Key *expected[EXPECTED_KEYS]; /* by position: records tend to repeat their keys */
	Key *slots[KEY_SLOTS];
};

const char *
inferred_type_name(InferredType type)
{
	return inferred_types[type].name;
}

static const char *
as_utf8(const char *text)
{
	return pg_server_to_any(text, (int) strlen(text), PG_UTF8);
}

static void
find_inferred_type(LoadColumn *column)
{
	Oid type = column->attribute->atttypid;

	for (InferredType i = 0; i < lengthof(inferred_types); i++)
		if (i == INFERRED_DATETIME ? type_is_kql_datetime(type) : inferred_types[i].type == type)
		{
			column->is_inferred = column->attribute->atttypmod < 0;
			column->type = i;
			column->widenings = type_widenings(i);
		}
}

ColumnSet
columns_describe(TupleDesc descriptor)
{
	ColumnSet set = {.columns = palloc0(descriptor->natts * sizeof(LoadColumn))};

	for (int i = 0; i < descriptor->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(descriptor, i);
		Oid type = attribute->atttypid;

		if (attribute->attisdropped || attribute->attgenerated)
			continue;

		LoadColumn *column = &set.columns[set.count++];
		const char *comment =
			GetComment(attribute->attrelid, RelationRelationId, attribute->attnum);

		column->attribute = attribute;
		column->name = as_utf8(NameStr(attribute->attname));
		if (comment != NULL &&
			strncmp(comment, KEY_COMMENT_PREFIX, strlen(KEY_COMMENT_PREFIX)) == 0)
		{
			column->key = as_utf8(comment + strlen(KEY_COMMENT_PREFIX));
			find_inferred_type(column);
		}
		if (comment != NULL && strcmp(comment, OVERFLOW_COMMENT) == 0 && type == JSONBOID)
			set.overflow = column;
		if (set.time == NULL &&
			(type == TIMESTAMPTZOID || type == TIMESTAMPOID || type_is_kql_datetime(type)))
			set.time = column;
	}

	/* Queries depend on the table's time, so one odd value must not turn it into text. */
	if (set.time != NULL && set.time->key != NULL &&
		time_hint_of_key(span_of_string(set.time->key)) == TIME_HINT_USUAL)
		set.time->widenings &= TIME_TYPES;
	set.is_made_by_load = set.count == 0 || set.columns[0].key != NULL || set.overflow != NULL;
	return set;
}

KeyMap *
key_map_create(const ColumnSet *columns)
{
	KeyMap *map = palloc0(sizeof(*map));

	map->columns = columns;
	map->context = CurrentMemoryContext;
	map->first_keys = palloc0(columns->count * sizeof(Key *));
	return map;
}

static bool
is_named(const char *name, ByteSpan key, bool ignores_case)
{
	return name != NULL && strlen(name) == key.size &&
		   (ignores_case ? pg_strncasecmp(name, (const char *) key.data, key.size)
						 : memcmp(name, key.data, key.size)) == 0;
}

static LoadColumn *
find_column(const KeyMap *map, ByteSpan key)
{
	const ColumnSet *set = map->columns;

	for (int ignores_case = 0; ignores_case <= 1; ignores_case++)
		for (LoadColumn *column = set->columns; column < set->columns + set->count; column++)
			if (column != set->overflow &&
				(!ignores_case || map->ignores_case || column->key == NULL) &&
				is_named(column->key != NULL ? column->key : column->name, key, ignores_case))
				return column;
	return map->has_one_place && is_named("Message", key, false) ? set->columns : NULL;
}

static void
resolve(KeyMap *map, Key *key)
{
	key->column = find_column(map, key->text);
	key->original = key;
	key->time_hint =
		is_named(map->time_key, key->text, true) ? TIME_HINT_GIVEN : time_hint_of_key(key->text);
	if (key->column == NULL)
		return;

	Key **first = &map->first_keys[key->column - map->columns->columns];

	*first = *first != NULL ? *first : key;
	key->original = *first;
}

void
key_map_begin_file(KeyMap *map, const FileLayout *layout)
{
	const ColumnSet *set = map->columns;
	bool ignores_case = layout->kind == RECORDS_CSV;
	bool has_one_place = layout->kind == RECORDS_TEXT && !set->is_made_by_load && set->count == 1 &&
						 set->columns[0].attribute->atttypid == TEXTOID;
	ListCell *cell;

	map->time_key = layout->time_key[0] != '\0' ? layout->time_key : NULL;
	if (map->ignores_case == ignores_case && map->has_one_place == has_one_place)
		return;
	map->has_one_place = has_one_place;
	map->ignores_case = ignores_case;
	memset(map->first_keys, 0, map->columns->count * sizeof(Key *));
	foreach (cell, map->keys)
		resolve(map, lfirst(cell));
}

static Key *
look_up(KeyMap *map, ByteSpan text)
{
	size_t slot = hash_span(text) % KEY_SLOTS;

	for (; map->slots[slot] != NULL; slot = (slot + 1) % KEY_SLOTS)
		if (span_equals(map->slots[slot]->text, text))
			return map->slots[slot];
	if (text.size > MAX_KEY_SIZE || list_length(map->keys) >= KEY_SLOTS / 2 ||
		(list_length(map->keys) >= MAX_KEYS && find_column(map, text) == NULL))
		return NULL;

	MemoryContext caller = MemoryContextSwitchTo(map->context);
	Key *key = map->slots[slot] = palloc0(sizeof(*key));

	key->text = span_of(pnstrdup((const char *) text.data, text.size), text.size);
	key->fits = ALL_TYPES;
	resolve(map, key);
	map->keys = lappend(map->keys, key);
	MemoryContextSwitchTo(caller);
	return key;
}

static Key *
find_numbered(KeyMap *map, Key *repeated, ByteSpan text)
{
	char numbered[MAX_KEY_SIZE + 16];
	Key *key;

	do
	{
		int size = snprintf(numbered, sizeof(numbered), "%.*s_%u", (int) text.size, text.data,
							++repeated->repeats + 1);

		key = look_up(map, span_of(numbered, size));
	} while (key != NULL && key->original->last_record == map->record);
	return key;
}

Key *
key_map_find(KeyMap *map, NamedValue *value, size_t position)
{
	Key **expected = &map->expected[position % EXPECTED_KEYS];

	map->record += position == 0;
	if (*expected == NULL || !span_equals((*expected)->text, value->key))
		*expected = look_up(map, value->key);

	Key *key = *expected;

	if (key != NULL && key->original->last_record == map->record)
	{
		key = find_numbered(map, key->original, value->key);
		value->key = key != NULL ? key->text : value->key;
	}
	if (key != NULL)
	{
		key->original->last_record = map->record;
		key->original->repeats = 0;
	}
	return key;
}

List *
key_map_keys(const KeyMap *map)
{
	return map->keys;
}
