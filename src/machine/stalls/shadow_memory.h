/* The program's memory as a look ahead sees it: its own stores, over a few blocks that it has read. */
#ifndef LC_MACHINE_STALLS_SHADOW_MEMORY_H
#define LC_MACHINE_STALLS_SHADOW_MEMORY_H

#include "machine/stalls/lookahead.h"

/* Each block costs a system call. */
enum { LC_SHADOW_BLOCK = 256, LC_SHADOW_BLOCKS = 24, LC_SHADOW_STORES = 48 };

typedef struct {
    uint64_t address, value;
    uint16_t size, step;
    bool is_known;
} lc_shadow_store;

/* Start by setting `reader`, and the counts to 0. */
typedef struct {
    lc_memory_reader reader;
    uint32_t block_count, store_count;
    struct {
        uint64_t address;
        bool is_readable;
        uint8_t bytes[LC_SHADOW_BLOCK];
    } blocks[LC_SHADOW_BLOCKS];
    lc_shadow_store stores[LC_SHADOW_STORES]; /* the latest, in a ring */
} lc_shadow_memory;

void lc_shadow_write(lc_shadow_memory *memory, lc_shadow_store store);
/* The latest store that overlaps these bytes, or NULL. */
const lc_shadow_store *lc_shadow_last_store(const lc_shadow_memory *memory, uint64_t address, size_t size);
/* Up to eight bytes of the program's own. False if they cannot be read, or too many blocks have been. */
bool lc_shadow_read(lc_shadow_memory *memory, uint64_t address, size_t size, uint64_t *value);

#endif
