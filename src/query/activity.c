#include "query/activity.h"

static int earliest_first(const void *left, const void *right) {
    const lc_moment *a = left, *b = right;
    if (a->time != b->time) return a->time < b->time ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

/* In slices from the start. */
static double place_of(const lc_activity *activity, double time) {
    double from = (double)activity->from;
    return (time - from) * (double)activity->slices.count / LC_MAX((double)activity->to - from, 1);
}

static size_t slice_at(const lc_activity *activity, int64_t time) {
    return (size_t)LC_MIN(LC_MAX(place_of(activity, (double)time), 0), (double)activity->slices.count - 1);
}

bool lc_samples_last(const lc_selection *selection) {
    return !selection->profile->info.origin &&
           (selection->measure == LC_MEASURE_CPU || selection->measure == LC_MEASURE_WALL);
}

/* `left` is the part of the moment's cost that lies within the activity's times. */
static void spread(lc_activity *activity, const lc_selection *selection, const lc_moment *moment, double left,
                   lc_causes *causes) {
    double end = place_of(activity, (double)LC_MIN(moment->time, activity->to));
    double start =
        lc_samples_last(selection) ? LC_MAX(place_of(activity, (double)moment->time - moment->value), 0) : end;
    for (size_t slice = slice_at(activity, moment->time); left != 0; slice--) {
        double part = start < (double)slice ? left * (end - (double)slice) / (end - start) : left;
        activity->slices.items[slice] += part;
        if (causes) causes[slice].of[selection->nodes[moment->node].cause] += part;
        left = slice ? left - part : 0;
        end = (double)slice;
    }
}

void lc_spread_moment(lc_activity *activity, const lc_selection *selection, const lc_moment *moment,
                      lc_causes *causes) {
    spread(activity, selection, moment, moment->value, causes);
}

static void add_up(lc_activity *activity, const lc_selection *selection, const lc_sample_scope *scope,
                   lc_causes *causes) {
    for (size_t i = 0; i < selection->moments.count; i++) {
        const lc_moment *moment = &selection->moments.items[i];
        spread(activity, selection, moment, moment->value * lc_share_in_time(scope, moment->row, moment->time), causes);
    }
}

/* Changes of one time come in no order, so the level counts only after the last of them. */
static void follow_level(lc_activity *activity, lc_moment *moment, const lc_moment *end) {
    qsort(moment, (size_t)(end - moment), sizeof *moment, earliest_first);
    double level = 0;
    for (; moment < end && moment->time < activity->from; moment++) level += moment->value;
    for (size_t slice = 0; slice < activity->slices.count; slice++) {
        double highest = level;
        for (; moment < end && moment->time < activity->to && slice_at(activity, moment->time) == slice; moment++) {
            level += moment->value;
            if (moment + 1 == end || moment[1].time != moment->time) highest = LC_MAX(highest, level);
        }
        activity->slices.items[slice] = highest;
    }
}

bool lc_select_moments(const lc_profile *profile, lc_query query, lc_selection *selection) {
    query.by_time = false;
    query.keeps_moments = true;
    lc_error ignored;
    return !profile->samples.totals_only && lc_select(profile, &query, selection, &ignored);
}

int64_t lc_end_of_moments(const lc_selection *selection) {
    int64_t end = selection->profile->info.duration;
    for (size_t i = 0; i < selection->moments.count; i++)
        end = LC_MAX(end, LC_MIN(selection->moments.items[i].time, INT64_MAX - 1) + 1);
    return end;
}

lc_activity lc_measure_activity_by_cause(const lc_profile *profile, lc_query query, size_t slice_count,
                                         lc_causes *causes) {
    lc_activity activity = {0};
    lc_selection selection;
    if (!slice_count || !lc_select_moments(profile, query, &selection)) return activity;
    activity.from = query.by_time ? LC_MAX(query.from, 0) : 0;
    activity.to = lc_end_of_moments(&selection);
    if (query.by_time) activity.to = LC_MIN(activity.to, query.to);
    activity.estimated = selection.estimated;
    if (selection.moments.count && selection.measure != LC_MEASURE_PEAK && activity.from < activity.to) {
        lc_moment *first = selection.moments.items, *end = first + selection.moments.count;
        LC_EXTEND(activity.slices, slice_count);
        lc_sample_scope scope = lc_scope_of(profile, &query);
        if (selection.measure == LC_MEASURE_LEAKED)
            follow_level(&activity, first, end);
        else
            add_up(&activity, &selection, &scope, causes);
    }
    for (size_t i = 0; i < activity.slices.count; i++)
        activity.highest = LC_MAX(activity.highest, activity.slices.items[i]);
    lc_selection_free(&selection);
    return activity;
}

lc_activity lc_measure_activity(const lc_profile *profile, lc_query query, size_t slice_count) {
    return lc_measure_activity_by_cause(profile, query, slice_count, NULL);
}

lc_activity lc_measure_heap(const lc_profile *profile, lc_query query, size_t slice_count) {
    query.metric = lc_measure_words_for(LC_MEASURE_LEAKED)->name;
    return lc_measure_activity(profile, query, slice_count);
}
