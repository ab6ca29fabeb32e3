/*
 * text_fields.h - the fields of syslog, access logs and PostgreSQL's logs, and the level of others.
 */
#pragma once

#include "ingest/text_log.h"

typedef struct TimedLine
{
	ByteSpan line;
	ByteSpan time; /* inside `line`, or empty */
} TimedLine;

/*
 * Whether the line is of that kind. If so, its fields are added to `values`, unless that is NULL.
 */
bool text_fields_split(TextKind kind, TextStyle style, TimedLine timed, NamedValues *values);
