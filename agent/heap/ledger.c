#include "agent/heap/ledger.h"

#include <string.h>

#include "agent/heap/block_filter.h"
#include "agent/heap/blocks.h"
#include "agent/support/probe.h"
#include "base/memory.h"

typedef struct {
    uint64_t start, end;
    uint32_t site;
} mapping;

static _Atomic uint32_t last_site;
/* In order, and apart. One lock serves, as the kernel too lets one thread at a time change the mappings. */
static struct {
    lc_lock lock;
    lc_pages pages;
    uint32_t count;
} mappings;

void lc_ledger_clear(lc_ledger *ledger, bool after_fork) {
    if (!after_fork) lc_pages_free(&ledger->totals.rows);
    if (!after_fork) lc_pages_free(&ledger->totals.row_by_key.pages);
    memset(&ledger->totals, 0, sizeof ledger->totals);
    ledger->credit.bytes_and_one = 0;
    ledger->credit.pending = 0;
}

void lc_ledgers_forget_shared(bool after_fork) {
    lc_blocks_forget(after_fork);
    lc_peak_forget();
    last_site = 0;
    if (!after_fork && !lc_lock_take(&mappings.lock)) return;
    if (!after_fork) lc_pages_free(&mappings.pages);
    mappings.pages = (lc_pages){0};
    mappings.count = 0;
    lc_lock_release(&mappings.lock);
}

static lc_ledger_row *row_at(const lc_ledger *ledger, uint32_t row) {
    return (lc_ledger_row *)ledger->totals.rows.start + row - 1;
}

static lc_site_entry *entry_for(lc_ledger *ledger, uint64_t key) {
    if (LC_UNLIKELY(!ledger->totals.rows.size)) {
        ledger->totals.rows = (lc_pages){ledger->totals.first_rows, sizeof ledger->totals.first_rows};
        ledger->totals.row_by_key =
            (lc_site_table){.pages = {ledger->totals.first_keys, sizeof ledger->totals.first_keys},
                            .capacity = LC_COUNT_OF(ledger->totals.first_keys)};
    }
    lc_site_entry *entry = lc_site_table_at(&ledger->totals.row_by_key, key);
    if (!entry) ledger->totals.lacks_memory = true;
    return entry;
}

static __attribute__((noinline)) uint32_t add_row(lc_ledger *ledger, uint32_t site) {
    uint32_t row = ledger->totals.row_count + 1;
    if (site > last_site) return 0; /* from before the ledgers were emptied */
    if (!lc_pages_reserve(&ledger->totals.rows, row * sizeof(lc_ledger_row))) {
        ledger->totals.lacks_memory = true;
        return 0;
    }
    row_at(ledger, row)->updates.site = site;
    return ledger->totals.row_count = row;
}

static __attribute__((noinline)) uint32_t look_up_site(lc_ledger *ledger, uint32_t site) {
    lc_site_entry *entry = entry_for(ledger, 2 * (uint64_t)site);
    if (entry && !entry->site) entry->site = add_row(ledger, site);
    return entry ? entry->site : 0;
}

uint32_t lc_ledger_row_of_site(lc_ledger *ledger, uint32_t site) {
    uint32_t *row = &ledger->totals.recent_rows[site % LC_COUNT_OF(ledger->totals.recent_rows)];
    if (LC_UNLIKELY(!*row) || LC_UNLIKELY(lc_ledger_site_in(ledger, *row) != site)) *row = look_up_site(ledger, site);
    return *row;
}

uint32_t lc_ledger_row_of_hash(lc_ledger *ledger, uint64_t hash, uint64_t type, bool *is_new) {
    *is_new = false;
    lc_site_entry *entry = entry_for(ledger, hash | 1);
    if (!entry || entry->site) return entry ? entry->site : 0;
    uint32_t site = last_site < LC_MOST_SITES ? ++last_site : 0;
    uint32_t row = site && site <= LC_MOST_SITES ? lc_ledger_row_of_site(ledger, site) : 0;
    /* Adding the site's key may have moved the table. */
    if (!row || !(entry = entry_for(ledger, hash | 1))) {
        ledger->totals.lacks_memory = true;
        return 0;
    }
    lc_ledger_set_type(ledger, row, type);
    *is_new = true;
    return entry->site = row;
}

uint32_t lc_ledger_site_in(const lc_ledger *ledger, uint32_t row) {
    return row_at(ledger, row)->updates.site;
}

void lc_ledger_set_type(lc_ledger *ledger, uint32_t row, uint64_t type) {
    row_at(ledger, row)->updates.type = type;
}

static inline lc_wire_heap_change *updates_of(lc_ledger *ledger, uint32_t row) {
    lc_ledger_row *of = row_at(ledger, row);
    if (LC_UNLIKELY(!of->is_changed)) {
        of->is_changed = true;
        of->next_changed = ledger->totals.first_changed;
        ledger->totals.first_changed = row;
        ledger->totals.changed_count++;
    }
    return &of->updates;
}

void lc_ledger_count(lc_ledger *ledger, uint32_t row, uint64_t bytes, double count) {
    lc_wire_heap_change *updates = updates_of(ledger, row);
    updates->observations++;
    updates->bytes += bytes;
    updates->count += count;
}

static inline void change_live(lc_ledger *ledger, uint32_t row, int64_t bytes) {
    updates_of(ledger, row)->live += bytes;
    lc_ledger_row *of = row_at(ledger, row);
    if (LC_UNLIKELY(!of->is_off_peak)) {
        of->is_off_peak = true;
        of->next_off_peak = ledger->totals.first_off_peak;
        ledger->totals.first_off_peak = row;
    }
    int64_t peak = lc_heap_peak();
    if (of->peak != peak) of->at_peak = of->live;
    of->peak = peak;
    of->live += bytes;
}

static lc_pending_counter count_others_pending;

/* A block joins its row first and leaves it last. So a peak that another thread sets in between includes the block,
   which the program does hold at that moment. */
static inline void add_live(lc_ledger *ledger, uint32_t row, uint64_t bytes) {
    if (!row) return;
    change_live(ledger, row, (int64_t)bytes);
    lc_heap_grows(&ledger->credit, (int64_t)bytes, count_others_pending);
}

static inline void remove_live(lc_ledger *ledger, uint32_t site, uint64_t bytes) {
    uint32_t row = lc_ledger_row_of_site(ledger, site);
    if (!row) return;
    lc_heap_shrinks(&ledger->credit, (int64_t)bytes);
    change_live(ledger, row, -(int64_t)bytes);
}

static __attribute__((noinline, flatten)) void commit_deferred(lc_ledger *ledger) {
    lc_site_entry block, replaced;
    if (!lc_blocks_add_deferred(&block, &replaced)) {
        ledger->totals.lacks_memory = true;
        return;
    }
    if (replaced.key) remove_live(ledger, replaced.site, replaced.bytes);
    if (block.key) add_live(ledger, lc_ledger_row_of_site(ledger, block.site), block.bytes);
}

/* Returns its row, or 0 if it has gone. */
static uint32_t commit_pending(lc_ledger *ledger, uint64_t address, bool may_wait, lc_site_entry *block) {
    lc_site_entry replaced;
    if (!lc_blocks_add_pending(address, may_wait, block, &replaced)) {
        ledger->totals.lacks_memory = true;
        return 0;
    }
    if (replaced.key) remove_live(ledger, replaced.site, replaced.bytes);
    return block->key ? lc_ledger_row_of_site(ledger, block->site) : 0;
}

static int64_t count_others_pending(lc_credit *own, uint64_t address) {
    lc_ledger *ledger = (lc_ledger *)((char *)own - offsetof(lc_ledger, credit));
    lc_site_entry block;
    uint32_t row = commit_pending(ledger, address, false, &block);
    if (row) change_live(ledger, row, (int64_t)block.bytes);
    return row ? (int64_t)block.bytes : 0;
}

static __attribute__((noinline)) void commit_own_pending(lc_ledger *ledger, bool may_wait) {
    lc_site_entry block;
    uint32_t row = commit_pending(ledger, ledger->credit.pending, may_wait, &block);
    if (row || may_wait) atomic_store_explicit(&ledger->credit.pending, 0, memory_order_relaxed);
    add_live(ledger, row, block.bytes);
}

void lc_ledger_commit_newest(lc_ledger *ledger, bool may_wait) {
    if (!lc_is_deferred(NULL) && (may_wait || lc_is_only_thread())) commit_deferred(ledger);
    if (ledger->credit.pending) commit_own_pending(ledger, may_wait);
}

static __attribute__((noinline, flatten)) void commit_block(lc_ledger *ledger, uint32_t row, uint64_t address,
                                                            uint64_t bytes, bool is_marked_for_good) {
    lc_ledger_commit_newest(ledger, true);
    lc_site_entry block = lc_site_entry_of(address, lc_ledger_site_in(ledger, row), bytes), replaced;
    if (!lc_blocks_add(block, is_marked_for_good, &replaced)) {
        ledger->totals.lacks_memory = true;
        return;
    }
    if (replaced.key) remove_live(ledger, replaced.site, replaced.bytes);
    add_live(ledger, row, block.bytes);
}

void lc_ledger_start_block(lc_ledger *ledger, uint32_t row, uint64_t address, uint64_t bytes) {
    commit_block(ledger, row, address, bytes, false);
}

static inline void start_deferred(uint32_t site, uint64_t address, uint64_t bytes) {
    lc_live_blocks.deferred_site_and_bytes = lc_site_entry_of(address, site, bytes).both;
    atomic_store_explicit(&lc_live_blocks.deferred, address, memory_order_release);
}

void lc_ledger_start_exact_block(lc_ledger *ledger, uint32_t row, uint64_t address, uint64_t bytes) {
    lc_ledger_commit_newest(ledger, true);
    if (lc_is_only_thread() && (int64_t)bytes <= lc_spare_room())
        start_deferred(lc_ledger_site_in(ledger, row), address, bytes);
    else
        commit_block(ledger, row, address, bytes, !lc_is_only_thread());
}

static inline void start_run(lc_ledger *ledger, uint32_t row) {
    if (ledger->totals.run.row) {
        lc_wire_heap_change *updates = &row_at(ledger, ledger->totals.run.row)->updates;
        updates->observations += ledger->totals.run.count;
        updates->count += ledger->totals.run.count;
        updates->bytes += ledger->totals.run.bytes;
    }
    ledger->totals.run.bytes = ledger->totals.run.count = 0;
    ledger->totals.run.row = row;
    ledger->totals.run.site = row ? lc_ledger_site_in(ledger, row) : 0;
}

/* A run is only for a row that is listed as changed already. */
static inline bool run_on(lc_ledger *ledger, uint32_t row) {
    if (LC_LIKELY(row == ledger->totals.run.row)) return true;
    if (row > ledger->totals.row_count || !row_at(ledger, row)->is_changed) return false;
    start_run(ledger, row);
    return true;
}

bool lc_ledger_count_quickly(lc_ledger *ledger, uint32_t row, uint64_t address, uint64_t bytes) {
    if (LC_UNLIKELY(!lc_is_deferred(NULL)) || LC_UNLIKELY((int64_t)bytes > lc_spare_room())) return false;
    if (!run_on(ledger, row)) return false;
    ledger->totals.run.count++;
    ledger->totals.run.bytes += bytes;
    start_deferred(ledger->totals.run.site, address, bytes);
    return true;
}

bool lc_ledger_count_on_credit(lc_ledger *ledger, uint32_t row, uint64_t address, uint64_t bytes) {
    lc_credit *credit = &ledger->credit;
    if (LC_UNLIKELY(!lc_credit_covers(credit, bytes)) ||
        LC_UNLIKELY(credit->pending && lc_blocks_is_pending(credit->pending)) || !run_on(ledger, row))
        return false;
    atomic_store_explicit(&credit->pending, address, memory_order_relaxed);
    if (LC_UNLIKELY(!lc_blocks_leave_pending(lc_site_entry_of(address, ledger->totals.run.site, bytes)))) return false;
    ledger->totals.run.count++;
    ledger->totals.run.bytes += bytes;
    /* Whoever calls the credit in either sees the block, or has made this fail. */
    if (LC_UNLIKELY(!lc_credit_covers(credit, bytes))) commit_own_pending(ledger, true);
    return true;
}

lc_site_entry lc_ledger_end_block(lc_ledger *ledger, uint64_t address) {
    bool was_deferred = lc_is_deferred(lc_pointer_to(address)) && lc_clear_if_equal(&lc_live_blocks.deferred, address);
    lc_site_entry block = lc_may_be_in_table(lc_pointer_to(address)) ? lc_blocks_take(address) : (lc_site_entry){0};
    if (block.key) remove_live(ledger, block.site, block.bytes);
    return was_deferred ? (lc_site_entry){.key = address, .both = lc_live_blocks.deferred_site_and_bytes} : block;
}

static void insert_mapping(lc_ledger *ledger, size_t at, mapping inserted) {
    if (!lc_pages_reserve(&mappings.pages, (mappings.count + 1) * sizeof inserted)) {
        ledger->totals.lacks_memory = true;
        return;
    }
    mapping *all = mappings.pages.start;
    memmove(all + at + 1, all + at, (mappings.count++ - at) * sizeof *all);
    all[at] = inserted;
}

/* Returns where one of these pages belongs. */
static size_t cut_mappings(lc_ledger *ledger, uint64_t start, uint64_t size, bool *has_cut) {
    uint64_t end = lc_page_of(start + size + LC_PAGE - 1);
    const mapping *all = mappings.pages.start;
    size_t at = 0;
    for (size_t step = mappings.count; step; step /= 2)
        while (at + step <= mappings.count && all[at + step - 1].end <= start) at += step;
    while (start < end && at < mappings.count) {
        mapping *cut = (mapping *)mappings.pages.start + at, old = *cut;
        if (old.start >= end) break;
        *has_cut = true;
        remove_live(ledger, old.site, LC_MIN(old.end, end) - LC_MAX(old.start, start));
        memmove(cut, cut + 1, (--mappings.count - at) * sizeof *cut);
        if (old.start < start) insert_mapping(ledger, at++, (mapping){old.start, start, old.site});
        if (old.end > end) insert_mapping(ledger, at, (mapping){end, old.end, old.site});
    }
    return at;
}

__attribute__((noinline)) void lc_ledger_map(lc_ledger *ledger, uint32_t row, uint64_t start, uint64_t size) {
    lc_ledger_commit_newest(ledger, true);
    if (!lc_lock_take(&mappings.lock)) return;
    insert_mapping(ledger, cut_mappings(ledger, start, size, &(bool){false}),
                   (mapping){start, start + size, lc_ledger_site_in(ledger, row)});
    add_live(ledger, row, size);
    lc_lock_release(&mappings.lock);
}

bool lc_ledger_unmap(lc_ledger *ledger, uint64_t start, uint64_t size) {
    bool has_cut = false;
    if (!lc_lock_take(&mappings.lock)) return false;
    cut_mappings(ledger, start, size, &has_cut);
    lc_lock_release(&mappings.lock);
    return has_cut;
}

/* Only the rows that have changed since an earlier peak can have another part in this one. */
static void work_out_peak(lc_ledger *ledger, int64_t peak) {
    ledger->totals.settled_peak = peak;
    for (uint32_t *link = &ledger->totals.first_off_peak; *link;) {
        lc_ledger_row *each = row_at(ledger, *link);
        int64_t at_peak = each->peak == peak ? each->at_peak : each->live;
        if (at_peak != each->told_at_peak) updates_of(ledger, *link)->at_peak += at_peak - each->told_at_peak;
        each->told_at_peak = at_peak;
        each->is_off_peak = each->live != at_peak;
        if (each->is_off_peak)
            link = &each->next_off_peak;
        else
            *link = each->next_off_peak;
    }
}

uint32_t lc_ledger_updates(lc_ledger *ledger) {
    int64_t peak = lc_heap_peak();
    if (ledger->totals.settled_peak != peak) work_out_peak(ledger, peak);
    return ledger->totals.changed_count;
}

uint32_t lc_ledger_take_updates(lc_ledger *ledger, lc_wire_heap_change *rows, uint32_t room) {
    start_run(ledger, 0);
    uint32_t count = 0;
    for (; count < room && ledger->totals.changed_count; ledger->totals.changed_count--) {
        lc_ledger_row *each = row_at(ledger, ledger->totals.first_changed);
        ledger->totals.first_changed = each->next_changed;
        rows[count++] = each->updates;
        each->updates = (lc_wire_heap_change){.site = each->updates.site, .type = each->updates.type};
        each->is_changed = false;
    }
    return count;
}
