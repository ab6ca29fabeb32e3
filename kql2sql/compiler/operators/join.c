/*
 * join [kind=name] table on condition, ...
 * lookup [kind=leftouter|inner] table on condition, ...
 *
 * A condition is a name, or $left.name == $right.name.
 */
#include "compiler/operators/operators.h"

#include "compiler/bind/builtin.h"

typedef enum Side
{
	LEFT,
	RIGHT,
} Side;

typedef struct JoinKind
{
	const char *names;
	const char *keywords; /* of a join that gives both sides */
	bool pads[2];         /* whether the side can be missing */
	const char *test;     /* otherwise, a template over the other side's matches */
	Side kept;
	bool one_left_row_per_key;
} JoinKind;

static const JoinKind kinds[] = {
	{"innerunique", "JOIN", .one_left_row_per_key = true},
	{"inner", "JOIN"},
	{"leftouter", "LEFT JOIN", {false, true}},
	{"rightouter", "RIGHT JOIN", {true, false}},
	{"fullouter", "FULL JOIN", {true, true}},
	{"leftsemi", .test = "EXISTS ({0})", .kept = LEFT},
	{"rightsemi", .test = "EXISTS ({0})", .kept = RIGHT},
	{"leftanti anti leftantisemi", .test = "NOT EXISTS ({0})", .kept = LEFT},
	{"rightanti rightantisemi", .test = "NOT EXISTS ({0})", .kept = RIGHT},
	{0},
};

typedef struct JoinKey
{
	Position position;
	const char *names[2];
} JoinKey;

typedef struct Join
{
	const JoinKind *kind;
	const Node *right;
	Vec keys; /* JoinKey */
	bool is_lookup;
} Join;

static const JoinKind *
read_kind(Parser *parser, bool is_lookup)
{
	Position position = parser->token->start;
	const char *name = parser_option(parser, "kind");

	if (name == NULL)
		name = is_lookup ? "leftouter" : "innerunique";
	for (const JoinKind *kind = kinds; kind->names != NULL; kind++)
		if (word_is_listed(name, kind->names) &&
			(!is_lookup || word_is_listed(name, "leftouter inner")))
			return kind;
	compiler_hint(parser->compiler,
				  is_lookup ? "The kinds are leftouter and inner."
							: "The kinds are innerunique, inner, leftouter, rightouter, fullouter, "
							  "leftsemi, rightsemi, leftanti and rightanti.");
	compiler_fail(parser->compiler, KQL_ERROR_SYNTAX, position, "unknown kind '%s'", name);
}

/* The name in `side.name`, or NULL. */
static const char *
member_of(const Node *node, const char *side)
{
	if (node->kind != NODE_INDEX)
		return NULL;

	const Node *base = node_operand(node, 0);
	const Constant *key = node_operand(node, 1)->literal;

	return base->kind == NODE_NAME && same_text(base->name, side) && key != NULL &&
				   key->type == TYPE_STRING
			   ? key->text
			   : NULL;
}

static void
add_keys(Compiler *compiler, Join *join, const Node *node)
{
	bool is_operator = node->kind == NODE_OPERATOR && !node->is_negated;

	if (is_operator && same_text(node->name, "and"))
	{
		VEC_EACH (const Node, operand, node->operands)
			add_keys(compiler, join, operand);
		return;
	}

	JoinKey *key = COMPILER_NEW(compiler, JoinKey);

	key->position = node->position;
	if (node->kind == NODE_NAME)
		key->names[LEFT] = key->names[RIGHT] = node->name;
	else if (is_operator && same_text(node->name, "=="))
	{
		int left = member_of(node_operand(node, 0), "$left") != NULL ? 0 : 1;

		key->names[LEFT] = member_of(node_operand(node, left), "$left");
		key->names[RIGHT] = member_of(node_operand(node, 1 - left), "$right");
	}
	if (key->names[LEFT] == NULL || key->names[RIGHT] == NULL)
		compiler_fail(compiler, KQL_ERROR_SYNTAX, node->position,
					  "a join condition is a column name, or $left.name == $right.name");
	vec_push(compiler, &join->keys, key);
}

static const Join *
read_join(Parser *parser, bool is_lookup)
{
	Join *join = COMPILER_NEW(parser->compiler, Join);

	join->is_lookup = is_lookup;
	join->kind = read_kind(parser, is_lookup);
	parser_skip_hints(parser);
	join->right = parser_expression(parser);
	parser_expect(parser, "on");
	do
		add_keys(parser->compiler, join, parser_expression(parser));
	while (parser_accept(parser, ","));
	return join;
}

static const void *
parse_join(Parser *parser)
{
	return read_join(parser, false);
}

static const void *
parse_lookup(Parser *parser)
{
	return read_join(parser, true);
}

static Column *
key_column(Compiler *compiler, const Select *select, const JoinKey *key, Side side)
{
	return select->columns
		.items[columns_require(compiler, select->columns, key->names[side], key->position)];
}

static bool
is_key(Compiler *compiler, const Join *join, const Select *select, Side side, const Scalar *value)
{
	VEC_EACH (const JoinKey, key, join->keys)
		if (key_column(compiler, select, key, side)->value == value)
			return true;
	return false;
}

static Select *
keep_one_row_per_key(Compiler *compiler, const Join *join, Select *left)
{
	bool is_unique = left->is_grouped;

	VEC_EACH (Scalar, group_key, left->group_keys)
		is_unique &= is_key(compiler, join, left, LEFT, group_key);
	if (is_unique)
		return left;

	left = select_open(compiler, left);
	VEC_EACH (const JoinKey, key, join->keys)
		vec_push(
			compiler, &left->distinct_keys,
			scalar_typed(compiler,
						 scalar_exact(compiler, key_column(compiler, left, key, LEFT)->value)));
	return left;
}

Select *
join_selects(Compiler *compiler, const char *keywords, const Select *left, const Select *right,
			 Scalar *on)
{
	Source *source = source_new(compiler, SOURCE_JOIN);

	source->join = keywords;
	source->left = left->from;
	source->right = right->from;
	source->on = on;
	left->from->qualifies_columns = right->from->qualifies_columns = true;
	return select_new(compiler, source);
}

static Select *
keep_one_side(Compiler *compiler, const JoinKind *kind, Select *sides[2], Scalar *on)
{
	Select *kept = sides[kind->kept];
	Select *other = sides[kind->kept == LEFT ? RIGHT : LEFT];

	kept->from->qualifies_columns = other->from->qualifies_columns = true;
	select_filter(compiler, other, on);
	select_filter(
		compiler, kept,
		SCALAR_SQL(compiler, TYPE_BOOL, kind->test, select_as_scalar(compiler, other, NULL)));
	return kept;
}

static Select *
keep_both_sides(Compiler *compiler, const Join *join, Select *sides[2], Scalar *on)
{
	Select *select = join_selects(compiler, join->kind->keywords, sides[LEFT], sides[RIGHT], on);

	for (Side side = LEFT; side <= RIGHT; side++)
	{
		VEC_EACH (Column, column, sides[side]->columns)
		{
			column->value->nullable |= join->kind->pads[side];
			if (side == LEFT || !join->is_lookup ||
				!is_key(compiler, join, sides[RIGHT], RIGHT, column->value))
				columns_add_numbered(compiler, &select->columns, column);
		}
		if (sides[LEFT]->ordinals.count > 0 && sides[RIGHT]->ordinals.count > 0)
			vec_push_all(compiler, &select->ordinals, sides[side]->ordinals);
	}
	return select;
}

/* Whether its rows come from range, datatable or print, so that reading them again costs little. */
static bool
is_generated(const Select *select)
{
	for (; select->from != NULL && select->from->kind == SOURCE_SELECT;
		 select = select->from->select)
		if (select->limit != NO_LIMIT || select->is_fenced)
			return false;
	return select->from == NULL || select->from->kind == SOURCE_VALUES;
}

/* Limits a side to the span of a generated side's times, which lets its scan skip blocks. */
static void
bound_by_other_side(Scope scope, const JoinKey *key, Select *sides[2], Side side)
{
	Compiler *compiler = scope.compiler;
	Side other = side == LEFT ? RIGHT : LEFT;
	Scalar *theirs = key_column(compiler, sides[other], key, other)->value;

	/* A null would match a null. */
	if (theirs->type != TYPE_DATETIME || theirs->nullable || theirs->is_volatile ||
		key_column(compiler, sides[side], key, side)->value->type != TYPE_DATETIME ||
		!is_generated(sides[other]) || is_generated(sides[side]))
		return;

	sides[side] = select_open(compiler, sides[side]);
	for (int is_upper = 0; is_upper < 2; is_upper++)
	{
		Select *times = select_open_ungrouped(compiler, select_fork(compiler, sides[other]));
		Scalar *extreme = builtin_call(
			scope, is_upper ? "max" : "min",
			VEC_OF(compiler, key_column(compiler, times, key, other)->value), key->position);

		select_group(compiler, times);

		Scalar *bound = select_as_value(compiler, times, extreme);

		select_filter(compiler, sides[side],
					  bind_comparison(scope, is_upper ? "<=" : ">=",
									  key_column(compiler, sides[side], key, side)->value, bound,
									  key->position));
	}
}

/* Whether the rows of that side which have no match are of no use. */
static bool
drops_unmatched(const JoinKind *kind, Side side)
{
	if (kind->test != NULL)
		return kind->kept != side || kind->test[0] == 'E';
	return !kind->pads[side == LEFT ? RIGHT : LEFT];
}

static Select *
bind_stage(Scope scope, const void *syntax, Select *input)
{
	Compiler *compiler = scope.compiler;
	const Join *join = syntax;
	Select *sides[2] = {input, bind_tabular(scope, join->right)};
	Vec matches = {0};

	VEC_EACH (const JoinKey, key, join->keys)
		for (Side side = LEFT; side <= RIGHT; side++)
			if (drops_unmatched(join->kind, side))
				bound_by_other_side(scope, key, sides, side);
	if (join->kind->one_left_row_per_key)
		sides[LEFT] = keep_one_row_per_key(compiler, join, sides[LEFT]);
	sides[LEFT] = select_nest(compiler, sides[LEFT]);
	sides[RIGHT] = select_nest(compiler, sides[RIGHT]);

	VEC_EACH (const JoinKey, key, join->keys)
	{
		Scalar *left = key_column(compiler, sides[LEFT], key, LEFT)->value;
		Scalar *right = key_column(compiler, sides[RIGHT], key, RIGHT)->value;

		vec_push(compiler, &matches, bind_key_match(scope, left, right, key->position));
	}

	Scalar *on = scalar_and(compiler, matches);

	return join->kind->test != NULL ? keep_one_side(compiler, join->kind, sides, on)
									: keep_both_sides(compiler, join, sides, on);
}

const TabularOperator join_operator = {"join", parse_join, bind_stage};
const TabularOperator lookup_operator = {"lookup", parse_lookup, bind_stage};
