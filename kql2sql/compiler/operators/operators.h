/*
 * operators.h - the tabular operators. To add one, write its file and list it here and in
 * operators.c.
 */
#pragma once

#include "compiler/bind/stage.h"

extern const TabularOperator as_operator;
extern const TabularOperator count_operator;
extern const TabularOperator datatable_operator;
extern const TabularOperator distinct_operator;
extern const TabularOperator evaluate_operator;
extern const TabularOperator extend_operator;
extern const TabularOperator find_operator;
extern const TabularOperator getschema_operator;
extern const TabularOperator invoke_operator;
extern const TabularOperator join_operator;
extern const TabularOperator lookup_operator;
extern const TabularOperator make_series_operator;
extern const TabularOperator mv_apply_operator;
extern const TabularOperator mv_expand_operator;
extern const TabularOperator old_mv_expand_operator;
extern const TabularOperator parse_kv_operator;
extern const TabularOperator parse_operator;
extern const TabularOperator parse_where_operator;
extern const TabularOperator partition_operator;
extern const TabularOperator print_operator;
extern const TabularOperator project_away_operator;
extern const TabularOperator project_keep_operator;
extern const TabularOperator project_operator;
extern const TabularOperator project_rename_operator;
extern const TabularOperator project_reorder_operator;
extern const TabularOperator range_operator;
extern const TabularOperator reduce_operator;
extern const TabularOperator render_operator;
extern const TabularOperator sample_distinct_operator;
extern const TabularOperator sample_operator;
extern const TabularOperator scan_operator;
extern const TabularOperator search_operator;
extern const TabularOperator serialize_operator;
extern const TabularOperator sort_operator;
extern const TabularOperator summarize_operator;
extern const TabularOperator take_operator;
extern const TabularOperator top_hitters_operator;
extern const TabularOperator top_nested_operator;
extern const TabularOperator top_operator;
extern const TabularOperator union_operator;
extern const TabularOperator where_operator;

/* The Parser's read_stage. */
const Stage *operators_read_stage(Parser *parser, bool at_head);

/* Ended by NULL. */
const TabularOperator *const *operators_all(void);

/* The first of its names. */
const char *operator_name(Compiler *compiler, const TabularOperator *definition);

/* Parts that several operators use. */

/* Moves a list to the arena, to be an operator's syntax. */
const Vec *operator_list(Parser *parser, Vec list);
const void *operator_parse_assignments(Parser *parser);
const void *operator_parse_expression(Parser *parser);

/* Groups by the keys and computes the aggregates; both are Assignments. */
Select *summarize_rows(Scope scope, Select *input, Vec keys, Vec aggregates);

/* The first half of that, on an ungrouped Select. Returns the keys' Columns. */
Vec summarize_by(Scope scope, Select *select, Vec keys, Aggregation *aggregation);

/* What the aggregate gives for none of the rows of `input`. */
Scalar *summarize_of_nothing(Scope scope, const Select *input, const Assignment *aggregate);

/* Adds or replaces the columns; the list is of Assignments. */
Select *extend_rows(Scope scope, const void *assignments, Select *input);

/* Syntax that the compiler makes up. */
const Node *operator_name_node(Compiler *compiler, const char *name);
const Node *operator_call_node(Compiler *compiler, const char *function, Vec arguments);
const Assignment *operator_assignment(Compiler *compiler, const char *name, const Node *value);

/* The plugins of `evaluate`. `schema` has Declarations, and NULL for a `*`; it may be empty. */
Select *plugin_bag_unpack(Scope scope, const Node *call, Vec schema, Select *input);
Select *plugin_ipv4_lookup(Scope scope, const Node *call, Vec schema, Select *input);
Select *plugin_pivot(Scope scope, const Node *call, Vec schema, Select *input);
Select *plugin_rolling_percentile(Scope scope, const Node *call, Vec schema, Select *input);

/* Fails with "the plugin takes WHAT" unless it holds. */
void plugin_require(Compiler *compiler, const Node *call, bool holds, const char *what);

/* The column of `select` that an argument must name. */
const Column *plugin_column(Compiler *compiler, const Node *call, int argument,
							const Select *select);

/* Runs a query now, for the distinct values of a string over an ungrouped fork. Sorted by bytes. */
Vec plugin_distinct_texts(Compiler *compiler, Select *select, Scalar *text);

/* table: pattern | expression; the list is separated by commas. */
Vec operator_parse_tables(Parser *parser);

/* Binds the Nodes of such a list, and adds them to `input`, which may be NULL. Gives Selects. */
Vec union_bind_tables(Scope scope, Select *input, Vec tables, bool is_fuzzy);

/* Puts first a column with the name of each Select: its own, or `unnamed` and its position. */
void union_label(Compiler *compiler, Vec selects, const char *column, const char *unnamed);

/* Matches the columns by name and type. An inner union keeps only those that all have. */
Select *union_rows(Compiler *compiler, Vec selects, bool is_inner);

/* An optional `in (table, ...)`. Without it and without an input, all tables are bound. */
Vec search_parse_tables(Parser *parser);
Vec search_bind_tables(Scope scope, Select *input, Vec tables);

/* The predicate of `search` and `find`, in which a bare string searches the columns. */
const Node *search_parse_predicate(Parser *parser);
Scalar *search_bind_predicate(Scope scope, const Node *node, bool is_case_sensitive);

/* Sorts by the Orderings. */
Select *sort_rows(Scope scope, Select *input, Vec orderings);

/* Makes the two Selects, which select_nest has just made, the sides of one. It has no columns. */
Select *join_selects(Compiler *compiler, const char *keywords, const Select *left,
					 const Select *right, Scalar *on);
