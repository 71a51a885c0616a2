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
static lc_span_list *sort_into_kinds(const lc_span_filter *filter, const bool *matches) {
    const lc_profile *profile = filter->profile;
    lc_span_list *lists = lc_alloc(profile->frames.count, sizeof *lists);
    bool *under = stacks_under(profile, matches);
    for (size_t i = 0; i < profile->samples.spans.count; i++) {
        const lc_span *span = &profile->samples.spans.items[i];
        lc_frame_id kind = lc_context_zone(profile, span->context);
        uint32_t flags = lc_frame_function(profile, kind)->flags;
        bool launched =
            flags & LC_FUNCTION_ON_GPU && (under[span->stack] || under[profile->contexts.items[span->context].zones]);
        if ((matches[kind] || launched) && !(flags & (LC_FUNCTION_MARK | LC_FUNCTION_PLOT)) &&
            lc_span_passes(filter, span) && lc_span_begins_in_time(filter, span))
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
    return (a->frame > b->frame) - (a->frame < b->frame);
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

/* Tasks are numbered by recording, and may move between the threads of their process. */
static bool is_within(const lc_profile *profile, lc_context launcher, lc_context call) {
    if (!call.task) return launcher.thread == call.thread;
    return launcher.task == call.task &&
           profile->threads.items[launcher.thread].process == profile->threads.items[call.thread].process;
}

/* Of the work that was launched during the call, whenever it ran: a sample of `gpu` has the time of its launch. */
static double gpu_time_launched_in(const lc_profile *profile, const lc_span *call) {
    const lc_samples *samples = &profile->samples;
    lc_metric_id gpu;
    if (!lc_profile_find_metric(profile, "gpu", &gpu) || !samples->weights[gpu]) return NAN;
    double time = 0;
    for (size_t row = 0; row < samples->count; row++)
        if (samples->times[row] >= call->start && samples->times[row] < lc_span_end(call) &&
            is_within(profile, profile->contexts.items[samples->contexts[row]], profile->contexts.items[call->context]))
            time += samples->weights[gpu][row];
    return time;
}

static void time_first(const lc_profile *profile, lc_invocations *found) {
    for (size_t i = 0; i < found->first.count; i++) {
        const lc_span *span = found->first.items[i].span;
        found->first.items[i] = is_on_gpu(profile, span) ? (lc_invocation){span, NAN, (double)span->duration}
                                                         : (lc_invocation){span, (double)span->duration,
                                                                           gpu_time_launched_in(profile, span)};
    }
}

static void gather(const lc_profile *profile, const lc_span_list *lists, lc_invocations *found) {
    qsort(found->kinds.items, found->kinds.count, sizeof(lc_call_kind), costliest_first);
    const lc_call_kind *top = found->kinds.items;
    for (const lc_call_kind *kind = top; kind < top + found->kinds.count && kind->launched == top->launched; kind++) {
        const lc_function *function = lc_frame_function(profile, kind->frame);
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

lc_invocations lc_find_invocations(const lc_span_filter *filter, const bool *matches) {
    const lc_profile *profile = filter->profile;
    lc_invocations found = {0};
    lc_span_list *lists = sort_into_kinds(filter, matches);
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
