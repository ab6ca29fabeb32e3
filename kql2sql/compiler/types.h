/*
 * types.h - KQL's scalar types and their constants.
 */
#pragma once

#include "compiler/context.h"

typedef enum KqlType
{
	TYPE_NONE,
	TYPE_BOOL,
	TYPE_INT,
	TYPE_LONG,
	TYPE_DECIMAL,
	TYPE_REAL,
	TYPE_STRING,
	TYPE_DATETIME,
	TYPE_TIMESPAN,
	TYPE_GUID,
	TYPE_DYNAMIC,

	/* Only in the signatures of builtins. */
	TYPE_ANY,
	TYPE_KEY,       /* any but dynamic */
	TYPE_PRINTED,   /* any, passed through tostring() */
	TYPE_PACKED,    /* any, as a dynamic value that holds it */
	TYPE_CONDITION, /* a bool of which only truth matters */
	TYPE_SAME,      /* as a result: the first argument's type */
} KqlType;

typedef struct KqlTypeInfo
{
	const char *name;
	const char *aliases;
	const char *sql;
	const char *catalog_schema;
	const char *catalog_name;
	const char *conversion; /* the KQL function */
	const char *alphabet;   /* all that a printed value can have, in lower case; NULL for any */
} KqlTypeInfo;

const KqlTypeInfo *type_info(KqlType type);

/* TYPE_NONE if there is no such type. */
KqlType type_named(const char *name);
KqlType type_in_catalog(const char *schema, const char *name);

static inline const char *
type_name(KqlType type)
{
	return type_info(type)->name;
}

static inline bool
type_is_integer(KqlType type)
{
	return type == TYPE_INT || type == TYPE_LONG;
}

/* Numbers widen in the order of the enum. */
static inline bool
type_is_number(KqlType type)
{
	return type >= TYPE_INT && type <= TYPE_REAL;
}

typedef struct Constant
{
	KqlType type;
	bool is_null;
	int64_t integer; /* also a bool, and the ticks of a datetime or timespan */
	double real;
	const char *text; /* a string, decimal or guid; the JSON of a dynamic */

	/* For a dynamic: the Constants in it at any depth, and whether it has a bag anywhere. */
	Vec elements;
	bool has_bag;
} Constant;

Constant *constant_of_integer(Compiler *compiler, KqlType type, int64_t value);
Constant *constant_of_real(Compiler *compiler, double value);
Constant *constant_of_text(Compiler *compiler, KqlType type, const char *text);
Constant *constant_null(Compiler *compiler, KqlType type);

/* The text of a value that is not null, which both PostgreSQL and JSON read. */
const char *constant_text(Compiler *compiler, const Constant *constant);

#define TIMESPAN_UNITS_HINT "The units of a timespan are d, h, m, s, ms, microsecond and tick."
