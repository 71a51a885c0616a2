#include "query/spans/invocations.h"

#include <math.h>

static bool is_on_gpu(const lc_profile *profile, const lc_span *span) {
    return lc_context_kind(profile, span->context)->flags & LC_FUNCTION_ON_GPU;
}

static bool *stacks_under(const lc_profile *profile, const bool *matches) {
    bool *under = lc_alloc(profile->stacks.count, sizeof *under);
    for (size_t id = 1; id < profile->stacks.count; id++)
        under[id] = under[profile->stacks.items[id].parent] || matches[profile->stacks.items[id].frame];
    return under;
}

/* By the frame of their kind. */
static lc_span_list *sort_into_kinds(const lc_span_sieve *sieve, const bool *matches) {
    const lc_profile *profile = sieve->profile;
    lc_span_list *lists = lc_alloc(profile->frames.count, sizeof *lists);
    bool *under = stacks_under(profile, matches);
    for (size_t i = 0; i < profile->samples.spans.count; i++) {
        const lc_span *span = &profile->samples.spans.items[i];
        lc_frame_id kind = lc_context_zone(profile, span->context);
        uint32_t flags = lc_frame_function(profile, kind)->flags;
        bool launched =
            flags & LC_FUNCTION_ON_GPU && (under[span->stack] || under[profile->contexts.items[span->context].zones]);
        if ((matches[kind] || launched) && !(flags & (LC_FUNCTION_MARK | LC_FUNCTION_PLOT)) &&
            lc_span_passes(sieve, span) && lc_span_begins_in_time(sieve, span))
            LC_PUSH(lists[kind], span);
    }
    free(under);
    return lists;
}

/* Adds the list's points to those found. */
static lc_call_figures measure(const lc_span_list *list, lc_invocations *found) {
    lc_call_figures figures = {.count = list->count};
    size_t points_before = found->points.count;
    double *times = lc_alloc(list->count, sizeof *times);
    for (size_t i = 0; i < list->count; i++) {
        const lc_span *span = list->items[i];
        figures.total += times[i] = (double)span->duration;
        figures.longest = LC_MAX(figures.longest, times[i]);
        if (span->flags & LC_SPAN_HAS_SIZE) LC_PUSH(found->points, (lc_point){span->size, times[i]});
    }
    figures.median = lc_median(times, list->count);
    figures.p99 = lc_quantile(times, list->count, 0.99);
    if (found->points.count > points_before)
        figures.growth = lc_fit_growth(found->points.items + points_before, found->points.count - points_before);
    free(times);
    return figures;
}

static int costliest_first(const void *one, const void *other) {
    const lc_call_kind *a = one, *b = other;
    if (a->launched != b->launched) return a->launched ? 1 : -1;
    if (a->figures.total != b->figures.total) return a->figures.total < b->figures.total ? 1 : -1;
    return a->frame < b->frame ? -1 : 1;
}

static bool begins_before(const lc_span *a, const lc_span *b) {
    return a->start != b->start ? a->start < b->start : a->duration > b->duration;
}

static void keep_first(lc_invocations *found, const lc_span *span) {
    if (found->first.count < LC_FIRST_INVOCATIONS)
        LC_PUSH(found->first, (lc_invocation){0});
    else if (!begins_before(span, LC_LAST(found->first).span))
        return;
    size_t at = found->first.count - 1;
    for (; at && begins_before(span, found->first.items[at - 1].span); at--)
        found->first.items[at] = found->first.items[at - 1];
    found->first.items[at].span = span;
}

/* A tracked call has no frame in a stack, but its line has. */
static bool *stacks_launching_for(const lc_profile *profile, lc_frame_id kind) {
    lc_frame place = profile->frames.items[kind];
    bool by_line = place.line && lc_frame_function(profile, kind)->flags & LC_FUNCTION_TIMED_CALL;
    bool *matches = lc_alloc(profile->frames.count, sizeof *matches);
    for (size_t id = 1; by_line && id < profile->frames.count; id++)
        matches[id] = profile->frames.items[id].file == place.file && profile->frames.items[id].line == place.line;
    matches[kind] = true;
    bool *under = stacks_under(profile, matches);
    free(matches);
    return under;
}

static int earliest_first(const void *one, const void *other) {
    const lc_span *a = *(const lc_span *const *)one, *b = *(const lc_span *const *)other;
    return (a->start > b->start) - (a->start < b->start);
}

/* Whether the work ran while one of the calls did, and no two calls ran at once. Both are in order of time. */
static bool calls_wait_for(const lc_span_list *calls, const lc_span_list *work) {
    for (size_t i = 1; i < calls->count; i++)
        if (calls->items[i]->start < lc_span_end(calls->items[i - 1])) return false;
    for (size_t i = 0, call = 0; i < work->count; i++) {
        while (call + 1 < calls->count && calls->items[call + 1]->start <= work->items[i]->start) call++;
        if (lc_span_end(work->items[i]) > lc_span_end(calls->items[call])) return false;
    }
    return true;
}

/* A span knows when it ran, and not when it was launched. So its call is certain only where calls wait for their work.
 */
static double gpu_time_inside(const lc_profile *profile, const lc_span *call) {
    lc_frame_id kind = lc_context_zone(profile, call->context);
    bool *under = stacks_launching_for(profile, kind);
    const lc_span *begin = profile->samples.spans.items, *end = begin + profile->samples.spans.count;
    lc_span_list work = {0}, calls = {0};
    for (const lc_span *span = begin; span < end; span++)
        if (is_on_gpu(profile, span) && (under[span->stack] || under[profile->contexts.items[span->context].zones]))
            LC_PUSH(work, span);
    for (const lc_span *span = begin; work.count && span < end; span++)
        if (lc_context_zone(profile, span->context) == kind) LC_PUSH(calls, span);
    double time = NAN;
    if (calls.count && work.count) {
        qsort(work.items, work.count, LC_ITEM_SIZE(work), earliest_first);
        qsort(calls.items, calls.count, LC_ITEM_SIZE(calls), earliest_first);
        if (calls_wait_for(&calls, &work)) time = 0;
    }
    for (size_t i = 0; i < work.count; i++)
        if (work.items[i]->start >= call->start && work.items[i]->start < lc_span_end(call))
            time += (double)work.items[i]->duration;
    LC_ARRAY_FREE(work);
    LC_ARRAY_FREE(calls);
    free(under);
    return time;
}

static void time_first(const lc_profile *profile, lc_invocations *found) {
    bool has_gpu = false;
    for (size_t id = 1; id < profile->functions.count; id++)
        has_gpu = has_gpu || profile->functions.items[id].flags & LC_FUNCTION_ON_GPU;
    for (size_t i = 0; i < found->first.count; i++) {
        const lc_span *span = found->first.items[i].span;
        found->first.items[i] =
            is_on_gpu(profile, span)
                ? (lc_invocation){span, NAN, (double)span->duration}
                : (lc_invocation){span, (double)span->duration, has_gpu ? gpu_time_inside(profile, span) : NAN};
    }
}

static void gather(const lc_profile *profile, const lc_span_list *lists, lc_invocations *found) {
    qsort(found->kinds.items, found->kinds.count, sizeof(lc_call_kind), costliest_first);
    const lc_call_kind *top = found->kinds.items;
    for (const lc_call_kind *kind = top; kind < top + found->kinds.count && kind->launched == top->launched; kind++) {
        const lc_function *function = lc_frame_function(profile, kind->frame);
        found->approximate = found->approximate || function->flags & LC_FUNCTION_DERIVED;
        found->mixed = found->mixed || function->name != lc_frame_function(profile, top->frame)->name;
        for (size_t i = 0; i < lists[kind->frame].count; i++) {
            LC_PUSH(found->spans, lists[kind->frame].items[i]);
            keep_first(found, LC_LAST(found->spans));
        }
    }
    if (found->kinds.count > 1) found->points.count = 0;
    found->figures = found->kinds.count > 1 ? measure(&found->spans, found) : top->figures;
    if (found->mixed) found->figures.growth = (lc_power_law){0};
    if (found->spans.count <= LC_FIRST_INVOCATIONS) found->points.count = 0;
    time_first(profile, found);
}

lc_invocations lc_find_invocations(const lc_span_sieve *sieve, const bool *matches) {
    const lc_profile *profile = sieve->profile;
    lc_invocations found = {0};
    lc_span_list *lists = sort_into_kinds(sieve, matches);
    for (lc_frame_id id = 1; id < profile->frames.count; id++) {
        if (!lists[id].count) continue;
        lc_call_kind kind = {id, !matches[id], measure(&lists[id], &found)};
        LC_PUSH(found.kinds, kind);
    }
    if (found.kinds.count) gather(profile, lists, &found);
    for (size_t id = 0; id < profile->frames.count; id++) LC_ARRAY_FREE(lists[id]);
    free(lists);
    return found;
}

void lc_invocations_free(lc_invocations *found) {
    LC_ARRAY_FREE(found->spans);
    LC_ARRAY_FREE(found->first);
    LC_ARRAY_FREE(found->points);
    LC_ARRAY_FREE(found->kinds);
}
