/* One thread's allocations and frees, added up by site: a stack on one thread, zones and a type. Pure bookkeeping: its
   keeper does the locking and the sending.

   A block that another thread allocated is taken off that thread's site, but in the ledger of the thread that frees it.
   A row's live size may therefore be negative, and the recorder adds up the rows of all ledgers.

   It is kept here and not in the recorder because a record for every call would cost several times the call itself. */
#ifndef LC_AGENT_HEAP_LEDGER_H
#define LC_AGENT_HEAP_LEDGER_H

#include "agent/heap/lock.h"
#include "agent/heap/peak.h"
#include "agent/heap/site_table.h"
#include "wire/heap.h"

typedef struct {
    lc_wire_heap_change updates;
    int64_t live;
    /* What was live at the peak of that size. If a later peak has come since `live` changed, it is `live`. */
    int64_t peak, at_peak, told_at_peak;
    uint32_t next_changed, next_off_peak;
    bool is_changed, is_off_peak;
} lc_ledger_row;

/* Zeroed while it is empty, and never moved. Sites are numbered for the process and rows for the ledger, from 1. */
typedef struct lc_ledger {
    /* The keeper's. */
    lc_lock lock;
    struct lc_ledger *next;
    atomic_bool is_listed, is_overdue;
    uint32_t events_until_clock;

    lc_credit credit;
    struct {
        struct {
            uint64_t bytes;
            uint32_t count, row, site;
        } run; /* the latest quick counts, all in one row, which belong in its updates */
        lc_pages rows;
        uint32_t row_count, changed_count;
        uint32_t first_changed, first_off_peak; /* lists: rows with updates; those whose part of the peak may change */
        lc_site_table row_by_key;               /* odd keys are hashes, and even ones are twice a site */
        uint32_t recent_rows[128];              /* by the low bits of their sites */
        int64_t settled_peak;
        bool lacks_memory; /* so something was left out */
        /* Most threads need no more than these, and so no mapping. */
        lc_ledger_row first_rows[16];
        lc_site_entry first_keys[64];
    } totals;
} lc_ledger;

/* Empties it. A child of fork has not inherited its mappings. */
void lc_ledger_clear(lc_ledger *ledger, bool after_fork);
/* Forgets what ledgers share: the sites' numbers, the live blocks and mappings, and the peak. */
void lc_ledgers_forget_shared(bool after_fork);

/* The row of the site with this hash, which `is_new` if it had to be added; or 0. */
uint32_t lc_ledger_row_of_hash(lc_ledger *ledger, uint64_t hash, uint64_t type, bool *is_new);
/* The row for a site of any ledger's; or 0. */
uint32_t lc_ledger_row_of_site(lc_ledger *ledger, uint32_t site);
uint32_t lc_ledger_site_in(const lc_ledger *ledger, uint32_t row);
void lc_ledger_set_type(lc_ledger *ledger, uint32_t row, uint64_t type);

/* Counts an allocation that stands for `count` of them, and `bytes` in all. */
void lc_ledger_count(lc_ledger *ledger, uint32_t row, uint64_t bytes, double count);

void lc_ledger_start_block(lc_ledger *ledger, uint32_t row, uint64_t address, uint64_t bytes);
/* The same while every block is recorded. With one thread, it is cheaper if it is freed before the next one starts. */
void lc_ledger_start_exact_block(lc_ledger *ledger, uint32_t row, uint64_t address, uint64_t bytes);
/* Counts one allocation and starts its block, if that needs no other work. Otherwise they do nothing. The first is for
   a process with one thread, and leaves the block deferred; the second leaves it pending. */
bool lc_ledger_count_quickly(lc_ledger *ledger, uint32_t row, uint64_t address, uint64_t bytes);
bool lc_ledger_count_on_credit(lc_ledger *ledger, uint32_t row, uint64_t address, uint64_t bytes);
/* Counts the deferred block and its own pending one as live. Unless it `may_wait` for a lock, they may stay so. */
void lc_ledger_commit_newest(lc_ledger *ledger, bool may_wait);
/* For a block that is not pending. The key is 0 if no such block was live. */
lc_site_entry lc_ledger_end_block(lc_ledger *ledger, uint64_t address);

void lc_ledger_map(lc_ledger *ledger, uint32_t row, uint64_t start, uint64_t size);
/* Takes whole pages out of the mappings that they overlap. Returns whether there were any. */
bool lc_ledger_unmap(lc_ledger *ledger, uint64_t start, uint64_t size);

/* How many changes are waiting. */
uint32_t lc_ledger_updates(lc_ledger *ledger);
/* Hands over some of what has changed since it was last asked, and returns the number of rows. */
uint32_t lc_ledger_take_updates(lc_ledger *ledger, lc_wire_heap_change *rows, uint32_t room);

#endif
