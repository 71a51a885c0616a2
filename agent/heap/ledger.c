#include "agent/heap/ledger.h"

#include <string.h>

#include "agent/heap/presence.h"
#include "agent/probe.h"
#include "base/memory.h"

typedef struct {
    lc_wire_heap_change news;
    int64_t live;
    /* What was live at the peak of that number. If a later peak has come since `live` changed, it is `live`. */
    uint64_t peak_number;
    int64_t at_peak, told_at_peak;
    bool is_changed, is_off_peak;
} site;

typedef struct {
    uint64_t start, end;
    uint32_t site;
} mapping;

lc_block_presence lc_presence;

void lc_ledger_start_afresh(lc_ledger *ledger) {
    lc_presence.fleeting = 0;
    /* Only a mark that is set is written, so that the others' pages stay untouched. */
    for (size_t i = 0; ledger->sites.count && i < LC_COUNT_OF(lc_presence.marks); i++)
        if (atomic_load_explicit(&lc_presence.marks[i], memory_order_relaxed)) lc_presence.marks[i] = 0;
    *ledger = (lc_ledger){0};
}

void lc_ledger_free(lc_ledger *ledger) {
    lc_pages_free(&ledger->sites.pages);
    lc_pages_free(&ledger->mappings.pages);
    lc_pages_free(&ledger->changed.pages);
    lc_pages_free(&ledger->off_peak.pages);
    lc_pages_free(&ledger->site_by_hash.pages);
    lc_pages_free(&ledger->blocks.pages);
    *ledger = (lc_ledger){0};
}

static bool make_room(lc_ledger *ledger, lc_list *list, size_t count, size_t size) {
    bool has_room = lc_pages_reserve(&list->pages, count * size);
    ledger->lacks_memory |= !has_room;
    return has_room;
}

static site *site_at(const lc_ledger *ledger, uint32_t number) {
    return (site *)ledger->sites.pages.start + number - 1;
}

static uint32_t *numbers_in(const lc_list *list) {
    return list->pages.start;
}

uint32_t lc_ledger_site(lc_ledger *ledger, uint64_t hash, uint64_t type, bool *is_new) {
    lc_entry *entry = lc_table_at(&ledger->site_by_hash, hash | 1);
    *is_new = entry && !entry->site;
    if (entry && entry->site) return entry->site;
    uint32_t number = ledger->sites.count + 1;
    /* The lists have room for every site, so that adding to them cannot fail. */
    if (!entry || number > LC_MOST_SITES || !make_room(ledger, &ledger->sites, number, sizeof(site)) ||
        !make_room(ledger, &ledger->changed, number, sizeof number) ||
        !make_room(ledger, &ledger->off_peak, number, sizeof number)) {
        ledger->lacks_memory = true;
        return 0;
    }
    site_at(ledger, number)->news = (lc_wire_heap_change){.site = number, .type = type};
    return entry->site = ledger->sites.count = number;
}

void lc_ledger_set_type(lc_ledger *ledger, uint32_t number, uint64_t type) {
    site_at(ledger, number)->news.type = type;
}

static inline lc_wire_heap_change *news_of(lc_ledger *ledger, uint32_t number) {
    site *of = site_at(ledger, number);
    if (!of->is_changed) numbers_in(&ledger->changed)[ledger->changed.count++] = number;
    of->is_changed = true;
    return &of->news;
}

void lc_ledger_count(lc_ledger *ledger, uint32_t number, uint64_t bytes, double count) {
    lc_wire_heap_change *news = news_of(ledger, number);
    news->observations++;
    news->bytes += bytes;
    news->count += count;
}

static inline void change_live(lc_ledger *ledger, uint32_t number, int64_t bytes) {
    news_of(ledger, number)->live += bytes;
    site *of = site_at(ledger, number);
    if (!of->is_off_peak) numbers_in(&ledger->off_peak)[ledger->off_peak.count++] = number;
    of->is_off_peak = true;
    if (of->peak_number != ledger->peak_number) of->at_peak = of->live;
    of->peak_number = ledger->peak_number;
    of->live += bytes;
    ledger->live += bytes;
    if (ledger->live <= ledger->peak) return;
    ledger->peak = ledger->live;
    ledger->peak_number++;
}

static void change_mark(uint64_t address, int by) {
    _Atomic uint8_t *mark = lc_mark_of(address);
    uint8_t count = atomic_load_explicit(mark, memory_order_relaxed);
    if (count != UINT8_MAX) atomic_store_explicit(mark, (uint8_t)(count + by), memory_order_relaxed);
}

/* If its address is there already, that block was freed in some way that has no hook. */
static void file_marked(lc_ledger *ledger, lc_entry block) {
    lc_entry *entry = lc_table_at(&ledger->blocks, block.key);
    ledger->lacks_memory |= !entry;
    if (!entry || entry->site) change_mark(block.key, -1);
    if (!entry) return;
    if (entry->site) change_live(ledger, entry->site, -(int64_t)entry->bytes);
    *entry = block;
    change_live(ledger, block.site, (int64_t)block.bytes);
}

static __attribute__((noinline)) void file_fleeting(lc_ledger *ledger) {
    uint64_t address = atomic_load_explicit(&lc_presence.fleeting, memory_order_relaxed);
    if (!address) return;
    change_mark(address, 1);
    if (lc_clear_if_equal(&lc_presence.fleeting, address))
        file_marked(ledger, (lc_entry){.key = address, .both = ledger->fleeting});
    else
        change_mark(address, -1);
}

__attribute__((noinline)) void lc_ledger_start_block(lc_ledger *ledger, lc_entry block) {
    file_fleeting(ledger);
    change_mark(block.key, 1);
    file_marked(ledger, block);
}

void lc_ledger_start_fleeting_block(lc_ledger *ledger, lc_entry block) {
    if (!lc_is_fleeting(NULL)) file_fleeting(ledger);
    if (ledger->live + (int64_t)block.bytes > ledger->peak) {
        lc_ledger_start_block(ledger, block);
        return;
    }
    ledger->fleeting = block.both;
    atomic_store_explicit(&lc_presence.fleeting, block.key, memory_order_release);
}

static inline void start_run(lc_ledger *ledger, uint32_t number) {
    if (ledger->run.site) {
        lc_wire_heap_change *news = &site_at(ledger, ledger->run.site)->news;
        news->observations += ledger->run.count;
        news->count += ledger->run.count;
        news->bytes += ledger->run.bytes;
    }
    ledger->run.bytes = ledger->run.count = 0;
    ledger->run.site = number;
}

bool lc_ledger_count_quickly(lc_ledger *ledger, uint32_t number, uint64_t address, uint64_t bytes) {
    if (LC_RARELY(!lc_is_fleeting(NULL)) || LC_RARELY(ledger->live + (int64_t)bytes > ledger->peak)) return false;
    if (LC_RARELY(number != ledger->run.site)) {
        if (number > ledger->sites.count || !site_at(ledger, number)->is_changed) return false;
        start_run(ledger, number);
    }
    ledger->run.count++;
    ledger->run.bytes += bytes;
    ledger->fleeting = lc_entry_of(address, number, bytes).both;
    atomic_store_explicit(&lc_presence.fleeting, address, memory_order_release);
    return true;
}

lc_entry lc_ledger_end_block(lc_ledger *ledger, uint64_t address) {
    bool was_fleeting = lc_is_fleeting(lc_pointer_to(address)) && lc_clear_if_equal(&lc_presence.fleeting, address);
    lc_entry block = lc_may_be_filed(lc_pointer_to(address)) ? lc_table_take(&ledger->blocks, address) : (lc_entry){0};
    if (block.key) {
        change_mark(address, -1);
        change_live(ledger, block.site, -(int64_t)block.bytes);
    }
    return was_fleeting ? (lc_entry){.key = address, .both = ledger->fleeting} : block;
}

static void insert_mapping(lc_ledger *ledger, size_t at, mapping inserted) {
    if (!make_room(ledger, &ledger->mappings, ledger->mappings.count + 1, sizeof inserted)) return;
    mapping *all = ledger->mappings.pages.start;
    memmove(all + at + 1, all + at, (ledger->mappings.count++ - at) * sizeof *all);
    all[at] = inserted;
}

/* The mappings are in order, and apart. Returns where one of these pages belongs. */
static size_t cut_mappings(lc_ledger *ledger, uint64_t start, uint64_t size) {
    uint64_t end = lc_page_of(start + size + LC_PAGE - 1);
    const mapping *all = ledger->mappings.pages.start;
    size_t at = 0;
    for (size_t step = ledger->mappings.count; step; step /= 2)
        while (at + step <= ledger->mappings.count && all[at + step - 1].end <= start) at += step;
    while (start < end && at < ledger->mappings.count) {
        mapping *cut = (mapping *)ledger->mappings.pages.start + at, old = *cut;
        if (old.start >= end) break;
        change_live(ledger, old.site, -(int64_t)(LC_MIN(old.end, end) - LC_MAX(old.start, start)));
        memmove(cut, cut + 1, (--ledger->mappings.count - at) * sizeof *cut);
        if (old.start < start) insert_mapping(ledger, at++, (mapping){old.start, start, old.site});
        if (old.end > end) insert_mapping(ledger, at, (mapping){end, old.end, old.site});
    }
    return at;
}

__attribute__((noinline)) void lc_ledger_map(lc_ledger *ledger, uint32_t number, uint64_t start, uint64_t size) {
    file_fleeting(ledger);
    insert_mapping(ledger, cut_mappings(ledger, start, size), (mapping){start, start + size, number});
    change_live(ledger, number, (int64_t)size);
}

bool lc_ledger_unmap(lc_ledger *ledger, uint64_t start, uint64_t size) {
    int64_t before = ledger->live;
    cut_mappings(ledger, start, size);
    return ledger->live < before;
}

/* Only the sites that have changed since an earlier peak can have another part in this one. */
static void work_out_peak(lc_ledger *ledger) {
    ledger->settled_peak_number = ledger->peak_number;
    uint32_t *numbers = numbers_in(&ledger->off_peak), kept = 0;
    for (uint32_t i = 0; i < ledger->off_peak.count; i++) {
        site *each = site_at(ledger, numbers[i]);
        int64_t at_peak = each->peak_number == ledger->peak_number ? each->at_peak : each->live;
        if (at_peak != each->told_at_peak) news_of(ledger, numbers[i])->at_peak += at_peak - each->told_at_peak;
        each->told_at_peak = at_peak;
        each->is_off_peak = each->live != at_peak;
        if (each->is_off_peak) numbers[kept++] = numbers[i];
    }
    ledger->off_peak.count = kept;
}

uint32_t lc_ledger_news(lc_ledger *ledger) {
    file_fleeting(ledger);
    if (ledger->settled_peak_number != ledger->peak_number) work_out_peak(ledger);
    return ledger->changed.count;
}

uint32_t lc_ledger_take_news(lc_ledger *ledger, lc_wire_heap_change *rows, uint32_t room) {
    start_run(ledger, 0);
    uint32_t count = 0;
    while (count < room && ledger->changed.count) {
        site *each = site_at(ledger, numbers_in(&ledger->changed)[--ledger->changed.count]);
        rows[count++] = each->news;
        each->news = (lc_wire_heap_change){.site = each->news.site, .type = each->news.type};
        each->is_changed = false;
    }
    return count;
}
