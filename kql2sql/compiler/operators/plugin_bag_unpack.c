/*
 * evaluate bag_unpack(column [, prefix] [, columnsConflict] [, ignoredProperties])
 */
#include "compiler/operators/operators.h"

typedef struct Options
{
	const char *prefix;
	const char *conflict;
	Vec ignored; /* Constant */
} Options;

static Options
bind_options(Scope scope, const Node *call)
{
	static const char *const names[] = {"OutputColumnPrefix", "columnsConflict",
										"ignoredProperties"};
	Compiler *compiler = scope.compiler;
	Options options = {"", "error"};

	for (int i = 1; i < call->operands.count; i++)
	{
		const Node *node = node_operand(call, i);
		const char *name = i <= 3 ? names[i - 1] : "";

		if (node->kind == NODE_NAMED_ARGUMENT)
		{
			name = node->name;
			node = node_operand(node, 0);
		}

		const Constant *known = scalar_known(bind_scalar(scope, node));

		if (same_text(name, names[0]) || same_text(name, "outputColumnPrefix"))
			options.prefix = bind_known_string(scope, node);
		else if (same_text(name, names[1]) &&
				 word_is_listed(bind_known_string(scope, node), "error replace_source keep_source"))
			options.conflict = known->text;
		else if (same_text(name, names[2]) && known != NULL && known->type == TYPE_DYNAMIC)
			options.ignored = known->elements;
		else
		{
			compiler_hint(compiler, "It takes a prefix, columnsConflict='error', 'replace_source' "
									"or 'keep_source', and ignoredProperties=dynamic([...]).");
			compiler_fail(compiler, KQL_ERROR_TYPE, node->position,
						  "'bag_unpack' cannot take this argument");
		}
	}
	return options;
}

static bool
is_ignored(const Options *options, const char *key)
{
	VEC_EACH (const Constant, ignored, options->ignored)
		if (ignored->type == TYPE_STRING && same_text(ignored->text, key))
			return true;
	return false;
}

/* The Declarations of the keys that the bags have, in the order of their names. */
static Vec
find_slots(Compiler *compiler, const Select *input, Scalar *bag, const Options *options)
{
	Select *select = select_fork(compiler, input);
	Scalar *slots = SCALAR_SQL(compiler, TYPE_STRING, "kql.bag_slots({0})", bag);
	Vec declarations = {0};
	Declaration *last = NULL;

	select->columns = VEC_OF(compiler, column_new(compiler, "slot", scalar_never_null(slots)));
	select = select_nest_sets(compiler, select, VEC_OF(compiler, slots));

	Vec texts = plugin_distinct_texts(compiler, select, select_value(select, 0));

	VEC_EACH (const char, text, texts)
	{
		const char *end = strrchr(text, '\001');
		const char *key = compiler_string(compiler, span_of(text, end - text));
		Declaration slot = {compiler->position,
							compiler_format(compiler, "%s%s", options->prefix, key),
							type_named(end + 1)};

		if (last != NULL && same_text(last->name, slot.name))
			last->type = TYPE_DYNAMIC;
		else if (slot.name[0] != '\0' && !is_ignored(options, key))
		{
			last = arena_copy(compiler->arena, &slot, sizeof slot);
			vec_push(compiler, &declarations, last);
		}
	}
	return declarations;
}

static void
remove_column(Vec *columns, int index)
{
	for (int i = 1; i < columns->count; i++)
		if (i > index)
			columns->items[i - 1] = columns->items[i];
	columns->count--;
}

/* Whether the slot gets its column, for which that of the source may have to go. */
static bool
settle_conflict(Compiler *compiler, Vec *columns, const Declaration *slot, const char *conflict)
{
	const Column *source = columns_get(compiler, *columns, slot->name);

	if (source == NULL || !same_text(source->name, slot->name))
		return true;
	if (same_text(conflict, "error"))
	{
		compiler_hint(compiler,
					  "Give a prefix, or columnsConflict='replace_source' or 'keep_source'.");
		compiler_fail(compiler, KQL_ERROR_TYPE, slot->position,
					  "the bag has a key '%s', which is a column already", slot->name);
	}

	remove_column(columns, columns_find(compiler, *columns, slot->name));
	if (same_text(conflict, "keep_source"))
		vec_push(compiler, columns, source);
	return same_text(conflict, "replace_source");
}

Select *
plugin_bag_unpack(Scope scope, const Node *call, Vec schema, Select *input)
{
	Compiler *compiler = scope.compiler;
	const Node *name = node_operand(call, 0);
	Options options = bind_options(scope, call);
	size_t prefix_size = strlen(options.prefix);
	int index = columns_require(compiler, input->columns, name->name, name->position);
	Scalar *bag = select_value(input, index);

	if (bag->type != TYPE_DYNAMIC)
		compiler_fail(compiler, KQL_ERROR_TYPE, name->position,
					  "only a dynamic value can be unpacked, and this is a %s",
					  type_name(bag->type));

	Vec slots = schema.count > 0 ? schema : find_slots(compiler, input, bag, &options);
	Vec sources = input->columns;
	bool keeps_all = schema.count == 0 || schema.items[0] == NULL;

	remove_column(&sources, index);
	input->columns = keeps_all ? sources : (Vec){0};
	VEC_EACH (const Declaration, slot, slots)
	{
		if (slot == NULL || !settle_conflict(compiler, &input->columns, slot, options.conflict))
			continue;

		const Column *source = keeps_all ? NULL : columns_get(compiler, sources, slot->name);
		const char *key =
			slot->name + (strncmp(slot->name, options.prefix, prefix_size) == 0 ? prefix_size : 0);
		Scalar *value = source != NULL && !same_text(options.conflict, "replace_source")
							? source->value
							: SCALAR_SQL(compiler, TYPE_DYNAMIC, "{0} -> {1}", bag,
										 scalar_string(compiler, key));

		columns_add(compiler, &input->columns,
					column_new(compiler, slot->name,
							   bind_conversion(scope, value, slot->type, slot->position)),
					slot->position);
	}
	return input;
}
