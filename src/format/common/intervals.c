#include "format/common/intervals.h"

enum {
    ROUNDING = 1000, /* ns by which a writer that counts microseconds may let events overlap */
    FURTHEST_SWAP = 16,
};

static int compare(int64_t a, int64_t b) {
    return (a > b) - (a < b);
}

static int by_time(const void *left, const void *right) {
    const lc_timed_event *a = left, *b = right;
    return a->start != b->start ? compare(a->start, b->start) : compare(a->order, b->order);
}

static int outermost_first(const void *left, const void *right) {
    const lc_timed_event *a = left, *b = right;
    return a->start == b->start && a->end != b->end ? compare(b->end, a->end) : by_time(a, b);
}

static void sort(lc_timed_event *events, size_t count, int (*order)(const void *, const void *)) {
    size_t sorted = 1;
    while (sorted < count && order(&events[sorted - 1], &events[sorted]) <= 0) sorted++;
    if (sorted < count) qsort(events, count, sizeof *events, order);
}

/* Of two events with the same times the first is the caller, unless the writer lists events as they end, like clang. */
static void settle_ties(lc_timed_event *events, size_t count) {
    bool by_start = true, by_end = true;
    for (size_t i = 1; i < count; i++) {
        by_start &= events[i - 1].start <= events[i].start;
        by_end &= events[i - 1].end <= events[i].end && events[i].kind == LC_EVENT_WHOLE;
    }
    for (size_t i = 0; by_end && !by_start && i < count; i++) events[i].order = -events[i].order;
}

/* An end belongs to the last begin. But where one event ends as others begin, the file may have those first. */
static size_t partner(const lc_timed_event *events, const size_t *open, size_t depth, const lc_timed_event *end) {
    for (size_t at = depth; at > 0 && depth - at < FURTHEST_SWAP; at--) {
        if (events[open[at - 1]].frame == end->frame) return at - 1;
        if (events[open[at - 1]].start != end->start) break;
    }
    return depth - 1;
}

/* Leaves only whole events, and returns their number. */
static size_t pair_up(lc_timed_event *events, size_t count, lc_nesting_faults *faults) {
    LC_ARRAY(size_t) open = {0};
    size_t kept = 0;
    int64_t last = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        lc_timed_event event = events[i];
        last = LC_MAX(last, event.end);
        if (event.kind == LC_EVENT_BEGIN) LC_PUSH(open, kept);
        if (event.kind != LC_EVENT_END) {
            events[kept++] = event;
        } else if (open.count) {
            size_t at = partner(events, open.items, open.count, &event);
            events[open.items[at]].end = event.end;
            events[open.items[at]].kind = LC_EVENT_WHOLE;
            for (open.count--; at < open.count; at++) open.items[at] = open.items[at + 1];
        } else {
            faults->never_begun++;
        }
    }
    faults->never_ended += open.count;
    for (size_t i = 0; i < open.count; i++) events[open.items[i]].end = last;
    LC_ARRAY_FREE(open);
    return kept;
}

typedef struct {
    lc_intervals all;
    LC_ARRAY(size_t) open;
} nest;

static lc_interval *innermost(const nest *so_far) {
    return so_far->open.count ? &so_far->all.items[LC_LAST(so_far->open)] : NULL;
}

static void leave(nest *so_far, int64_t at_latest) {
    lc_interval *left = innermost(so_far);
    left->end = LC_MIN(left->end, at_latest);
    so_far->open.count--;
    lc_interval *caller = innermost(so_far);
    if (caller) caller->end = LC_MAX(caller->end, left->end);
}

/* An event that outlasts the open one is its callee if it lies mostly inside, and else its successor. Either way it
   keeps all of its time, and no moment counts twice. */
static void enter(nest *so_far, lc_profile *profile, const lc_timed_event *event, lc_nesting_faults *faults) {
    const lc_interval *caller;
    for (; (caller = innermost(so_far)); leave(so_far, event->start)) {
        int64_t inside = caller->end - event->start, outside = event->end - caller->end;
        faults->overlapping += inside > ROUNDING && outside > ROUNDING;
        if (inside > 0 && inside >= outside) break;
    }
    lc_stack_id stack = lc_profile_add_stack(profile, caller ? caller->stack : 0, event->frame);
    LC_PUSH(so_far->all, (lc_interval){event->start, event->end, stack, (uint32_t)so_far->open.count});
    LC_PUSH(so_far->open, so_far->all.count - 1);
}

lc_intervals lc_nest_events(lc_profile *profile, lc_timed_event *events, size_t count, lc_nesting_faults *faults) {
    settle_ties(events, count);
    sort(events, count, by_time);
    count = pair_up(events, count, faults);
    sort(events, count, outermost_first);
    nest so_far = {0};
    for (size_t i = 0; i < count; i++) enter(&so_far, profile, &events[i], faults);
    while (so_far.open.count) leave(&so_far, INT64_MAX);
    LC_ARRAY_FREE(so_far.open);
    return so_far.all;
}

static void run_until(lc_profile *profile, lc_sample *stretch, lc_metric_id metric, int64_t end) {
    if (stretch->stack && end > stretch->time) {
        lc_samples_add(&profile->samples, *stretch, &(lc_weight){metric, (double)(end - stretch->time) / 1e3}, 1);
        profile->info.duration = LC_MAX(profile->info.duration, end);
    }
    stretch->time = end;
}

void lc_sample_intervals(lc_profile *profile, const lc_intervals *intervals, lc_context_id context,
                         lc_metric_id metric) {
    LC_ARRAY(int64_t) ends = {0};
    lc_sample stretch = {.context = context, .count = 1};
    for (size_t i = 0; i <= intervals->count; i++) {
        const lc_interval *next = i < intervals->count ? &intervals->items[i] : NULL;
        while (ends.count > (next ? next->depth : 0)) {
            run_until(profile, &stretch, metric, ends.items[--ends.count]);
            stretch.stack = profile->stacks.items[stretch.stack].parent;
        }
        if (!next) break;
        run_until(profile, &stretch, metric, next->start);
        stretch.stack = next->stack;
        LC_PUSH(ends, next->end);
    }
    LC_ARRAY_FREE(ends);
}
