#include "pg/compat.h"

#include <fcntl.h>

#include "storage/bufmgr.h"
#include "storage/fd.h"
#include "storage/smgr.h"

#include "pg/prefetch.h"

/* Before 17 the server asks block by block, which takes as long as not to ask. */
static void
prefetch_in_segment(Relation table, BlockNumber first, uint32 count)
{
#if SERVER_PREFETCHES_RANGES
	smgrprefetch(RelationGetSmgr(table), MAIN_FORKNUM, first, (int) count);
#elif defined(USE_PREFETCH)
	char *base = main_fork_path(table);
	char *path = psprintf(first < RELSEG_SIZE ? "%s" : "%s.%u", base, first / RELSEG_SIZE);
	int file = OpenTransientFile(path, O_RDONLY | PG_BINARY);

	if (file >= 0)
	{
		posix_fadvise(file, (off_t) (first % RELSEG_SIZE) * BLCKSZ, (off_t) count * BLCKSZ,
					  POSIX_FADV_WILLNEED);
		CloseTransientFile(file);
	}
	pfree(path);
	pfree(base);
#endif
}

void
prefetch_blocks(Relation table, BlockNumber first, uint32 count)
{
	if (count == 1)
		PrefetchBuffer(table, MAIN_FORKNUM, first);
	else
		for (uint32 part; count > 0; first += part, count -= part)
		{
			part = Min(count, RELSEG_SIZE - first % RELSEG_SIZE);
			prefetch_in_segment(table, first, part);
		}
}
