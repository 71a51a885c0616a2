#include "record/tracy/allocations.h"

#include "base/hash.h"
#include "os/clock.h"
#include "record/build/metrics/heap.h"

#define SLICE (10 * LC_MILLISECOND)

typedef struct {
    uint16_t kind;
    lc_string pool;
    lc_context_id context; /* 0 until it is placed */
    int64_t time;
    uint64_t address;
    double size;
} change;

typedef struct {
    uint64_t key;
    double size;
    lc_context_id context;
    lc_string pool;
} block;

typedef struct {
    double live;
    /* What was live at the peak of that number. A site that has not changed since the peak has not noted it. */
    double at_peak;
    uint64_t peak_number;
    double unwritten_bytes, unwritten_live;
    uint32_t unwritten_count;
    bool is_listed;
} site;

struct lc_tracy_heap {
    lc_heap_metrics metrics;
    LC_ARRAY(change) waiting;
    uint64_t first_ticket;
    LC_ARRAY(block) blocks;
    lc_map block_by_key;  /* an index, plus one */
    LC_ARRAY(site) sites; /* by context */
    LC_ARRAY(lc_context_id) changed;
    int64_t slice_start;
    double live, peak;
    uint64_t peak_number, unmatched_frees;
    int64_t peak_time;
};

lc_tracy_heap *lc_tracy_heap_new(lc_profile *profile, lc_samples *samples) {
    lc_tracy_heap *heap = lc_alloc(1, sizeof *heap);
    heap->metrics = lc_heap_metrics_open(profile, samples, false);
    return heap;
}

uint64_t lc_tracy_heap_add(lc_tracy_heap *heap, const lc_tracy_event *event, int64_t time) {
    lc_string pool = event->name ? lc_profile_intern(heap->metrics.profile, lc_tracy_text(event->name)) : 0;
    LC_PUSH(heap->waiting, (change){event->kind, pool, 0, time, event->value, event->amount});
    return heap->first_ticket + heap->waiting.count - 1;
}

void lc_tracy_heap_place(lc_tracy_heap *heap, uint64_t ticket, lc_context context) {
    change *allocation = &heap->waiting.items[ticket - heap->first_ticket];
    context.type = allocation->pool;
    allocation->context = lc_profile_add_context(heap->metrics.profile, context);
}

static lc_sample row_of(const lc_tracy_heap *heap, lc_context_id context, int64_t time, uint32_t count) {
    return (lc_sample){time, heap->metrics.profile->contexts.items[context].zones, context, count, 0};
}

static void write_slice(lc_tracy_heap *heap) {
    const lc_heap_metrics *metrics = &heap->metrics;
    while (heap->changed.count) {
        lc_context_id context = heap->changed.items[--heap->changed.count];
        site *each = &heap->sites.items[context];
        lc_weight allocated[] = {{metrics->bytes, each->unwritten_bytes}, {metrics->count, each->unwritten_count}};
        if (each->unwritten_count)
            lc_samples_add(metrics->samples, row_of(heap, context, heap->slice_start, each->unwritten_count), allocated,
                           2);
        if (each->unwritten_live != 0)
            lc_samples_add(metrics->samples, row_of(heap, context, heap->slice_start, 0),
                           &(lc_weight){metrics->leaked, each->unwritten_live}, 1);
        *each = (site){.live = each->live, .at_peak = each->at_peak, .peak_number = each->peak_number};
    }
}

static double live_at_peak(const lc_tracy_heap *heap, const site *of) {
    return of->peak_number == heap->peak_number ? of->at_peak : of->live;
}

static site *resize_site(lc_tracy_heap *heap, lc_context_id context, double bytes) {
    LC_EXTEND(heap->sites, (size_t)context + 1);
    site *found = &heap->sites.items[context];
    if (!found->is_listed) LC_PUSH(heap->changed, context);
    found->is_listed = true;
    found->at_peak = live_at_peak(heap, found);
    found->peak_number = heap->peak_number;
    found->live += bytes;
    found->unwritten_live += bytes;
    heap->live += bytes;
    return found;
}

static bool release(lc_tracy_heap *heap, uint64_t key) {
    uint32_t entry = lc_map_remove(&heap->block_by_key, key);
    if (!entry) return false;
    block *freed = &heap->blocks.items[entry - 1];
    resize_site(heap, freed->context, -freed->size);
    *freed = heap->blocks.items[--heap->blocks.count];
    if (entry <= heap->blocks.count) *lc_map_at(&heap->block_by_key, freed->key) = entry;
    return true;
}

static void allocate(lc_tracy_heap *heap, const change *news, uint64_t key) {
    release(heap, key);
    LC_PUSH(heap->blocks, (block){key, news->size, news->context, news->pool});
    *lc_map_at(&heap->block_by_key, key) = (uint32_t)heap->blocks.count;
    site *made_at = resize_site(heap, news->context, news->size);
    made_at->unwritten_bytes += news->size;
    made_at->unwritten_count++;
    if (heap->live <= heap->peak) return;
    heap->peak = heap->live;
    heap->peak_time = news->time;
    heap->peak_number++;
}

static void apply(lc_tracy_heap *heap, const change *news) {
    if (news->time - heap->slice_start >= SLICE) write_slice(heap);
    if (!heap->changed.count) heap->slice_start = news->time;
    uint64_t key = news->address + lc_hash_word(news->pool);
    if (news->kind == LC_TRACY_ON_ALLOCATION) {
        allocate(heap, news, key);
    } else if (news->kind == LC_TRACY_ON_FREE) {
        heap->unmatched_frees += !release(heap, key) && news->address;
    } else {
        for (size_t i = heap->blocks.count; i-- > 0;)
            if (heap->blocks.items[i].pool == news->pool) release(heap, heap->blocks.items[i].key);
    }
}

void lc_tracy_heap_write(lc_tracy_heap *heap) {
    size_t done = 0;
    for (const change *next = heap->waiting.items;
         done < heap->waiting.count && (next->context || next->kind != LC_TRACY_ON_ALLOCATION); done++)
        apply(heap, next++);
    if (!done) return;
    heap->first_ticket += done;
    heap->waiting.count -= done;
    memmove(heap->waiting.items, heap->waiting.items + done, heap->waiting.count * sizeof(change));
    write_slice(heap);
}

uint64_t lc_tracy_heap_close(lc_tracy_heap *heap) {
    lc_tracy_heap_write(heap);
    for (lc_context_id context = 0; context < heap->sites.count; context++) {
        lc_weight share = {heap->metrics.peak, live_at_peak(heap, &heap->sites.items[context])};
        if (share.value != 0)
            lc_samples_add(heap->metrics.samples, row_of(heap, context, heap->peak_time, 0), &share, 1);
    }
    uint64_t unmatched = heap->unmatched_frees;
    LC_ARRAY_FREE(heap->waiting);
    LC_ARRAY_FREE(heap->blocks);
    LC_ARRAY_FREE(heap->sites);
    LC_ARRAY_FREE(heap->changed);
    lc_map_free(&heap->block_by_key);
    free(heap);
    return unmatched;
}
