/*
 * links.h - what ties a view, its table of states and its source together.
 *
 * The ties are the view's triggers on the source, whose WHEN clause names the other two. So they
 * follow renames, and pg_dump restores them after the data.
 */
#pragma once

#include "postgres.h"

#include "utils/rel.h"
#include "utils/reltrigger.h"
#include "utils/snapshot.h"

#define STATES_SUFFIX "$states"

typedef struct View
{
	Oid view;
	Oid states;
	Oid source;
} View;

/* False unless it is a view's trigger. */
bool view_of_trigger(Relation source, const Trigger *trigger, View *view);

/* A list of Views. */
List *views_on(Relation source);

/* False unless the relation is a materialized view of ours. */
bool view_find(Oid relation, View *view);

void view_create_triggers(const View *view);

/* Makes the view go with its source, and the rest with the view. No dump has these dependencies. */
void view_record_dependencies(const View *view);

/* Changes whenever one of the triggers does. It is 0 unless all are there and fire. */
uint64 view_trigger_version(const View *view, Snapshot snapshot);
