/* A hash table from keys other than 0 to a site and a size. A zeroed table is empty. Its owner does the locking. */
#ifndef LC_AGENT_HEAP_SITE_TABLE_H
#define LC_AGENT_HEAP_SITE_TABLE_H

#include <stdint.h>

#include "agent/heap/pages.h"

typedef struct {
    uint64_t key;
    union {
        struct {
            uint64_t site : 24, bytes : 40;
        };
        uint64_t both;
    };
} lc_site_entry;

#define LC_MOST_SITES ((UINT32_C(1) << 24) - 1)
#define LC_MOST_BYTES ((UINT64_C(1) << 40) - 1)

/* In one store: a load of the whole would have to wait for two. */
static inline lc_site_entry lc_site_entry_of(uint64_t key, uint32_t site, uint64_t bytes) {
    return (lc_site_entry){.key = key, .both = (bytes < LC_MOST_BYTES ? bytes : LC_MOST_BYTES) << 24 | site};
}

typedef struct {
    lc_pages pages;
    size_t count, capacity;
} lc_site_table;

bool lc_site_table_grow(lc_site_table *table);

/* One multiplication alone leaves long runs for some of the strides that allocators use. */
static inline size_t lc_site_table_home(const lc_site_table *table, uint64_t key) {
    key *= 0xbf58476d1ce4e5b9U;
    return (key ^ key >> 32) * 0x9e3779b97f4a7c15U >> __builtin_clzll(table->capacity - 1);
}

static inline size_t lc_site_table_place(const lc_site_table *table, uint64_t key) {
    const lc_site_entry *entries = table->pages.start;
    size_t at = lc_site_table_home(table, key);
    while (entries[at].key && entries[at].key != key) at = (at + 1) & (table->capacity - 1);
    return at;
}

/* The key's entry, added with zeros if it is new; or NULL if there is no memory. It holds until the table changes. */
static inline lc_site_entry *lc_site_table_at(lc_site_table *table, uint64_t key) {
    if (2 * table->count >= table->capacity && !lc_site_table_grow(table)) return NULL;
    lc_site_entry *entry = (lc_site_entry *)table->pages.start + lc_site_table_place(table, key);
    table->count += !entry->key;
    entry->key = key;
    return entry;
}

/* Removes the key's entry and returns it. Its key is 0 if there was none. */
static inline lc_site_entry lc_site_table_take(lc_site_table *table, uint64_t key) {
    if (!table->count) return (lc_site_entry){0};
    lc_site_entry *entries = table->pages.start;
    size_t mask = table->capacity - 1, hole = lc_site_table_place(table, key);
    lc_site_entry taken = entries[hole];
    if (!taken.key) return taken;
    table->count--;
    /* Closes the gap, so that a search for a later entry still reaches it. */
    for (size_t next = hole; entries[next = (next + 1) & mask].key;) {
        size_t displacement = (next - lc_site_table_home(table, entries[next].key)) & mask;
        if (displacement >= ((next - hole) & mask)) entries[hole] = entries[next], hole = next;
    }
    entries[hole] = (lc_site_entry){0};
    return taken;
}

#endif
