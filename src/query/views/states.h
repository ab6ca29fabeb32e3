/*
 * states.h - changes to a view's table of states. They run as the view's owner.
 *
 * The summary, the expired states and the bookmark change only under the view's lock, which lasts
 * until the transaction ends. Marks of stale groups are added without it, so a DELETE never waits.
 */
#pragma once

#include "query/views/links.h"

#include "commands/trigger.h"

typedef enum Effort
{
	EFFORT_NEW_ROWS, /* gives up where the whole source would have to be read */
	EFFORT_ANY,
} Effort;

typedef enum Outcome
{
	OUTCOME_DONE,
	OUTCOME_BUSY, /* another transaction is at it, or was after this one's snapshot was taken */
	OUTCOME_TOO_MUCH,
} Outcome;

/* logs_am.recompute_expired_groups */
extern bool recomputes_expired_groups;

/* Waits for the view's lock. */
void states_lock(const View *view);

/* Brings the summary up to date, without waiting. */
Outcome states_advance(const View *view, Effort effort);

/* Forgets all rows, the expired ones too. */
void states_clear(const View *view);

/* Marks the groups of the trigger's old rows. */
void states_mark_stale(const View *view, TriggerData *trigger);
void states_mark_all_stale(const View *view);

/* See views_keep_expired. The ranges ascend. */
void states_keep_expired(const View *view, Snapshot snapshot, List *ranges);
