/*
 * settings.h - the executor's settings and its memory limit.
 */
#pragma once

#include "postgres.h"

typedef enum VectorizeMode
{
	VECTORIZE_OFF,
	VECTORIZE_ON,
	VECTORIZE_REQUIRE
} VectorizeMode;

typedef enum ReadAheadMode
{
	READ_AHEAD_OFF,
	READ_AHEAD_AUTO,
	READ_AHEAD_ON
} ReadAheadMode;

extern int read_ahead_mode;
extern int vectorize_mode;
extern bool skipping_enabled;

void define_executor_settings(void);

/* The memory that one node's hash tables may hold before they spill to disk. */
size_t hash_memory_limit(void);
