/*
 * scan_steps.c - the state machine of `scan`, as a recursive query whose columns are its state.
 *
 * A round takes one row through the steps from the last to the first. A step matches with the state
 * of the step before it, which it then takes over, or else with its own.
 */
#include "compiler/operators/scan.h"

/* What an expression reads as step.column. */
typedef struct Member
{
	const char *name; /* see name_of_step_member */
	int step;
	const char *column;
	Scalar *unset;
} Member;

typedef struct Machine
{
	Scope scope;
	Vec steps;
	Vec declared;
	Vec members;
	Vec row;
	Vec arrays;
	Select *state; /* its columns are laid out as below */
} Machine;

enum
{
	POSITION,
	MATCH_COUNT,
	FIRST_STEP,
};

/* For each step; after these come its declared values, then its members. */
enum
{
	IS_ACTIVE,
	ID,
	IS_PROMOTED,
	IS_MATCHED,
	FIRST_DECLARED,
};

static int
place_of(const Machine *machine, int step, int field)
{
	return FIRST_STEP + step * (FIRST_DECLARED + machine->declared.count + machine->members.count) +
		   field;
}

static int
member_field(const Machine *machine, int member)
{
	return FIRST_DECLARED + machine->declared.count + member;
}

static Scalar *
value_at(const Machine *machine, int place)
{
	return select_value(machine->state, place);
}

static Scalar *
get(const Machine *machine, int step, int field)
{
	return value_at(machine, place_of(machine, step, field));
}

static void
set_at(Machine *machine, int place, Scalar *value)
{
	machine->state->columns.items[place] = column_new(machine->scope.compiler, "$state", value);
}

static Scalar *
choose(const Machine *machine, Scalar *condition, Scalar *then, Scalar *otherwise)
{
	return SCALAR_SQL(machine->scope.compiler, then->type, "CASE WHEN {0} THEN {1} ELSE {2} END",
					  condition, then, otherwise);
}

static void
set_if(Machine *machine, Scalar *condition, int step, int field, Scalar *value)
{
	set_at(machine, place_of(machine, step, field),
		   choose(machine, condition, value, get(machine, step, field)));
}

Vec
scan_row_at(Scope scope, Vec row, Vec arrays, Scalar *position)
{
	Compiler *compiler = scope.compiler;
	Vec columns = {0};

	for (int i = 0; i < row.count; i++)
	{
		Column *column = arena_copy(compiler->arena, row.items[i], sizeof *column);
		bool whole_microseconds = column->value->whole_microseconds;
		Scalar *element = SCALAR_SQL(compiler, TYPE_DYNAMIC, "{0} -> {1}",
									 ((Column *) arrays.items[i])->value, position);

		column->value = bind_conversion(scope, element, column->value->type, compiler->position);
		column->value->whole_microseconds = whole_microseconds;
		vec_push(compiler, &columns, column);
	}
	return columns;
}

static void
add_member(Machine *machine, const Node *node, int step)
{
	Compiler *compiler = machine->scope.compiler;
	Member member = {name_of_step_member(compiler, node), step,
					 node_operand(node, 1)->literal->text};
	const Column *declared = columns_get(compiler, machine->declared, member.column);

	compiler_spend(compiler, machine->members.count);
	VEC_EACH (const Member, known, machine->members)
		if (same_text(known->name, member.name))
			return;
	if (declared != NULL)
		member.unset = declared->value;
	else
	{
		const Column *column =
			machine->row
				.items[columns_require(compiler, machine->row, member.column, node->position)];

		member.unset = scalar_constant(compiler, constant_null(compiler, column->value->type));
	}
	vec_push(compiler, &machine->members, arena_copy(compiler->arena, &member, sizeof member));
}

static void
find_members(Machine *machine, const Node *node)
{
	Compiler *compiler = machine->scope.compiler;

	compiler_descend(compiler, node->position);
	if (name_of_step_member(compiler, node) != NULL)
		for (int step = 0; step < machine->steps.count; step++)
			if (same_text(((const ScanStep *) machine->steps.items[step])->name,
						  node_operand(node, 0)->name))
				add_member(machine, node, step);
	VEC_EACH (const Node, operand, node->operands)
		find_members(machine, operand);
	compiler_ascend(compiler);
}

static Select *
initial_state(const Machine *machine)
{
	Compiler *compiler = machine->scope.compiler;
	Scalar *no = scalar_integer(compiler, TYPE_BOOL, false);
	Scalar *zero = scalar_integer(compiler, TYPE_LONG, 0);
	Vec values = VEC_OF(compiler, scalar_integer(compiler, TYPE_INT, -1), zero);
	Select *select = select_new(compiler, NULL);

	for (int step = 0; step < machine->steps.count; step++)
	{
		vec_push_all(compiler, &values, VEC_OF(compiler, no, zero, no, no));
		VEC_EACH (Column, declared, machine->declared)
			vec_push(compiler, &values, declared->value);
		VEC_EACH (const Member, member, machine->members)
			vec_push(compiler, &values, member->unset);
	}
	VEC_EACH (Scalar, value, values)
		vec_push(compiler, &select->columns, column_new(compiler, "$state", value));
	return select;
}

/* The scope of a step's expressions, with the members that the state of `holder` has. */
static Scope
step_scope(const Machine *machine, int holder)
{
	Compiler *compiler = machine->scope.compiler;
	Select *view = select_new(compiler, NULL);

	view->columns =
		scan_row_at(machine->scope, machine->row, machine->arrays, value_at(machine, POSITION));
	vec_push_all(compiler, &view->columns, machine->declared);
	for (int i = 0; i < machine->members.count; i++)
		vec_push(compiler, &view->columns,
				 column_new(compiler, ((const Member *) machine->members.items[i])->name,
							get(machine, holder, member_field(machine, i))));
	return scope_with_row(machine->scope, view);
}

/* Computes what has been set, once. */
static void
commit(Machine *machine)
{
	machine->state->is_fenced = true;
	machine->state = select_nest(machine->scope.compiler, machine->state);
}

static Scalar *
holds(const Machine *machine, int step, int holder)
{
	Compiler *compiler = machine->scope.compiler;
	const ScanStep *syntax = machine->steps.items[step];

	return SCALAR_SQL(compiler, TYPE_BOOL, "({0} AND {1}) IS TRUE",
					  step == 0 ? scalar_integer(compiler, TYPE_BOOL, true)
								: get(machine, holder, IS_ACTIVE),
					  bind_predicate(step_scope(machine, holder), syntax->condition));
}

static void
take_over_previous_state(Machine *machine, int step)
{
	Compiler *compiler = machine->scope.compiler;

	set_at(machine, place_of(machine, step, IS_PROMOTED), holds(machine, step, step - 1));
	commit(machine);

	Scalar *is_promoted = get(machine, step, IS_PROMOTED);

	set_if(machine, is_promoted, step, ID, get(machine, step - 1, ID));
	set_if(machine, is_promoted, step - 1, IS_ACTIVE, scalar_integer(compiler, TYPE_BOOL, false));
	for (int i = 0; i < machine->members.count; i++)
	{
		int field = member_field(machine, i);

		set_if(machine, is_promoted, step, field, get(machine, step - 1, field));
		set_if(machine, is_promoted, step - 1, field,
			   ((const Member *) machine->members.items[i])->unset);
	}
}

static void
start_sequence(Machine *machine)
{
	Compiler *compiler = machine->scope.compiler;
	Scalar *count = value_at(machine, MATCH_COUNT);
	Scalar *starts = SCALAR_SQL(compiler, TYPE_BOOL, "({0} AND NOT {1})",
								get(machine, 0, IS_MATCHED), get(machine, 0, IS_ACTIVE));

	set_if(machine, starts, 0, ID, count);
	set_at(machine, MATCH_COUNT,
		   choose(machine, starts, SCALAR_SQL(compiler, TYPE_LONG, "{0} + 1", count), count));
}

static void
record_match(Machine *machine, int step)
{
	Compiler *compiler = machine->scope.compiler;
	const ScanStep *syntax = machine->steps.items[step];
	Scalar *is_matched = get(machine, step, IS_MATCHED);
	Scope scope = step_scope(machine, step);
	Vec extended = {0};

	vec_push_all(compiler, &extended, scope.row->columns);
	VEC_EACH (const Assignment, assignment, syntax->assignments)
	{
		if (assignment->names.count != 1)
			compiler_fail(compiler, KQL_ERROR_SYNTAX, assignment->position,
						  "expected Name = value");

		int index = columns_require(compiler, machine->declared, assignment->names.items[0],
									assignment->position);
		const Column *declared = machine->declared.items[index];
		Scalar *value =
			scalar_as_ticks(compiler, bind_conversion(scope, bind_scalar(scope, assignment->value),
													  declared->value->type, assignment->position));

		extended.items[machine->row.count + index] = column_new(compiler, declared->name, value);
		set_if(machine, is_matched, step, FIRST_DECLARED + index, value);
	}
	for (int i = 0; i < machine->members.count; i++)
	{
		const Member *member = machine->members.items[i];

		if (member->step == step)
			set_if(machine, is_matched, step, member_field(machine, i),
				   columns_get(compiler, extended, member->column)->value);
	}
	set_if(machine, is_matched, step, IS_ACTIVE, is_matched);
}

static void
take_row(Machine *machine, Scalar *row_count)
{
	Compiler *compiler = machine->scope.compiler;
	Scalar *position = SCALAR_SQL(compiler, TYPE_INT, "{0} + 1", value_at(machine, POSITION));

	select_filter(compiler, machine->state,
				  SCALAR_SQL(compiler, TYPE_BOOL, "{0} < {1}", position, row_count));
	set_at(machine, POSITION, position);
	for (int step = machine->steps.count - 1; step >= 0; step--)
	{
		if (step > 0)
			take_over_previous_state(machine, step);
		set_at(machine, place_of(machine, step, IS_MATCHED),
			   SCALAR_SQL(compiler, TYPE_BOOL, "({0} OR {1})", get(machine, step, IS_PROMOTED),
						  holds(machine, step, step)));
		commit(machine);
		if (step == 0)
			start_sequence(machine);
		record_match(machine, step);
	}
}

/* A field of the step whose number is `which`. */
static Scalar *
field_of(const Machine *machine, Scalar *which, int field)
{
	Compiler *compiler = machine->scope.compiler;
	Scalar *value = get(machine, 0, field);

	for (int step = 1; step < machine->steps.count; step++)
		value = choose(machine,
					   SCALAR_SQL(compiler, TYPE_BOOL, "{0} = {1}", which,
								  scalar_integer(compiler, TYPE_INT, step)),
					   get(machine, step, field), value);
	return value;
}

static Scalar *
has_output(const Machine *machine, Scalar *which, const char *outputs)
{
	Compiler *compiler = machine->scope.compiler;
	Vec tests = {0};

	for (int step = 0; step < machine->steps.count; step++)
		if (word_is_listed(((const ScanStep *) machine->steps.items[step])->output, outputs))
			vec_push(compiler, &tests,
					 SCALAR_SQL(compiler, TYPE_BOOL, "{0} = {1}", which,
								scalar_integer(compiler, TYPE_INT, step)));
	return scalar_or(compiler, tests);
}

static Select *
list_matches(Machine *machine)
{
	Compiler *compiler = machine->scope.compiler;
	Scalar *which = SCALAR_SQL(compiler, TYPE_INT, "pg_catalog.generate_series(0, {0})",
							   scalar_integer(compiler, TYPE_INT, machine->steps.count - 1));
	Select *select = machine->state;

	vec_push(compiler, &select->columns, column_new(compiler, "$step", which));
	select = machine->state = select_nest_sets(compiler, select, VEC_OF(compiler, which));
	which = value_at(machine, select->columns.count - 1);
	select_filter(compiler, select, field_of(machine, which, IS_MATCHED));
	select_filter(compiler, select, has_output(machine, which, "all last"));

	Vec values = VEC_OF(compiler, value_at(machine, POSITION), which, field_of(machine, which, ID));

	for (int i = 0; i < machine->declared.count; i++)
		vec_push(compiler, &values, field_of(machine, which, FIRST_DECLARED + i));
	select->columns = (Vec){0};
	VEC_EACH (Scalar, value, values)
		vec_push(compiler, &select->columns, column_new(compiler, "$match", value));
	select = machine->state = select_nest(compiler, select);
	which = value_at(machine, MATCH_STEP);

	Scalar *is_last = has_output(machine, which, "last");

	if (is_last->kind != SCALAR_CONSTANT)
	{
		Scalar *row = value_at(machine, MATCH_ROW);
		Scalar *last = select_add_window(
			compiler, select,
			SCALAR_SQL(compiler, TYPE_INT, "pg_catalog.max({0}) OVER (PARTITION BY {1}, {2})", row,
					   which, value_at(machine, MATCH_ID)));

		select_filter(
			compiler, select,
			SCALAR_SQL(compiler, TYPE_BOOL, "(NOT {0} OR {1} = {2})", is_last, row, last));
	}
	return select;
}

Select *
scan_run_steps(Scope scope, Vec steps, Vec declared, Vec row, Vec arrays, Scalar *row_count)
{
	Compiler *compiler = scope.compiler;
	Machine machine = {scope, steps, declared, {0}, row, arrays};

	VEC_EACH (const ScanStep, step, steps)
	{
		find_members(&machine, step->condition);
		VEC_EACH (const Assignment, assignment, step->assignments)
			find_members(&machine, assignment->value);
	}

	Select *start = initial_state(&machine);

	machine.state = select_previous_round(compiler, start);

	const Source *previous = machine.state->from;

	take_row(&machine, row_count);
	machine.state = select_recurse(compiler, start, previous, machine.state);
	return list_matches(&machine);
}
