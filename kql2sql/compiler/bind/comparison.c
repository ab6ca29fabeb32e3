/*
 * comparison.c - comparisons, with KQL's rules for null, "" and NaN.
 *
 * A stored column stays bare wherever that is exact, so that ranges and indexes can serve it.
 */
#include <math.h>

#include "compiler/bind/builtin.h"
#include "compiler/syntax/literal.h"

/* Beyond this a real cannot hold every integer. */
#define MAX_EXACT_INTEGER (INT64_C(1) << 53)

/* The type in which a dynamic value is compared with `other`. A fraction in it must not be lost. */
static KqlType
type_for_dynamic(const Scalar *other)
{
	const Constant *known = scalar_known(other);

	if (!type_is_number(other->type))
		return other->type;
	if (known != NULL &&
		(known->integer >= MAX_EXACT_INTEGER || known->integer <= -MAX_EXACT_INTEGER))
		return TYPE_LONG;
	return TYPE_REAL;
}

/* As Grafana writes $__timeFrom(). With its T and Z, such a string can mean nothing else. */
static bool
is_utc_time_literal(const Scalar *value)
{
	return value->type == TYPE_STRING && scalar_known(value) &&
		   wildcard_matches("*-*-*T*:*:*Z", value->constant->text);
}

static Scalar *
convert_towards(Scope scope, Scalar *value, const Scalar *other, Position position)
{
	if (other->type == TYPE_DATETIME && is_utc_time_literal(value))
		value = scalar_constant(scope.compiler, literal_from_text(scope.compiler, TYPE_DATETIME,
																  value->constant->text, position));
	if (value->type == TYPE_DYNAMIC && other->type != TYPE_DYNAMIC)
		return bind_conversion(scope, value, type_for_dynamic(other), position);
	if (value->type == TYPE_STRING && other->type == TYPE_GUID)
		return bind_conversion(scope, value, TYPE_GUID, position);
	if (value->type == TYPE_BOOL && type_is_number(other->type))
		value = bind_conversion(scope, value, TYPE_LONG, position);
	if (type_is_number(value->type) && type_is_number(other->type) && other->type > value->type &&
		other->type != TYPE_LONG)
		return scalar_widen(scope.compiler, value, other->type);
	if (value->type == TYPE_DATETIME && other->is_timestamptz && value->whole_microseconds)
		return scalar_as_timestamptz(scope.compiler, value);
	return value;
}

void
bind_comparable(Scope scope, Scalar **left, Scalar **right, Position position)
{
	Scalar *a = convert_towards(scope, *left, *right, position);
	Scalar *b = convert_towards(scope, *right, a, position);

	a = convert_towards(scope, a, b, position);
	bind_require_key(scope, a, position, "compared with another");
	if (a->type != b->type && !(type_is_integer(a->type) && type_is_integer(b->type)))
	{
		if (a->type == TYPE_DATETIME && b->type == TYPE_STRING)
			compiler_hint(scope.compiler, "Write a time as datetime(2024-05-09 12:00).");
		else if (a->type == TYPE_STRING || b->type == TYPE_STRING)
			compiler_hint(scope.compiler,
						  "Convert one side, with tostring(), tolong() or their kin.");
		compiler_fail(scope.compiler, KQL_ERROR_TYPE, position, "cannot compare a %s with a %s",
					  type_name((*left)->type), type_name((*right)->type));
	}
	*left = a;
	*right = b;
}

static Scalar *
relate(Compiler *compiler, const char *relation, Scalar *left, Scalar *right)
{
	const char *sql = compiler_format(compiler, "{0} %s {1}", relation);

	if (left->timestamp != NULL && right->is_timestamptz)
	{
		left = left->timestamp;
		right = right->timestamp != NULL
					? right->timestamp
					: SCALAR_SQL(compiler, TYPE_DATETIME, "pg_catalog.timezone('UTC', {0})", right);
	}
	return scalar_null_if_arguments_are(SCALAR_SQL(compiler, TYPE_BOOL, sql, left, right));
}

static bool
may_be_nan(const Scalar *value)
{
	return value->type == TYPE_REAL && (!scalar_known(value) || isnan(value->constant->real));
}

/* PostgreSQL has NaN equal to itself and above all numbers; in KQL it is in no relation. */
static Scalar *
unless_nan(Compiler *compiler, Scalar *test, Scalar *value)
{
	Scalar *is_number = SCALAR_SQL(compiler, TYPE_BOOL, "{0} <> 'NaN'", value);

	return scalar_and(compiler, VEC_OF(compiler, test, is_number));
}

static bool
is_nonempty_literal(const Scalar *value)
{
	return scalar_known(value) && value->constant->text[0] != '\0';
}

static Scalar *
strings_equal(Compiler *compiler, Scalar *left, Scalar *right, bool is_negated)
{
	Scalar *result = relate(compiler, is_negated ? "<>" : "=", scalar_exact(compiler, left),
							scalar_exact(compiler, right));

	/* Where "" fails the test, NULL may too. */
	if (scalar_known(right) && is_nonempty_literal(right) != is_negated)
		result->condition = relate(compiler, is_negated ? "<>" : "=", left, right);
	return result;
}

/* With one null side == is false, and with two it is null. */
static Scalar *
values_equal(Compiler *compiler, Scalar *left, Scalar *right, bool is_negated)
{
	Scalar *plain = relate(compiler, "=", left, right);
	Scalar *result;

	if (may_be_nan(left) && may_be_nan(right))
		plain = unless_nan(compiler, plain, left);

	if (!left->nullable && !right->nullable)
		result = plain;
	else
	{
		if (left->nullable && right->nullable)
			result = SCALAR_SQL(
				compiler, TYPE_BOOL,
				"coalesce({0}, CASE WHEN {1} IS NOT NULL OR {2} IS NOT NULL THEN false END)", plain,
				left, right);
		else
			result =
				scalar_never_null(SCALAR_SQL(compiler, TYPE_BOOL, "coalesce({0}, false)", plain));
		result->condition = scalar_condition(plain);
	}
	return is_negated ? scalar_not(compiler, result) : result;
}

static Scalar *
values_ordered(Compiler *compiler, const char *relation, Scalar *left, Scalar *right)
{
	bool is_less = relation[0] == '<';

	/* No timestamptz lies between this constant and the microsecond before it. */
	if (left->is_timestamptz && scalar_known(right))
	{
		right = scalar_as_timestamptz(compiler, right);
		relation = is_less ? "<=" : ">";
	}

	Scalar *result = relate(compiler, relation, left, right);
	Scalar *greater = is_less ? right : left;

	return may_be_nan(greater) ? unless_nan(compiler, result, greater) : result;
}

static const char *
mirrored(const char *relation)
{
	if (relation[0] == '<')
		return relation[1] == '=' ? ">=" : ">";
	if (relation[0] == '>')
		return relation[1] == '=' ? "<=" : "<";
	return relation;
}

Scalar *
bind_comparison(Scope scope, const char *relation, Scalar *left, Scalar *right, Position position)
{
	Compiler *compiler = scope.compiler;

	if ((left->kind == SCALAR_CONSTANT && right->kind != SCALAR_CONSTANT) ||
		(right->timestamp != NULL && left->timestamp == NULL))
		return bind_comparison(scope, mirrored(relation), right, left, position);

	bind_comparable(scope, &left, &right, position);
	if (relation[0] == '=' || relation[0] == '!')
		return (left->type == TYPE_STRING ? strings_equal : values_equal)(compiler, left, right,
																		  relation[0] == '!');
	if (left->type == TYPE_STRING || left->type == TYPE_GUID)
		compiler_fail(compiler, KQL_ERROR_TYPE, position, "'%s' cannot compare values of type %s",
					  relation, type_name(left->type));
	return values_ordered(compiler, relation, left, right);
}

Scalar *
bind_between(Scope scope, const Node *node)
{
	Compiler *compiler = scope.compiler;
	Scalar *value = bind_scalar(scope, node_operand(node, 0));
	Scalar *low = bind_scalar(scope, node_operand(node, 1));
	Scalar *high = bind_scalar(scope, node_operand(node, 2));

	bind_require_repeatable(scope, value, node->position);
	if (low->type == TYPE_DATETIME && high->type == TYPE_TIMESPAN)
		high = builtin_call(scope, "+", VEC_OF(compiler, low, high), node->position);

	Scalar *above = bind_comparison(scope, ">=", value, low, node->position);
	Scalar *below = bind_comparison(scope, "<=", value, high, node->position);
	Scalar *within = scalar_and(compiler, VEC_OF(compiler, above, below));

	return node->is_negated ? scalar_not(compiler, within) : within;
}

static Scalar *
zero_if_null(Compiler *compiler, Scalar *value)
{
	const char *text = value->type == TYPE_GUID ? "00000000-0000-0000-0000-000000000000" : "0";
	Scalar *zero = scalar_constant(compiler, constant_of_text(compiler, value->type, text));

	if (value->is_timestamptz)
		zero = scalar_as_timestamptz(compiler, zero);
	return SCALAR_SQL(compiler, value->type, "coalesce({0}, {1})", value, zero);
}

Scalar *
bind_key_match(Scope scope, Scalar *left, Scalar *right, Position position)
{
	Compiler *compiler = scope.compiler;

	bind_require_key(scope, left, position, "a join key");
	bind_require_key(scope, right, position, "a join key");
	bind_comparable(scope, &left, &right, position);
	if (left->is_timestamptz != right->is_timestamptz)
	{
		left = scalar_as_ticks(compiler, left);
		right = scalar_as_ticks(compiler, right);
	}
	left = scalar_exact(compiler, left);
	right = scalar_exact(compiler, right);
	if (!left->nullable || !right->nullable)
		return relate(compiler, "=", left, right);

	Scalar *same_value =
		relate(compiler, "=", zero_if_null(compiler, left), zero_if_null(compiler, right));
	Scalar *same_nullness =
		SCALAR_SQL(compiler, TYPE_BOOL, "({0} IS NULL) = ({1} IS NULL)", left, right);

	return scalar_and(compiler, VEC_OF(compiler, same_value, same_nullness));
}
