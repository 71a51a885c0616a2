/* The live blocks that were recorded, by address, for whichever thread frees them. It keeps the marks of
   agent/heap/block_filter.h up to date.

   Each 64 KB of addresses belongs to one of many tables. Allocators keep the blocks of different threads apart, so two
   threads seldom want one table at once. */
#ifndef LC_AGENT_HEAP_BLOCKS_H
#define LC_AGENT_HEAP_BLOCKS_H

#include "agent/heap/site_table.h"

/* False if it had to be left out. If its address was there already, that block was freed in some way that has no hook,
   and is now in `*replaced`; otherwise the key there is 0.
   With `for_good` its mark stays set, which spares threads from writing to marks that they share. */
bool lc_blocks_add(lc_site_entry block, bool for_good, lc_site_entry *replaced);
/* The same for the deferred block, which goes to `*block`. Its key is 0 if `free` took it first. */
bool lc_blocks_add_deferred(lc_site_entry *block, lc_site_entry *replaced);

/* With several threads, each one's newest block may be pending, as one thread's is deferred: it is not yet counted as
   live, and lies in a slot that its address chooses, where any `free` finds it without a lock. False if that is taken.
 */
bool lc_blocks_leave_pending(lc_site_entry block);
bool lc_blocks_is_pending(uint64_t address);
/* Removes a pending block and returns it. Its key is 0 if there was none. */
lc_site_entry lc_blocks_take_pending(uint64_t address);
/* Moves it to its table, as lc_blocks_add_deferred does. Unless it `may_wait`, it may stay pending. */
bool lc_blocks_add_pending(uint64_t address, bool may_wait, lc_site_entry *block, lc_site_entry *replaced);

/* Removes a block from its table, and returns it. Its key is 0 if there was none. */
lc_site_entry lc_blocks_take(uint64_t address);

/* Empties the tables. A child of fork has not inherited their memory, and may have inherited their locks. */
void lc_blocks_forget(bool after_fork);

#endif
