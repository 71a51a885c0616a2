/* The process's allocations, added up by site: a stack on one thread, zones and a type. It holds the live blocks, so
   its memory grows with them and with the sites. Pure bookkeeping: its owner does the locking and the sending.

   It is kept here and not in the recorder because a record for every call would cost several times the call itself. */
#ifndef LC_AGENT_HEAP_LEDGER_H
#define LC_AGENT_HEAP_LEDGER_H

#include "agent/heap/table.h"
#include "wire/heap.h"

typedef struct {
    lc_pages pages;
    uint32_t count;
} lc_list;

/* Zeroed while it is empty. Sites count from 1. */
typedef struct {
    lc_list sites, mappings;
    lc_list changed, off_peak; /* sites with news; and those whose part of the peak may yet change */
    lc_table site_by_hash, blocks;
    uint64_t fleeting; /* the site and size of the block that agent/heap/presence.h calls so */
    struct {
        uint64_t bytes;
        uint32_t count, site;
    } run; /* the latest quick counts, all at one site, which belong in its news */
    int64_t live, peak;
    uint64_t peak_number, settled_peak_number;
    bool lacks_memory; /* so something was left out */
} lc_ledger;

/* Empties it and `lc_presence`, which belongs to the process's one ledger. Its memory is left for a copy to free. */
void lc_ledger_start_afresh(lc_ledger *ledger);
void lc_ledger_free(lc_ledger *ledger);

/* The site with this hash, which `is_new` if it had to be added; or 0. */
uint32_t lc_ledger_site(lc_ledger *ledger, uint64_t hash, uint64_t type, bool *is_new);
void lc_ledger_set_type(lc_ledger *ledger, uint32_t number, uint64_t type);

/* Counts an allocation at the site of this number, which stands for `count` of them, and `bytes` in all. */
void lc_ledger_count(lc_ledger *ledger, uint32_t number, uint64_t bytes, double count);

void lc_ledger_start_block(lc_ledger *ledger, lc_entry block);
/* The same, and cheaper if the block is freed before the next one starts. */
void lc_ledger_start_fleeting_block(lc_ledger *ledger, lc_entry block);
/* Counts one allocation and starts its fleeting block, if that needs no other work. Otherwise it does nothing. */
bool lc_ledger_count_quickly(lc_ledger *ledger, uint32_t number, uint64_t address, uint64_t bytes);
/* The key is 0 if no such block was live. */
lc_entry lc_ledger_end_block(lc_ledger *ledger, uint64_t address);

void lc_ledger_map(lc_ledger *ledger, uint32_t number, uint64_t start, uint64_t size);
/* Takes whole pages out of the mappings that they overlap. Returns whether there were any. */
bool lc_ledger_unmap(lc_ledger *ledger, uint64_t start, uint64_t size);

/* At most how many changes are waiting. */
uint32_t lc_ledger_news(lc_ledger *ledger);
/* Hands over some of what has changed since it was last asked, and returns the number of rows. */
uint32_t lc_ledger_take_news(lc_ledger *ledger, lc_wire_heap_change *rows, uint32_t room);

#endif
