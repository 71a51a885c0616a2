#include "agent/heap/site_table.h"

enum { FIRST_CAPACITY = 256 };

__attribute__((noinline)) bool lc_site_table_grow(lc_site_table *table) {
    lc_site_table grown = {.count = table->count,
                           .capacity = table->capacity < FIRST_CAPACITY ? FIRST_CAPACITY : 2 * table->capacity};
    if (!lc_pages_reserve(&grown.pages, grown.capacity * sizeof(lc_site_entry))) return false;
    const lc_site_entry *old = table->pages.start;
    for (size_t i = 0; i < table->capacity; i++)
        if (old[i].key) ((lc_site_entry *)grown.pages.start)[lc_site_table_place(&grown, old[i].key)] = old[i];
    lc_pages_free(&table->pages);
    *table = grown;
    return true;
}
