#include "postgres.h"

#include "access/multixact.h"
#include "catalog/storage.h"
#include "catalog/storage_xlog.h"
#include "storage/bufmgr.h"
#include "storage/smgr.h"
#include "utils/snapmgr.h"

#include "am/files.h"
#include "am/load/known_files.h"
#include "am/moves.h"
#include "storage/write_buffer.h"

static SMgrRelation
create_forks(const RelFileLocator *locator, char persistence)
{
	SMgrRelation storage = RelationCreateStorage(*locator, persistence, true);

	if (persistence == RELPERSISTENCE_UNLOGGED)
	{
		smgrcreate(storage, INIT_FORKNUM, false);
		log_smgrcreate(locator, INIT_FORKNUM);
		smgrimmedsync(storage, INIT_FORKNUM);
	}
	return storage;
}

void
file_create(Relation table, const RelFileLocator *locator, char persistence,
			TransactionId *frozen_xid, MultiXactId *oldest_multixact)
{
	/* The old file comes back if the TRUNCATE is rolled back. */
	write_buffer_flush(table);

	/* Of an existing table, only TRUNCATE asks for a new file: a rewrite makes a new table. */
	known_files_forget(table);
	if (locator_file(locator) != table->rd_rel->relfilenode)
		moves_record_truncate(table, locator_file(locator));

	*frozen_xid = RecentXmin;
	*oldest_multixact = GetOldestMultiXactId();
	smgrclose(create_forks(locator, persistence));
}

void
file_truncate(Relation table)
{
	write_buffer_discard(table);
	known_files_forget(table);
	moves_record_truncate(table, table->rd_rel->relfilenode);
	RelationTruncate(table, 0);
}

void
file_copy(Relation table, const RelFileLocator *locator)
{
	char persistence = table->rd_rel->relpersistence;

	write_buffer_flush(table);
	FlushRelationBuffers(table);

	SMgrRelation copy = create_forks(locator, persistence);

	RelationCopyStorage(RelationGetSmgr(table), copy, MAIN_FORKNUM, persistence);
	moves_record_copy(table, locator_file(locator));
	RelationDropStorage(table);
	smgrclose(copy);
}
