#include "agent/heap/blocks.h"

#include "agent/heap/block_filter.h"
#include "agent/heap/lock.h"
#include "base/memory.h"

enum { SHARD_BITS = 8, REGION_BITS = 16, PENDING_BITS = 9 };

typedef struct {
    _Alignas(64) lc_lock lock;
    lc_site_table table;
} shard;

lc_block_filter lc_live_blocks;
static shard shards[1 << SHARD_BITS];
/* An address or 0, and then the site and size as in lc_site_entry. */
static lc_word_pair pending[1 << PENDING_BITS];
static atomic_bool has_been_used;

static shard *shard_of(uint64_t address) {
    return &shards[(address >> REGION_BITS) * 0x9e3779b97f4a7c15U >> (64 - SHARD_BITS)];
}

static inline void change_mark(uint64_t address, int by) {
    _Atomic uint8_t *mark = lc_mark_of(address);
    uint8_t count = atomic_load_explicit(mark, memory_order_relaxed);
    if (count != UINT8_MAX && lc_is_only_thread())
        atomic_store_explicit(mark, (uint8_t)(count + by), memory_order_relaxed);
    else
        while (count != UINT8_MAX && !atomic_compare_exchange_weak(mark, &count, (uint8_t)(count + by))) continue;
}

static inline void mark_for_good(uint64_t address) {
    if (atomic_load_explicit(lc_mark_of(address), memory_order_relaxed) != UINT8_MAX)
        atomic_store_explicit(lc_mark_of(address), UINT8_MAX, memory_order_relaxed);
}

static inline bool add_marked(shard *into, lc_site_entry block, lc_site_entry *replaced) {
    if (!atomic_load_explicit(&has_been_used, memory_order_relaxed)) has_been_used = true;
    lc_site_entry *entry = lc_site_table_at(&into->table, block.key);
    if (!entry || entry->site) change_mark(block.key, -1);
    if (!entry) return false;
    if (entry->site) *replaced = *entry;
    *entry = block;
    return true;
}

bool lc_blocks_add(lc_site_entry block, bool for_good, lc_site_entry *replaced) {
    *replaced = (lc_site_entry){0};
    shard *into = shard_of(block.key);
    if (!lc_lock_take(&into->lock)) return false;
    if (!for_good)
        change_mark(block.key, 1);
    else
        mark_for_good(block.key);
    bool is_added = add_marked(into, block, replaced);
    lc_lock_release(&into->lock);
    return is_added;
}

bool lc_blocks_add_deferred(lc_site_entry *block, lc_site_entry *replaced) {
    *block = *replaced = (lc_site_entry){0};
    uint64_t address = atomic_load_explicit(&lc_live_blocks.deferred, memory_order_acquire);
    shard *into = shard_of(address);
    if (!address) return true;
    if (!lc_lock_take(&into->lock)) return false;
    change_mark(address, 1);
    bool is_added = true;
    if (lc_clear_if_equal(&lc_live_blocks.deferred, address)) {
        *block = (lc_site_entry){.key = address, .both = lc_live_blocks.deferred_site_and_bytes};
        is_added = add_marked(into, *block, replaced);
    } else {
        change_mark(address, -1);
    }
    lc_lock_release(&into->lock);
    return is_added;
}

static lc_word_pair *slot_of(uint64_t address) {
    return &pending[address * 0x9e3779b97f4a7c15U >> (64 - PENDING_BITS)];
}

bool lc_blocks_leave_pending(lc_site_entry block) {
    lc_word_pair *slot = slot_of(block.key);
    mark_for_good(block.key);
    return lc_replace_pair(slot, 0, slot->second, (int64_t)block.key, (int64_t)block.both);
}

bool lc_blocks_is_pending(uint64_t address) {
    return slot_of(address)->first == (int64_t)address;
}

lc_site_entry lc_blocks_take_pending(uint64_t address) {
    lc_word_pair *slot = slot_of(address);
    int64_t found = slot->first;
    lc_site_entry block = {.key = address, .both = (uint64_t)slot->second};
    return found == (int64_t)address && atomic_compare_exchange_strong(&slot->first, &found, 0) ? block
                                                                                                : (lc_site_entry){0};
}

/* The table is locked first, so a `free` that finds the slot empty then finds the block there. */
bool lc_blocks_add_pending(uint64_t address, bool may_wait, lc_site_entry *block, lc_site_entry *replaced) {
    *block = *replaced = (lc_site_entry){0};
    shard *into = shard_of(address);
    if (!lc_blocks_is_pending(address)) return true;
    if (!(may_wait ? lc_lock_take(&into->lock) : lc_lock_try_briefly(&into->lock))) return true;
    int64_t both = slot_of(address)->second;
    bool is_added = true;
    if (lc_replace_pair(slot_of(address), (int64_t)address, both, 0, both)) {
        *block = (lc_site_entry){.key = address, .both = (uint64_t)both};
        is_added = add_marked(into, *block, replaced);
    }
    lc_lock_release(&into->lock);
    return is_added;
}

lc_site_entry lc_blocks_take(uint64_t address) {
    shard *from = shard_of(address);
    if (!lc_lock_take(&from->lock)) return (lc_site_entry){0};
    lc_site_entry block = lc_site_table_take(&from->table, address);
    if (block.key) change_mark(address, -1);
    lc_lock_release(&from->lock);
    return block;
}

void lc_blocks_forget(bool after_fork) {
    lc_live_blocks.deferred = 0;
    if (!atomic_exchange(&has_been_used, false)) return;
    /* Only a mark that is set is written, so that the others' pages stay untouched. */
    for (size_t i = 0; i < LC_COUNT_OF(lc_live_blocks.marks); i++)
        if (atomic_load_explicit(&lc_live_blocks.marks[i], memory_order_relaxed)) lc_live_blocks.marks[i] = 0;
    for (size_t i = 0; i < LC_COUNT_OF(pending); i++)
        if (pending[i].first) pending[i].first = 0;
    for (shard *each = shards; each < shards + LC_COUNT_OF(shards); each++) {
        if (!after_fork && !lc_lock_take(&each->lock)) continue;
        if (!after_fork) lc_pages_free(&each->table.pages);
        each->table = (lc_site_table){0};
        lc_lock_release(&each->lock);
    }
}
