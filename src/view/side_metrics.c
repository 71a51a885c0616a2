#include "view/side_metrics.h"

lc_side_metric lc_side_metric_of(const lc_selection *selection, lc_grouping by) {
    lc_side_metric side = {selection->metric, selection->unit, .estimated = selection->estimated,
                           .whole = selection->cost.value, .groups = lc_group_by(selection, by)};
    for (size_t i = 0; i < side.groups.count; i++)
        *lc_map_at(&side.rows, lc_group_key(selection->profile, &side.groups.items[i], by)) = (uint32_t)i + 1;
    return side;
}

void lc_side_metric_free(lc_side_metric *side) {
    LC_ARRAY_FREE(side->groups);
    lc_map_free(&side->rows);
}

/* Allocations do not know Tracy's zones, and would all stand beside the time outside zones. */
static bool has_cost_in_zones(const lc_selection *selection) {
    const lc_profile *profile = selection->profile;
    for (size_t id = 0; id < profile->contexts.count; id++)
        if (profile->contexts.items[id].zones && selection->context_costs[id].samples) return true;
    return false;
}

static void add_metric(lc_side_metrics *side_metrics, const lc_profile *profile, lc_query query, lc_measure measure,
                       lc_measure of) {
    static const char *const headings[LC_MEASURE_COUNT] = {[LC_MEASURE_CPU] = "time",
                                                           [LC_MEASURE_ALLOC_BYTES] = "allocated",
                                                           [LC_MEASURE_ALLOC_COUNT] = "count",
                                                           [LC_MEASURE_GPU] = "GPU"};
    lc_selection selection;
    lc_error ignored; /* the query has been checked, so only the metric can be missing */
    query.metric = lc_measure_words_for(measure)->name;
    if (!lc_select(profile, &query, &selection, &ignored)) return;
    if (selection.cost.samples && (query.by != LC_BY_ZONE || has_cost_in_zones(&selection))) {
        side_metrics->items[side_metrics->count] = lc_side_metric_of(&selection, query.by);
        side_metrics->items[side_metrics->count++].heading =
            measure == LC_MEASURE_CPU && of == LC_MEASURE_GPU ? "CPU" : headings[measure];
    }
    lc_selection_free(&selection);
}

lc_side_metrics lc_find_side_metrics(const lc_selection *selection, const lc_query *query, lc_grouping by) {
    static const lc_measure companions[LC_MEASURE_COUNT][LC_MOST_SIDE_METRICS + 1] = {
        [LC_MEASURE_GPU] = {LC_MEASURE_CPU},
        [LC_MEASURE_CPU] = {LC_MEASURE_GPU, LC_MEASURE_ALLOC_BYTES, LC_MEASURE_ALLOC_COUNT},
        [LC_MEASURE_WALL] = {LC_MEASURE_GPU, LC_MEASURE_ALLOC_BYTES, LC_MEASURE_ALLOC_COUNT},
        [LC_MEASURE_ALLOC_BYTES] = {LC_MEASURE_ALLOC_COUNT, LC_MEASURE_CPU},
        [LC_MEASURE_ALLOC_COUNT] = {LC_MEASURE_ALLOC_BYTES, LC_MEASURE_CPU},
    };
    lc_side_metrics side_metrics = {0};
    if (!query) return side_metrics;
    lc_query grouped = *query;
    grouped.by = by;
    for (size_t i = 0; i < LC_COUNT_OF(*companions) && side_metrics.count < LC_MOST_SIDE_METRICS; i++) {
        lc_measure measure = companions[selection->measure][i];
        bool has_no_rows = measure == LC_MEASURE_CPU ? by == LC_BY_TYPE || by == LC_BY_KERNEL
                                                     : measure == LC_MEASURE_GPU && by == LC_BY_TYPE;
        if (measure && !has_no_rows)
            add_metric(&side_metrics, selection->profile, grouped, measure, selection->measure);
    }
    return side_metrics;
}

void lc_side_metrics_free(lc_side_metrics *side_metrics) {
    for (size_t i = 0; i < side_metrics->count; i++) lc_side_metric_free(&side_metrics->items[i]);
}

void lc_side_metric_values(const lc_side_metrics *side_metrics, uint64_t key, double values[LC_MOST_SIDE_METRICS]) {
    for (size_t i = 0; i < side_metrics->count; i++) {
        uint32_t row = lc_map_get(&side_metrics->items[i].rows, key);
        values[i] = row ? side_metrics->items[i].groups.items[row - 1].self.value : 0;
    }
}

bool lc_side_metrics_exceed(const lc_side_metrics *side_metrics, uint64_t key, double share) {
    double values[LC_MOST_SIDE_METRICS];
    lc_side_metric_values(side_metrics, key, values);
    for (size_t i = 0; i < side_metrics->count; i++)
        if (values[i] > share * side_metrics->items[i].whole) return true;
    return false;
}

lc_groups lc_group_with_side_metrics(const lc_selection *selection, lc_grouping by, const lc_side_metrics *side_metrics,
                                     double share) {
    lc_groups groups = lc_group_by(selection, by);
    lc_map seen = {0};
    for (size_t i = 0; side_metrics->count && i < groups.count; i++)
        *lc_map_at(&seen, lc_group_key(selection->profile, &groups.items[i], by)) = true;
    for (const lc_side_metric *side = side_metrics->items; side < side_metrics->items + side_metrics->count; side++) {
        for (size_t i = 0; i < side->groups.count && side->groups.items[i].self.value > share * side->whole; i++) {
            lc_group empty = {.frame = side->groups.items[i].frame, .context = side->groups.items[i].context};
            if ((empty.frame || empty.context) && !(*lc_map_at(&seen, lc_group_key(selection->profile, &empty, by)))++)
                LC_PUSH(groups, empty);
        }
    }
    lc_map_free(&seen);
    return groups;
}
