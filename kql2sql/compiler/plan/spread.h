/*
 * spread.h - groups in two steps where the rows lie on other servers, and would else be fetched.
 */
#pragma once

#include "compiler/plan/select.h"

/* Rewrites a complete Select in place, if that helps. Its outputs stay the same objects. */
void select_spread(Compiler *compiler, Select *select);
