#include "postgres.h"

#include "catalog/heap.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/guc.h"

#include "am/am.h"
#include "am/load/converter.h"
#include "am/load/survey.h"
#include "pg/compat.h"
#include "pg/settings.h"

/* Every column costs time in every row, also where it is null. */
#define MAX_COLUMNS 200
#define OVERFLOW_NAME "Extra"

/* Where keys outnumber the columns, one that is rarer than this is taken for data. */
#define RARE_ONE_IN 100

#define SAMPLE_RECORDS 16384

struct Survey
{
	LoadTarget *target;
	TaskReader *reader;
	KeyMap *keys;
	uint64 records;
	bool may_sample;
	bool needs_overflow;
	bool has_time_key;
};

typedef struct TablePlan
{
	LoadTarget *target;
	const char *table;
	StringInfoData changes; /* the list in CREATE TABLE or ALTER TABLE */
	StringInfoData comments;
	List *names; /* that are taken */
	List *news;
	List *widenings;
	StringInfoData added;
} TablePlan;

typedef struct PlannedWidening
{
	Widening widening;
	InferredType from;
	InferredType to;
} PlannedWidening;

Survey *
survey_create(LoadTarget *target)
{
	Survey *survey = palloc0(sizeof(*survey));

	survey->target = target;
	survey->reader = task_reader_create();
	survey->keys = key_map_create(&target->columns);
	return survey;
}

static void
survey_value(const FileRecords *records, Key *key, const NamedValue *value)
{
	const LoadColumn *column = key->column;
	TypedValue typed = {.time = records->values.time};

	key->count++;
	key->is_wanted = true;
	if (value->notation == NOTATION_NULL || value->text.size == 0 ||
		(column != NULL && (!column->is_inferred || column->type >= INFERRED_DOCUMENT)))
		return;
	key->has_value = true;

	/* A value that nothing allowed can hold is a bad record, and says nothing about the others. */
	TypeSet allowed = column != NULL ? column->widenings : ALL_TYPES;

	if (key->time_hint == TIME_HINT_GIVEN && (allowed & TIME_TYPES))
		allowed &= TIME_TYPES;

	TypeSet fits =
		value_fits(value, key->fits & allowed, key->time_hint, &records->layout->times, &typed);

	key->fits = fits != 0 ? fits : key->fits & allowed;
}

static Bitmapset *
survey_record(Survey *survey, Bitmapset *filled)
{
	const FileRecords *records = survey->reader->records;
	const ColumnSet *columns = &survey->target->columns;

	survey->records++;
	for (size_t i = 0; i < named_values_count(&records->values); i++)
	{
		NamedValue *value = &named_values_list(&records->values)[i];
		Key *key = key_map_find(survey->keys, value, i);
		const LoadColumn *column = key != NULL ? key->column : NULL;

		if (column == NULL && value_is_dispensable(columns, value))
			continue;
		if (key == NULL)
			survey->needs_overflow = true;
		else
			survey_value(records, key->original, value);
		column = column != NULL ? column : columns->overflow;
		if (column != NULL)
			filled = bms_add_member(filled, (int) (column - columns->columns));
	}
	return filled;
}

void
survey_allow_sampling(Survey *survey)
{
	survey->may_sample = true;
}

/* A key that has only been null would become text for good, and so would miss its type. */
static bool
has_fair_sample(const Survey *survey)
{
	ListCell *cell;

	if (!survey->may_sample || survey->records % SAMPLE_RECORDS != 0)
		return false;
	foreach (cell, key_map_keys(survey->keys))
		if (!((const Key *) lfirst(cell))->has_value)
			return false;
	return true;
}

Bitmapset *
survey_task(Survey *survey, ByteSpan task)
{
	TaskReader *reader = survey->reader;
	Bitmapset *filled = NULL;

	for (task_reader_begin(reader, task); task_reader_next_part(reader);)
	{
		if (!reader->layout.has_named_fields)
			continue;
		survey->has_time_key = reader->layout.time_key[0] != '\0';
		key_map_begin_file(survey->keys, &reader->layout);
		while (records_next(reader->records) == RECORD_READY)
		{
			filled = survey_record(survey, filled);
			if (has_fair_sample(survey))
				return filled;
		}
	}
	return filled;
}

static bool
is_taken(const TablePlan *plan, const char *name)
{
	ListCell *cell;

	foreach (cell, plan->names)
		if (strcmp(lfirst(cell), name) == 0)
			return true;
	return SystemAttributeByName(name) != NULL;
}

static bool
is_usable_name(const TablePlan *plan, const char *name)
{
	for (const char *at = name; *at != '\0'; at++)
		if ((uint8) *at < ' ')
			return false;
	return *name != '\0' && strlen(name) < NAMEDATALEN && !is_taken(plan, name);
}

static char *
make_up_name(const TablePlan *plan, const char *key)
{
	char *stem = pstrdup(*key != '\0' ? key : "Column");
	char *name = NULL;

	for (char *at = stem; *at != '\0'; at++)
		if ((uint8) *at < ' ')
			*at = '_';
	for (int number = 1; name == NULL || is_taken(plan, name); number++)
	{
		const char *suffix = number == 1 ? "_" : psprintf("_%d", number);
		int size = pg_mbcliplen(stem, (int) strlen(stem), NAMEDATALEN - 1 - (int) strlen(suffix));

		name = psprintf("%.*s%s", size, stem, suffix);
	}
	return name;
}

static void
begin_change(TablePlan *plan)
{
	if (plan->changes.len > 0)
		appendStringInfoString(&plan->changes, ", ");
}

static void
add_column(TablePlan *plan, const char *name, InferredType type, const char *comment)
{
	const char *quoted = quote_identifier(name);

	begin_change(plan);
	appendStringInfo(&plan->changes, "%s%s %s", plan->target->table != NULL ? "ADD COLUMN " : "",
					 quoted, inferred_type_name(type));
	appendStringInfo(&plan->comments, "COMMENT ON COLUMN %s.%s IS %s;", plan->table, quoted,
					 quote_literal_cstr(comment));
	appendStringInfo(&plan->added, "%s%s %s", plan->added.len > 0 ? ", " : "", quoted,
					 inferred_type_name(type));
}

static char *
key_text(const Key *key)
{
	return pg_any_to_server((const char *) key->text.data, (int) key->text.size, PG_UTF8);
}

static InferredType
type_for(const Key *key)
{
	return key->has_value ? first_type(key->fits) : INFERRED_TEXT;
}

static int
time_rank(const Key *key)
{
	return TYPE_BIT(type_for(key)) & TIME_TYPES ? (int) key->time_hint : -1;
}

/*
 * The first column of a time type is the table's time, so the best candidate must be that. CSV
 * keeps its order as far as it can.
 */
static List *
put_time_first(List *keys, bool is_csv)
{
	Key *best = NULL;
	int first = -1;
	ListCell *cell;

	foreach (cell, keys)
	{
		if (time_rank(lfirst(cell)) >= 0 && first < 0)
			first = foreach_current_index(cell);
		if (time_rank(lfirst(cell)) > (best != NULL ? time_rank(best) : -1))
			best = lfirst(cell);
	}
	return best == NULL ? keys
						: list_insert_nth(list_delete_ptr(keys, best), is_csv ? first : 0, best);
}

static void
add_columns(TablePlan *plan, List *keys)
{
	char **names = palloc0(list_length(keys) * sizeof(char *));
	ListCell *cell;

	/*
	 * A key that can be a name gets it, before another key is given that name for want of its own.
	 */
	foreach (cell, keys)
		if (is_usable_name(plan, key_text(lfirst(cell))))
			plan->names =
				lappend(plan->names, names[foreach_current_index(cell)] = key_text(lfirst(cell)));
	foreach (cell, keys)
	{
		const char *key = key_text(lfirst(cell));
		char *name = names[foreach_current_index(cell)];

		if (name == NULL)
		{
			plan->names = lappend(plan->names, name = make_up_name(plan, key));
			plan->news =
				lappend(plan->news, psprintf("the key \"%s\" goes to column \"%s\"", key, name));
		}
		add_column(plan, name, type_for(lfirst(cell)), psprintf(KEY_COMMENT_PREFIX "%s", key));
	}
}

static int
compare_by_count(const ListCell *a, const ListCell *b)
{
	uint64 first = ((const Key *) lfirst(a))->count;
	uint64 second = ((const Key *) lfirst(b))->count;

	return (first < second) - (first > second);
}

/* Keeps the keys that deserve the room that is left, in their order. */
static List *
most_frequent(const Survey *survey, List *keys, int room)
{
	List *ranked = list_copy(keys);
	List *kept = NIL;
	ListCell *cell;

	list_sort(ranked, compare_by_count);

	/* Keys that are as frequent as the first one left out get the room in order of appearance. */
	uint64 threshold = ((const Key *) list_nth(ranked, room))->count;

	foreach (cell, keys)
		room -= ((const Key *) lfirst(cell))->count > threshold;
	foreach (cell, keys)
	{
		Key *key = lfirst(cell);

		if (key->count * RARE_ONE_IN >= survey->records &&
			(key->count > threshold || (key->count == threshold && room-- > 0)))
			kept = lappend(kept, key);
	}
	return kept;
}

static const char *
conversion(const Widening *widening, const char *column)
{
	InferredType from = ((const PlannedWidening *) widening)->from;
	InferredType to = ((const PlannedWidening *) widening)->to;

	if ((TYPE_BIT(from) & TIME_TYPES) && to != INFERRED_DATETIME)
		column = psprintf("CASE WHEN %s IS NOT NULL THEN kql.tostring(%s::kql.datetime) END",
						  column, column);
	if (to == INFERRED_DYNAMIC)
		return psprintf("pg_catalog.to_jsonb(%s)", column);

	/* The direct cast keeps only 15 digits. */
	if (from == INFERRED_REAL && to == INFERRED_DECIMAL)
		return psprintf("%s::text::numeric", column);
	if (from == INFERRED_REAL && to == INFERRED_TEXT)
		return psprintf("%s::text::numeric::text", column);
	return psprintf("%s::%s", column, inferred_type_name(to));
}

static void
widen_column(TablePlan *plan, const LoadColumn *column, InferredType type)
{
	const char *name = quote_identifier(NameStr(column->attribute->attname));

	if (column->type == INFERRED_LONG && type == INFERRED_REAL &&
		target_query_finds_row(
			psprintf("SELECT FROM %s WHERE %s > " INT64_FORMAT " OR %s < -" INT64_FORMAT " LIMIT 1",
					 plan->table, name, MAX_EXACT_INTEGER, name, MAX_EXACT_INTEGER)))
		type = INFERRED_DECIMAL;

	PlannedWidening *planned = palloc(sizeof(PlannedWidening));

	*planned = (PlannedWidening){
		{column->attribute->attnum, column->attribute->atttypid, conversion}, column->type, type};
	plan->widenings = lappend(plan->widenings, planned);
	begin_change(plan);
	appendStringInfo(&plan->changes, "ALTER COLUMN %s TYPE %s USING %s", name,
					 inferred_type_name(type), conversion(&planned->widening, name));
	plan->news =
		lappend(plan->news, psprintf("widened column %s from %s to %s", name,
									 inferred_type_name(column->type), inferred_type_name(type)));
}

static void
plan_changes(const Survey *survey, TablePlan *plan)
{
	const ColumnSet *columns = &survey->target->columns;
	int room = Max(MAX_COLUMNS - (int) columns->count, 0);
	bool needs_overflow = survey->needs_overflow;
	bool lacks_time_key = survey->has_time_key && survey->target->table == NULL;
	List *new_keys = NIL;
	ListCell *cell;

	foreach (cell, key_map_keys(survey->keys))
	{
		Key *key = lfirst(cell);

		lacks_time_key &= key->time_hint != TIME_HINT_GIVEN;
		if (key->column == NULL && key->is_wanted)
			new_keys = lappend(new_keys, key);
		else if (key->column != NULL && key->has_value && type_for(key) != key->column->type)
			widen_column(plan, key->column, type_for(key));
	}
	if (lacks_time_key && survey->records > 0)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
				errmsg("the records have no field \"%s\"", survey->reader->layout.time_key));
	if (columns->overflow != NULL)
		return;
	if (list_length(new_keys) > room)
	{
		new_keys = most_frequent(survey, new_keys, room);
		needs_overflow = true;
	}
	add_columns(plan, put_time_first(new_keys, survey->reader->layout.kind == RECORDS_CSV));
	if (needs_overflow)
	{
		const char *name =
			is_taken(plan, OVERFLOW_NAME) ? make_up_name(plan, OVERFLOW_NAME) : OVERFLOW_NAME;

		add_column(plan, name, INFERRED_DYNAMIC, OVERFLOW_COMMENT);
		plan->news = lappend(
			plan->news,
			psprintf("there are too many keys for a column each; the others go to \"%s\"", name));
	}
}

static void
explain_change(void *plan)
{
	if (geterrcode() == ERRCODE_INSUFFICIENT_PRIVILEGE)
		errdetail("The load needs to make these changes: %s.", ((TablePlan *) plan)->changes.data);
}

static void
carry_out(TablePlan *plan)
{
	ErrorContextCallback context = {error_context_stack, explain_change, plan};
	bool is_new = plan->target->table == NULL;
	int settings = NewGUCNestLevel();
	ListCell *cell;

	setting_override("extra_float_digits", "1");
	error_context_stack = &context;
	target_change(
		plan->target,
		psprintf(is_new ? "CREATE TABLE %s (%s) USING logs_am; %s" : "ALTER TABLE %s %s; %s",
				 plan->table, plan->changes.data, plan->comments.data),
		plan->widenings);
	error_context_stack = context.previous;
	AtEOXact_GUC(true, settings);

	const char *table = quote_identifier(RelationGetRelationName(plan->target->table));

	if (is_new && !plan->target->is_dry_run)
		ereport(NOTICE, errmsg("created table %s (%s)", table, plan->added.data));
	else if (!is_new && plan->added.len > 0)
		ereport(NOTICE, errmsg("added to table %s: %s", table, plan->added.data));
	foreach (cell, plan->news)
		ereport(NOTICE, errmsg("%s", (const char *) lfirst(cell)));
}

bool
survey_apply(Survey *survey)
{
	LoadTarget *target = survey->target;
	TablePlan plan = {target, target_sql_name(target)};

	initStringInfo(&plan.changes);
	initStringInfo(&plan.comments);
	initStringInfo(&plan.added);
	for (int i = 0; target->table != NULL && i < target->descriptor->natts; i++)
		plan.names = lappend(plan.names, NameStr(TupleDescAttr(target->descriptor, i)->attname));
	plan_changes(survey, &plan);
	if (plan.changes.len == 0 && (target->table != NULL || survey->records == 0))
		return false;
	carry_out(&plan);
	return true;
}
