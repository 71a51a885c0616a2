#include "record/build/metrics/collections.h"

#include "os/clock.h"

enum { MOST_EARLY_SAMPLES = 1 << 16, MOST_PIECES = 256 };

/* Adding it again and again, modulo 1, spreads any number of points almost evenly. */
#define GOLDEN_RATIO 0.6180339887498949

static lc_collection *latest(lc_collections *all, uint64_t back) {
    bool is_kept = back < LC_MIN(all->count, (uint64_t)LC_RECENT_COLLECTIONS);
    return is_kept ? &all->recent[(all->count - 1 - back) % LC_RECENT_COLLECTIONS] : NULL;
}

void lc_collections_add_allocation(lc_collections *all, lc_collection_output *output, lc_sample at, double bytes) {
    lc_stack_id zones = output->profile->contexts.items[at.context].zones;
    uint32_t *entry = lc_map_at(&all->maker_by_place, lc_pair(at.stack, zones));
    if (!*entry) {
        LC_PUSH(all->makers, (lc_garbage_maker){at.stack, zones, 0});
        *entry = (uint32_t)all->makers.count;
    }
    all->makers.items[*entry - 1].bytes += bytes;
}

static lc_garbage_maker next_maker(lc_collections *all, const lc_collection *collection) {
    all->turn += GOLDEN_RATIO;
    if (all->turn >= 1) all->turn -= 1;
    double byte = all->turn * LC_LAST(collection->makers).bytes;
    size_t low = 0, high = collection->makers.count - 1;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (collection->makers.items[middle].bytes <= byte)
            low = middle + 1;
        else
            high = middle;
    }
    return collection->makers.items[low];
}

/* A shared sample is in the zones of the allocation that it is charged to. On the thread that collects, it is also in
   the zone GC, which the agent opens there. */
static lc_context_id context_for(lc_collection_output *output, const lc_collection *collection, lc_context_id own,
                                 lc_stack_id zones) {
    if (!output->zone_builder) return own;
    lc_context context = output->profile->contexts.items[own];
    lc_frame_id kind =
        context.thread == collection->thread ? lc_zone_kind(output->zone_builder, "GC", "GC", 0, 0, 0) : 0;
    context.zones = kind ? lc_profile_add_stack(output->profile, zones, kind) : zones;
    return lc_profile_add_context(output->profile, context);
}

/* One wait may last through the whole collection, so it is dealt out by the millisecond. */
static void share(lc_collections *all, lc_collection_output *output, const lc_collection *collection,
                  const lc_held_sample *held) {
    int64_t waited = 2 * (held->sample.time - held->moment);
    size_t pieces = collection->makers.count > 1 ? (size_t)LC_MIN(LC_MAX(waited / LC_MILLISECOND, 1), MOST_PIECES) : 1;
    lc_weight weights[LC_COUNT_OF(held->weights)];
    for (size_t i = 0; i < held->weight_count; i++)
        weights[i] = (lc_weight){held->weights[i].metric, held->weights[i].value / (double)pieces};
    for (size_t i = 0; i < pieces; i++) {
        lc_garbage_maker maker = next_maker(all, collection);
        lc_sample piece = held->sample;
        piece.stack = lc_collector_under(&output->frames, output->profile, piece.stack, maker.stack);
        piece.context = context_for(output, collection, piece.context, maker.zones);
        piece.time -= (int64_t)(i * (size_t)waited / pieces) / LC_MICROSECOND * LC_MICROSECOND;
        lc_samples_add(output->samples, piece, weights, held->weight_count);
    }
}

/* Shares out the samples that were taken in the collector between two collections. Each goes to the nearer one, since
   a thread may only have been slow to wake up from the collection before. Either collection may be NULL. */
static void release_early(lc_collections *all, lc_collection_output *output, const lc_collection *before,
                          const lc_collection *after, int64_t after_begins) {
    for (size_t i = 0; i < all->early.count; i++) {
        const lc_held_sample *held = &all->early.items[i];
        bool is_late = !after || (before && held->moment - before->end < after_begins - held->moment);
        if (is_late ? before : after)
            share(all, output, is_late ? before : after, held);
        else
            lc_samples_add(output->samples, held->sample, held->weights, held->weight_count);
    }
    all->early.count = 0;
}

/* With no sample since the collection before, that one's makers are the best guess. */
static void choose_makers(lc_collections *all, lc_collection *collection, const lc_collection *before) {
    double bytes = 0;
    for (size_t i = 0; i < all->makers.count; i++) {
        lc_garbage_maker maker = all->makers.items[i];
        maker.bytes = bytes += maker.bytes;
        LC_PUSH(collection->makers, maker);
    }
    for (size_t i = 0; !all->makers.count && before && before->is_shared && i < before->makers.count; i++)
        LC_PUSH(collection->makers, before->makers.items[i]);
}

static void begin(lc_collections *all, lc_collection_output *output, lc_sample at, bool may_share, bool has_origin) {
    const lc_profile *profile = output->profile;
    lc_collector_marks marks = lc_collector_marks_of(&output->frames, profile, at.stack);
    lc_context context = profile->contexts.items[at.context];
    lc_collection *before = latest(all, 0);
    if (before) before->end = LC_MIN(before->end, at.time);
    all->count++;
    output->profile->info.collections++;
    lc_collection *collection = latest(all, 0);
    collection->end = INT64_MAX;
    collection->thread = context.thread;
    collection->makers.count = 0;
    if (may_share && !marks.compiles) choose_makers(all, collection, before);
    collection->is_shared = collection->makers.count;
    collection->leaves_gc_threads = has_origin && !collection->is_shared && !marks.compiles;
    lc_stack_id caller = marks.collector ? profile->stacks.items[marks.collector].parent : at.stack;
    if (!collection->is_shared) LC_PUSH(collection->makers, (lc_garbage_maker){caller, context.zones, 1});
    all->makers.count = 0;
    lc_map_clear(&all->maker_by_place);
    release_early(all, output, before, collection, at.time);
}

static void end(lc_collections *all, const lc_profile *profile, lc_sample at) {
    lc_collection *last = latest(all, 0);
    if (last && last->thread == profile->contexts.items[at.context].thread) last->end = LC_MIN(last->end, at.time);
}

void lc_collections_add_event(lc_collections *all, lc_collection_output *output, lc_sample at,
                              lc_collection_event event) {
    if (event == LC_COLLECTION_ENDS)
        end(all, output->profile, at);
    else
        begin(all, output, at, event == LC_COLLECTION_AUTOMATIC, true);
}

/* The allocation that sets a collection off is one fair sample of the bytes. If it is a small object, the time that
   lines spent on allocating those says more, since that goes with their number. It says nothing of large ones. */
void lc_collections_infer(lc_collections *all, lc_collection_output *output, const lc_held_sample *held) {
    lc_sample at = held->sample;
    lc_collector_marks marks = lc_collector_marks_of(&output->frames, output->profile, at.stack);
    bool is_small = marks.allocates_small;
    const lc_collection *last = latest(all, 0);
    if (!marks.collector) {
        end(all, output->profile, at);
        at.stack = marks.allocator;
        if (is_small) lc_collections_add_allocation(all, output, at, held->weights[0].value);
    } else if (marks.collects && !(last && last->end == INT64_MAX && all->collecting == marks.collector)) {
        all->collecting = marks.collector;
        begin(all, output, at, is_small, false);
        if (all->count == 1)
            lc_profile_add_note(output->profile,
                                "From outside, only the garbage collections that were sampled are counted, and whose "
                                "garbage it was is a rough estimate. linecost run follows the bytes.");
    }
}

bool lc_collections_take(lc_collections *all, lc_collection_output *output, const lc_held_sample *held) {
    lc_collector_marks marks = lc_collector_marks_of(&output->frames, output->profile, held->sample.stack);
    if (!marks.collector || marks.is_idle) return false;
    const lc_collection *found = NULL;
    for (uint64_t back = 0; latest(all, back) && latest(all, back)->end >= held->moment; back++)
        found = latest(all, back);
    if (found) {
        bool collects = found->thread == output->profile->contexts.items[held->sample.context].thread;
        if (collects ? !found->is_shared : marks.is_gc_thread && found->leaves_gc_threads) return false;
        share(all, output, found, held);
        return true;
    }
    /* While collections are disabled, the collector is entered and left at once. */
    if (marks.collector == held->sample.stack || all->early.count == MOST_EARLY_SAMPLES) return false;
    LC_PUSH(all->early, *held);
    return true;
}

void lc_collections_close(lc_collections *all, lc_collection_output *output) {
    release_early(all, output, latest(all, 0), NULL, 0);
    for (size_t i = 0; i < LC_RECENT_COLLECTIONS; i++) LC_ARRAY_FREE(all->recent[i].makers);
    LC_ARRAY_FREE(all->makers);
    LC_ARRAY_FREE(all->early);
    lc_map_free(&all->maker_by_place);
}
