/*
 * shards.h - plans for a table that logs_am.create_sharded() has made.
 *
 * postgres_fdw connects, keeps the transactions, and runs the scans side by side. We only write
 * their SQL, since its own lacks partial aggregates, limits on partitions, coalesce, COLLATE and
 * any test of a text that comes out of jsonb.
 */
#pragma once

void shards_init(void);
