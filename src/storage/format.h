/*
 * format.h - what is on a table's pages. docs/storage.md explains how they change.
 *
 *   metapage -> index pages -> directory pages -> an entry per segment
 *   entry    -> its only stripe, or a segment page -> stripes, reservations and tail pages
 *            -> a chain of log pages
 *
 * Contents start after the standard page header and end at pd_lower. Numbers are little-endian.
 */
#pragma once

#include "postgres.h"

#include "storage/bufpage.h"

#include "core/column/rows.h"
#include "core/column/value.h"

#define FORMAT_MAGIC 0x53474f4c /* "LOGS" */
#define FORMAT_VERSION 1
#define META_BLOCK 0

typedef enum PageKind
{
	PAGE_FREE,
	PAGE_META,
	PAGE_INDEX,
	PAGE_DIRECTORY,
	PAGE_SEGMENT,
	PAGE_TAIL,
	PAGE_STRIPE,
	PAGE_LOG,
} PageKind;

/* The special space of every page. */
typedef struct PageTrailer
{
	uint64 stamp;     /* of the allocation that the page belongs to */
	BlockNumber next; /* in a log; 0 at its end */
	uint32 kind;
} PageTrailer;

#define PAGE_CAPACITY (BLCKSZ - MAXALIGN(SizeOfPageHeaderData) - sizeof(PageTrailer))

/* Stamps are never issued twice, so a reader can tell that a page has been reused. */
typedef struct PageRef
{
	uint64 stamp; /* 0 when there is no page */
	BlockNumber block;
	uint32 unused;
} PageRef;

typedef struct Extent
{
	BlockNumber first;
	uint32 count;
} Extent;

/* A row that INSERT ... ON CONFLICT may still take back. */
typedef struct Speculation
{
	uint64 row;
	TransactionId xid; /* invalid in a free slot */
	uint32 token;
} Speculation;

#define MAX_SEGMENTS 8000000 /* TIDs have 40 bits for rows */
#define MAX_INDEX_PAGES 544
#define MAX_SPECULATIONS 32
#define MAX_FREE_EXTENTS 640

typedef struct Meta
{
	uint32 magic;
	uint32 version;
	uint64 next_stamp;
	BlockNumber end_block; /* all from here on is free, wherever the file ends */
	uint32 segment_count;
	uint32 first_unsettled;
	BlockNumber first_directory;
	BlockNumber index[MAX_INDEX_PAGES];
	Speculation speculations[MAX_SPECULATIONS];
	uint32 free_count;
	Extent free[MAX_FREE_EXTENTS]; /* ascending, never adjacent */
} Meta;

/* An index page has one for each directory page. It may lag, but only by being too wide. */
typedef struct DirectorySummary
{
	KeyRange time_range;
	uint32 row_count;
	BlockNumber block;
	uint32 segment_count; /* that have rows */
	int16 time_attribute; /* 0 unless all segments are settled and agree on it */
	uint16 is_settled;
} DirectorySummary;

typedef enum PieceKind
{
	PIECE_NONE,
	PIECE_RESERVED, /* a running transaction holds the rows in memory */
	PIECE_STRIPE,
	PIECE_HOLES, /* keeps tail pages from bringing removed rows back */
} PieceKind;

/* Transaction ids have 64 bits. */
#define FROZEN_XID ((uint64) 2)
#define NO_XID PG_UINT64_MAX

/*
 * A range of a segment's rows. A stripe with several writers or with holes has two more columns
 * after the attributes: each row's xid, and its cid, which is null for a hole.
 */
typedef struct Piece
{
	PageRef pages;         /* the first of consecutive pages with one stamp */
	uint64 size;           /* of the stripe */
	uint64 newest_xid;     /* without writer columns, that of every row */
	uint64 unresolved_xid; /* all older writers have committed */
	uint32 cid;            /* without writer columns, that of every row */
	uint32 first;
	uint32 count;
	uint32 hole_count;
	uint32 raw_kilobytes;
	uint32 checksum; /* of the stripe */
	uint16 attribute_count;
	uint8 kind;
	uint8 has_writer_columns;
	uint32 unused;
} Piece;

typedef struct DirectoryEntry
{
	Piece only_piece; /* without a segment page */
	PageRef segment_page;
	PageRef log;
	union
	{
		uint32 row_end;   /* without a segment page: how many numbers were issued */
		uint32 opened_at; /* with one: when the segment was made, in seconds since 2000 */
	};
	uint8 has_new_holes; /* at which indexes may still point */

	/* A settled segment takes no more rows and has only stripes. The rest describes those. */
	uint8 is_settled;
	uint8 time_has_nulls;
	uint8 unused;
	uint32 row_count;
	int32 time_attribute;
	KeyRange time_range;
} DirectoryEntry;

#define ENTRIES_PER_PAGE ((uint32) (PAGE_CAPACITY / sizeof(DirectoryEntry)))
#define SUMMARIES_PER_PAGE ((uint32) (PAGE_CAPACITY / sizeof(DirectorySummary)))

/* A segment page has this, then the pieces in order, the tail pages, and a byte per attribute. */
typedef struct SegmentHead
{
	uint32 next_row;
	uint32 raw_kilobytes;
	uint32 new_tail_rows; /* since the segment was last sealed */
	uint16 new_stripes;   /* likewise */
	uint16 piece_count;
	uint16 tail_count;
	uint16 attribute_count;
	int16 time_attribute;
	uint8 is_closed;    /* it issues no more numbers */
	uint8 tail_is_open; /* rows may be added to the last tail page */
} SegmentHead;

typedef struct TailPage
{
	uint64 stamp;
	BlockNumber block;
	uint32 lowest_row;
	uint32 highest_row;
	uint32 row_count;
} TailPage;

#define MAX_PIECES 64
#define MAX_TAIL_PAGES 76

/* A tail page has such rows, 8-byte aligned, in any order. One that a piece covers is obsolete. */
typedef struct TailRow
{
	uint32 checksum; /* of the rest */
	uint32 size;
	uint64 xid;
	uint32 cid;
	uint32 row;
	uint8 data[]; /* see packed_row.h */
} TailRow;

typedef enum ChangeKind
{
	CHANGE_LOCK,
	CHANGE_DELETE,
	CHANGE_UPDATE,
	CHANGE_MOVE,   /* to another partition */
	CHANGE_CANCEL, /* the writer took its row back: nobody ever sees it */
} ChangeKind;

/* A log page has these. Consecutive rows have consecutive successors. */
typedef struct Change
{
	uint64 xid;
	uint64 successor;
	uint32 cid;
	uint32 first;
	uint32 count;
	uint8 kind;
	uint8 lock_mode; /* 0 to 3: key share, share, no key update, update */
	uint16 unused;
} Change;

StaticAssertDecl(sizeof(Meta) <= PAGE_CAPACITY, "logs_am needs pages of at least 8 kB");
StaticAssertDecl(MAX_SEGMENTS / ENTRIES_PER_PAGE / SUMMARIES_PER_PAGE < MAX_INDEX_PAGES,
				 "the metapage must reach all segments");

static inline uint32
piece_end(const Piece *piece)
{
	return piece->first + piece->count;
}

static inline Extent
piece_extent(const Piece *piece)
{
	return (Extent){piece->pages.block, (piece->size + PAGE_CAPACITY - 1) / PAGE_CAPACITY};
}

static inline uint64
row_number(uint32 segment, uint32 row)
{
	return (uint64) segment * STRIPE_MAX_ROWS + row;
}

static inline uint32
row_segment(uint64 number)
{
	return (uint32) (number / STRIPE_MAX_ROWS);
}

static inline uint32
row_in_segment(uint64 number)
{
	return (uint32) (number % STRIPE_MAX_ROWS);
}
