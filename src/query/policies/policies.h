/*
 * policies.h - retention, stored functions and update policies; see docs/policies.md.
 *
 * A policy is stored as a trigger, so it is transactional, follows its table, and is restored after
 * the table's rows. guard.c sees to it that only an owner can make one.
 */
#pragma once

void policies_init(void);
