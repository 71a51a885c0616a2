#include "query/spans/tracks.h"

#include <string.h>

#include "base/map.h"

static lc_process_id process_of(const lc_profile *profile, const lc_context *context) {
    return profile->threads.items[context->thread].process;
}

/* By process. */
static uint32_t *count_tasks(const lc_profile *profile, const bool *used) {
    uint32_t *counts = lc_alloc(profile->processes.count, sizeof *counts);
    lc_map seen = {0};
    for (size_t id = 0; id < profile->contexts.count; id++) {
        const lc_context *context = &profile->contexts.items[id];
        lc_process_id process = process_of(profile, context);
        if (used[id] && context->task) counts[process] += !(*lc_map_at(&seen, lc_pair(process, context->task)))++;
    }
    lc_map_free(&seen);
    return counts;
}

static lc_span_track track_for(const lc_profile *profile, lc_context_id id, const uint32_t *task_counts) {
    const lc_context *context = &profile->contexts.items[id];
    const lc_function *kind = lc_context_kind(profile, id);
    lc_span_track track = {LC_TRACK_THREAD, process_of(profile, context), context->thread, context->thread, {0}};
    if (kind->flags & LC_FUNCTION_PLOT) {
        track.role = LC_TRACK_PLOT;
        track.which = kind->name;
    } else if (kind->flags & LC_FUNCTION_MARK) {
        track.role = LC_TRACK_MARKS;
    } else if (kind->flags & LC_FUNCTION_ON_GPU) {
        track.role = LC_TRACK_QUEUE;
    } else if (context->task && task_counts[track.process] <= LC_MOST_TASK_TRACKS) {
        track.role = LC_TRACK_TASK;
        track.which = context->task;
    }
    return track;
}

/* Adds the tracks, and returns one more than each context's. */
static uint32_t *add_tracks(const lc_span_filter *filter, lc_span_tracks *tracks) {
    const lc_profile *profile = filter->profile;
    bool *used = lc_alloc(profile->contexts.count, sizeof *used);
    for (size_t i = 0; i < profile->samples.spans.count; i++) {
        const lc_span *span = &profile->samples.spans.items[i];
        if (!used[span->context]) used[span->context] = lc_span_passes(filter, span);
    }
    uint32_t *task_counts = count_tasks(profile, used), *numbers = lc_alloc(profile->contexts.count, sizeof *numbers);
    lc_map known[LC_TRACK_PLOT + 1] = {{0}};
    for (lc_context_id id = 0; id < profile->contexts.count; id++) {
        if (!used[id]) continue;
        lc_span_track track = track_for(profile, id, task_counts);
        uint32_t *number = lc_map_at(&known[track.role], lc_pair(track.process, track.which));
        if (!*number) {
            LC_PUSH(*tracks, track);
            *number = (uint32_t)tracks->count;
        }
        numbers[id] = *number;
    }
    for (size_t i = 0; i < LC_COUNT_OF(known); i++) lc_map_free(&known[i]);
    free(task_counts);
    free(used);
    return numbers;
}

/* A path of zones has a larger id than the paths around it. */
static bool comes_before(const lc_profile *profile, uint32_t one, uint32_t other) {
    const lc_span *a = &profile->samples.spans.items[one], *b = &profile->samples.spans.items[other];
    if (a->start != b->start) return a->start < b->start;
    if (a->duration != b->duration) return a->duration > b->duration;
    return profile->contexts.items[a->context].zones < profile->contexts.items[b->context].zones;
}

/* Merges two runs that lie together. It works from the back, and touches only the part in which they overlap. */
static void merge(const lc_profile *profile, uint32_t *ids, size_t left, size_t right, lc_span_ids *spare) {
    if (!comes_before(profile, ids[left], ids[left - 1])) return;
    for (size_t low = 1; low < right;) {
        size_t middle = low + (right - low) / 2;
        if (comes_before(profile, ids[left + middle], ids[left - 1]))
            low = middle + 1;
        else
            right = middle;
    }
    LC_RESERVE(*spare, right);
    const uint32_t *moved = memcpy(spare->items, ids + left, right * sizeof *ids);
    while (right) {
        size_t at = left + right - 1;
        ids[at] = left && comes_before(profile, moved[right - 1], ids[left - 1]) ? ids[--left] : moved[--right];
    }
}

/* The list is sorted runs, one for each bit of its count. Spans are mostly written as they end, which is nearly in
   order, so a merge looks at the newest few, while those are still in the cache. */
static void add_to_runs(const lc_profile *profile, lc_span_ids *ids, uint32_t id, lc_span_ids *spare) {
    LC_PUSH(*ids, id);
    for (size_t run = 1; !(ids->count & run); run *= 2)
        merge(profile, ids->items + ids->count - 2 * run, run, run, spare);
}

static void merge_all_runs(const lc_profile *profile, lc_span_ids *ids, lc_span_ids *spare) {
    for (size_t run = 1; run < ids->count; run *= 2) {
        size_t after = ids->count % run;
        if (ids->count & run && after) merge(profile, ids->items + ids->count - after - run, run, after, spare);
    }
}

static int in_reading_order(const void *one, const void *other) {
    const lc_span_track *a = one, *b = other;
    const uint32_t keys[][2] = {{a->process, b->process},
                                {LC_MAX(a->role, LC_TRACK_MARKS), LC_MAX(b->role, LC_TRACK_MARKS)},
                                {a->which, b->which},
                                {a->role, b->role}};
    for (size_t i = 0; i < LC_COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1]) return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

lc_span_tracks lc_find_tracks(const lc_span_filter *filter) {
    const lc_profile *profile = filter->profile;
    lc_span_tracks tracks = {0};
    lc_span_ids spare = {0};
    uint32_t *numbers = add_tracks(filter, &tracks);
    for (size_t i = 0; tracks.count && i < profile->samples.spans.count; i++) {
        const lc_span *span = &profile->samples.spans.items[i];
        if (lc_span_passes(filter, span))
            add_to_runs(profile, &tracks.items[numbers[span->context] - 1].spans, (uint32_t)i, &spare);
    }
    free(numbers);
    for (size_t i = 0; i < tracks.count; i++) merge_all_runs(profile, &tracks.items[i].spans, &spare);
    LC_ARRAY_FREE(spare);
    if (tracks.count) qsort(tracks.items, tracks.count, sizeof *tracks.items, in_reading_order);
    return tracks;
}

void lc_span_tracks_free(lc_span_tracks *tracks) {
    for (size_t i = 0; i < tracks->count; i++) LC_ARRAY_FREE(tracks->items[i].spans);
    LC_ARRAY_FREE(*tracks);
}
