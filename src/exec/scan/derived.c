#include "postgres.h"

#include "exec/scan/derived.h"

static DerivedColumn *(*const kinds[])(Expr *source, ExprScope *scope) = {
	derive_time_steps,
	derive_text_test,
	derive_shapes,
	derive_text_length,
};

static int
derive_column(ExprScope *scope, Expr *source)
{
	List **derived = scope->derive_context;
	DerivedColumn *column = NULL;
	ListCell *cell;

	foreach (cell, *derived)
		if (equal(((DerivedColumn *) lfirst(cell))->expr->source, source))
			return scope->descriptor->natts + foreach_current_index(cell);

	scope->derive = NULL;
	for (size_t i = 0; i < lengthof(kinds) && column == NULL; i++)
		column = kinds[i](source, scope);
	scope->derive = derive_column;
	if (column == NULL)
		return -1;
	entries_init(&column->entries);
	*derived = lappend(*derived, column);
	return scope->descriptor->natts + list_length(*derived) - 1;
}

void
derive_columns(ExprScope *scope, List **derived)
{
	scope->derive = derive_column;
	scope->derive_context = derived;
}
