#include "machine/stalls/shadow_memory.h"

#include <string.h>

void lc_shadow_write(lc_shadow_memory *memory, lc_shadow_store store) {
    memory->stores[memory->store_count++ % LC_SHADOW_STORES] = store;
}

const lc_shadow_store *lc_shadow_last_store(const lc_shadow_memory *memory, uint64_t address, size_t size) {
    for (uint32_t back = 1; back <= LC_MIN(memory->store_count, (uint32_t)LC_SHADOW_STORES); back++) {
        const lc_shadow_store *store = &memory->stores[(memory->store_count - back) % LC_SHADOW_STORES];
        if (store->address < address + size && address < store->address + store->size) return store;
    }
    return NULL;
}

bool lc_shadow_read(lc_shadow_memory *memory, uint64_t address, size_t size, uint64_t *value) {
    uint64_t within = address % LC_SHADOW_BLOCK, start = address - within;
    if (within + size > LC_SHADOW_BLOCK) return false;
    uint32_t at = 0;
    while (at < memory->block_count && memory->blocks[at].address != start) at++;
    if (at == LC_SHADOW_BLOCKS) return false;
    if (at == memory->block_count) {
        memory->block_count++;
        memory->blocks[at].address = start;
        memory->blocks[at].is_readable =
            memory->reader.read(memory->reader.context, start, memory->blocks[at].bytes, LC_SHADOW_BLOCK);
    }
    if (!memory->blocks[at].is_readable) return false;
    *value = 0;
    memcpy(value, memory->blocks[at].bytes + within, size);
    return true;
}
