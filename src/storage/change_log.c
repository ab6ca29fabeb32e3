#include "postgres.h"

#include "access/xact.h"
#include "utils/hsearch.h"
#include "utils/memutils.h"

#include "pg/allocator.h"
#include "storage/change_log.h"
#include "storage/directory.h"
#include "storage/space.h"

#define CHANGES_PER_PAGE ((uint32) (PAGE_CAPACITY / sizeof(Change)))
#define CACHE_LIMIT ((size_t) 16 << 20)
#define ROWS_PER_GROUP 512

/* One of a row's changes. Links count from 1. */
typedef struct Link
{
	uint32 change;
	uint32 older;
} Link;

typedef struct LogKey
{
	uint64 stamp;
	uint64 file; /* a copy of a file has its stamps, but may come to have other changes */
} LogKey;

struct ChangeLog
{
	LogKey key;
	MemoryContext context;
	ByteBuffer changes;
	ByteBuffer blocks;

	/* Finds a row's changes. It is built on demand, since scans do without. */
	ByteBuffer links;
	uint32 *newest_links[STRIPE_MAX_ROWS / ROWS_PER_GROUP];
	uint32 linked_change; /* all before this one are linked, and some rows of this one */
	uint32 linked_rows;
	TimestampTz linked_in; /* the start of the statement that last looked up a row */
};

static size_t cached_pages;
static size_t pages_after_eviction;
static HTAB *cached_logs;
static ChangeLog empty_log;

const Change *
change_log_changes(const ChangeLog *log, uint32 *count)
{
	*count = log->changes.size / sizeof(Change);
	return (const Change *) log->changes.data;
}

const BlockNumber *
change_log_blocks(const ChangeLog *log, uint32 *count)
{
	*count = log->blocks.size / sizeof(BlockNumber);
	return (const BlockNumber *) log->blocks.data;
}

/* A statement that changes rows all over the table would otherwise read a log for each. */
static void
evict_idle_logs(void)
{
	HASH_SEQ_STATUS scan;
	ChangeLog *log;

	hash_seq_init(&scan, cached_logs);
	while ((log = hash_seq_search(&scan)) != NULL)
	{
		if (log->linked_in == GetCurrentStatementStartTimestamp())
			continue;
		cached_pages -= log->blocks.size / sizeof(BlockNumber);
		MemoryContextDelete(log->context);
		hash_search(cached_logs, &log->key, HASH_REMOVE, NULL);
	}
	pages_after_eviction = cached_pages;
}

static void
add_block(ChangeLog *log, BlockNumber block)
{
	bytes_append(&log->blocks, &block, sizeof(block));
	cached_pages++;
}

static ChangeLog *
cached_log(Store *store, PageRef head)
{
	LogKey key = {head.stamp, store->table->rd_rel->relfilenode};

	if (cached_logs == NULL)
		cached_logs =
			hash_create("logs_am change logs", 16,
						&(HASHCTL){.keysize = sizeof(LogKey), .entrysize = sizeof(ChangeLog)},
						HASH_ELEM | HASH_BLOBS);

	ChangeLog *log = hash_search(cached_logs, &key, HASH_FIND, NULL);

	if (log != NULL)
		return log;
	if (cached_pages > pages_after_eviction + CACHE_LIMIT / BLCKSZ)
		evict_idle_logs();

	MemoryContext context =
		AllocSetContextCreate(TopMemoryContext, "logs_am change log", ALLOCSET_SMALL_SIZES);
	Allocator allocator = context_allocator(context);

	log = hash_search(cached_logs, &key, HASH_ENTER, NULL);
	*log = (ChangeLog){.key = key, .context = context};
	bytes_init(&log->changes, &allocator);
	bytes_init(&log->blocks, &allocator);
	bytes_init(&log->links, &allocator);
	return log;
}

static bool
change_is_valid(const Change *change)
{
	return change->count > 0 && (uint64) change->first + change->count <= STRIPE_MAX_ROWS &&
		   change->kind <= CHANGE_CANCEL && change->lock_mode <= 3;
}

/* Every page but the last is full. The last change of the log may have grown by some rows. */
static void
copy_changes(Store *store, ChangeLog *log, uint32 page_index, BlockNumber block, Page page)
{
	const Change *stored = page_contents(page);
	uint32 stored_count = page_used(page) / sizeof(Change);
	uint32 base = page_index * CHANGES_PER_PAGE;
	uint32 known = log->changes.size / sizeof(Change) - base;

	if (stored_count < Max(known, 1) ||
		(page_trailer(page)->next != 0 && stored_count != CHANGES_PER_PAGE))
		store_damaged(store, block, "the log of deletes has a gap");

	bytes_reserve(&log->changes, (stored_count - known) * sizeof(Change));
	for (uint32 i = known > 0 ? known - 1 : 0; i < stored_count; i++)
	{
		if (!change_is_valid(&stored[i]))
			store_damaged(store, block, "the log of deletes has an invalid entry");
		((Change *) log->changes.data)[base + i] = stored[i];
	}
	log->changes.size = (base + stored_count) * sizeof(Change);
}

ChangeLog *
change_log_read(Store *store, PageRef head)
{
	if (head.stamp == 0)
		return &empty_log;

	ChangeLog *log = cached_log(store, head);

	if (log->blocks.size == 0)
		add_block(log, head.block);
	for (;;)
	{
		uint32 count;
		const BlockNumber *blocks = change_log_blocks(log, &count);
		BlockNumber block = blocks[count - 1];
		PageView view;

		if (!page_open(store, block, PAGE_LOG, head.stamp, &view))
			return NULL;
		copy_changes(store, log, count - 1, block, view.page);

		BlockNumber next = page_trailer(view.page)->next;

		page_close(&view);
		if (next == 0)
			return log;

		/* Floyd's test for a cycle. */
		if (next == blocks[count / 2])
			store_damaged(store, block, "the log of deletes runs in a circle");
		add_block(log, next);
	}
}

ChangeLog *
change_log_of(Store *store, uint32 segment, DirectoryEntry *entry)
{
	ChangeLog *log;

	do
		directory_read(store, segment, entry);
	while ((log = change_log_read(store, entry->log)) == NULL);
	return log;
}

static void
link_row(ChangeLog *log, uint32 row, uint32 change)
{
	uint32 **group = &log->newest_links[row / ROWS_PER_GROUP];

	if (*group == NULL)
		*group = MemoryContextAllocZero(log->context, ROWS_PER_GROUP * sizeof(uint32));

	uint32 *newest = &(*group)[row % ROWS_PER_GROUP];

	*(Link *) bytes_extend(&log->links, sizeof(Link)) = (Link){change, *newest};
	*newest = log->links.size / sizeof(Link);
}

static void
link_new_changes(ChangeLog *log)
{
	uint32 count;
	const Change *changes = change_log_changes(log, &count);

	while (count > 0)
	{
		const Change *change = &changes[log->linked_change];

		for (; log->linked_rows < change->count; log->linked_rows++)
			link_row(log, change->first + log->linked_rows, log->linked_change);
		if (log->linked_change == count - 1)
			break;
		log->linked_change++;
		log->linked_rows = 0;
	}
}

const Change *
change_log_next(ChangeLog *log, uint32 row, uint32 *cursor)
{
	if (*cursor == 0)
	{
		log->linked_in = GetCurrentStatementStartTimestamp();
		link_new_changes(log);

		const uint32 *group = log->newest_links[row / ROWS_PER_GROUP];

		*cursor = group != NULL ? group[row % ROWS_PER_GROUP] : 0;
	}
	else
		*cursor = ((const Link *) log->links.data)[*cursor - 1].older;

	if (*cursor == 0)
		return NULL;
	return (const Change *) log->changes.data +
		   ((const Link *) log->links.data)[*cursor - 1].change;
}

static bool
continues(const Change *run, const Change *change)
{
	return run->xid == change->xid && run->cid == change->cid && run->kind == change->kind &&
		   run->lock_mode == change->lock_mode && run->first + run->count == change->first &&
		   (run->kind != CHANGE_UPDATE || run->successor + run->count == change->successor);
}

static void
add_to_page(Page page, const Change *change)
{
	memcpy((char *) page_contents(page) + page_used(page), change, sizeof(Change));
	page_set_used(page, page_used(page) + sizeof(Change));
}

void
change_log_append(Store *store, uint32 segment, const Change *changes, uint32 count)
{
	DirectoryEntry entry;
	uint32 block_count;
	const BlockNumber *blocks =
		change_log_blocks(change_log_of(store, segment, &entry), &block_count);
	const Change *change = changes;
	BlockNumber block;
	Page page;

	if (block_count == 0)
	{
		entry.log = space_allocate(store, 1);
		block = entry.log.block;
		page = store_edit_new(store, block, PAGE_LOG, entry.log.stamp);
		add_to_page(page, change++);
		directory_write(store, segment, &entry);
	}
	else
	{
		block = blocks[block_count - 1];
		page = store_edit(store, block, PAGE_LOG, entry.log.stamp);
	}

	for (; change < changes + count; change++)
	{
		uint32 stored = page_used(page) / sizeof(Change);
		Change *last = (Change *) page_contents(page) + stored - 1;

		if (continues(last, change))
			last->count += change->count;
		else if (stored < CHANGES_PER_PAGE)
			add_to_page(page, change);
		else
		{
			/* A record holds few pages. */
			store_commit(store);
			page = store_edit(store, block, PAGE_LOG, entry.log.stamp);
			block = page_trailer(page)->next = space_allocate(store, 1).block;
			page = store_edit_new(store, block, PAGE_LOG, entry.log.stamp);
			add_to_page(page, change);
		}
	}
	store_commit(store);
}

static PageRef
write_log(Store *store, const Change *changes, uint32 count)
{
	uint32 page_count = (count + CHANGES_PER_PAGE - 1) / CHANGES_PER_PAGE;
	PageRef head = space_allocate(store, page_count);

	store_commit(store);
	for (uint32 i = 0; i < page_count; i++)
	{
		PageTrailer trailer = {head.stamp, i + 1 < page_count ? head.block + i + 1 : 0, PAGE_LOG};
		uint32 first = i * CHANGES_PER_PAGE;

		store_write_page(
			store, head.block + i, trailer,
			span_of(changes + first, Min(count - first, CHANGES_PER_PAGE) * sizeof(Change)));
	}
	return head;
}

void
change_log_compact(Store *store, uint32 segment, ChangeFilter is_needed, const void *context)
{
	DirectoryEntry entry;
	ChangeLog *log = change_log_of(store, segment, &entry);
	uint32 count;
	uint32 kept_count = 0;
	const Change *changes = change_log_changes(log, &count);
	Change *kept = MemoryContextAllocHuge(CurrentMemoryContext, count * sizeof(Change));

	for (uint32 i = 0; i < count; i++)
	{
		if (is_needed(&changes[i], context))
			kept[kept_count++] = changes[i];
	}
	if (kept_count < count)
	{
		uint32 block_count;
		const BlockNumber *blocks = change_log_blocks(log, &block_count);

		entry.log = kept_count > 0 ? write_log(store, kept, kept_count) : (PageRef){0};
		directory_write(store, segment, &entry);
		for (uint32 i = 0; i < block_count; i++)
			space_free(store, (Extent){blocks[i], 1});
		store_commit(store);
	}
	pfree(kept);
}
