/*
 * command.h - what the functions behind management commands share.
 *
 * kql2sql/compiler/commands/commands.c lists the commands. The functions run as their caller.
 */
#pragma once

#include "postgres.h"

#include "fmgr.h"

/* For the translation of a command with effects: refuses to become a view. */
void command_check_translation(void);

/* A function that changes something calls this first. */
void command_check_execution(void);

/* Runs a statement. Its rows, if it has any, are the function's result. */
void command_run_sql(FunctionCallInfo fcinfo, const char *sql);

/* Adds a row of as many strings as the function has columns, after InitMaterializedSRF. */
void command_add_row(FunctionCallInfo fcinfo, const char *const *texts);

/* As a query would find it, or an error. A schema of "" follows search_path. */
Oid command_find_table(const char *schema, const char *name);
