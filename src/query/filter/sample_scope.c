#include "query/filter/sample_scope.h"

#include "query/metric.h"

static const double *column_of(const lc_profile *profile, lc_measure measure) {
    lc_metric_id id;
    bool found = lc_profile_find_metric(profile, lc_measure_words_for(measure)->name, &id);
    return found ? profile->samples.weights[id] : NULL;
}

lc_sample_scope lc_scope_of(const lc_profile *profile, const lc_query *query) {
    lc_sample_scope scope = {.cpu = column_of(profile, LC_MEASURE_CPU)};
    if (query->waits_only) scope.running = scope.cpu;
    if (query->by_time && !profile->info.origin) scope.wall = column_of(profile, LC_MEASURE_WALL);
    scope.from = query->by_time ? query->from : INT64_MIN;
    scope.to = query->by_time ? query->to : INT64_MAX;
    return scope;
}
