/* Entering allocations and frees in the ledger. These keep errno. One that
   interrupts another on its thread, from a handler of the program's, is counted as lost. */
#ifndef LC_AGENT_HEAP_EVENTS_H
#define LC_AGENT_HEAP_EVENTS_H

#include "agent/heap/site_table.h"

typedef struct {
    const void *address; /* NULL for an object whose end is never seen */
    size_t size;
    uint64_t type;      /* the address of a Julia type, or 0 */
    double probability; /* that it was sampled */
    bool is_mapping;
    uint32_t site; /* from lc_allocation_site, which now gets the type; or 0 */
} lc_allocation;

/* With the calling hook's stack. */
void lc_note_allocation(const lc_allocation *allocation);

/* The same in fewer steps, for a native block while every one is wanted. `return_address` is where the hook's lies.
   Returns the block. */
void *lc_note_exact_block(void *block, size_t size, void *const *return_address);
/* Before a thread gives back its lc_agent_thread. */
void lc_heap_end_thread(void);

/* The site of the calling hook's stack, for an allocation that will be noted later, from elsewhere; or 0. */
uint32_t lc_allocation_site(uint64_t type);

/* Call these before the memory is given back, so that they come before the next allocation there.
   The first returns the block, whose key is 0 if it was not in the ledger; the second whether any of it was. */
lc_site_entry lc_note_free(const void *address);
bool lc_note_unmapping(const void *start, size_t size);
/* For a block that realloc could not resize after all. */
void lc_note_still_live(lc_site_entry block);

#endif
