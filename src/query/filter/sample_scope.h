/* Which samples a metric and a range of time include, and what part of a wait lies in that range. */
#ifndef LC_QUERY_FILTER_SAMPLE_SCOPE_H
#define LC_QUERY_FILTER_SAMPLE_SCOPE_H

#include "model/profile.h"
#include "query/query.h"

/* Each column may be NULL. */
typedef struct {
    const double *weights; /* NULL if no sample has the metric */
    const double *running; /* a sample that has weight here is left out */
    const double *wall;    /* NULL unless waits are cut to the range */
    const double *cpu;     /* a sample that has weight in `wall`, and none here, is a wait */
    int64_t from, to;
} lc_sample_scope;

/* All but the weights. */
lc_sample_scope lc_scope_of(const lc_profile *profile, const lc_query *query);

static inline bool lc_is_weighed(const lc_sample_scope *scope, size_t row) {
    return scope->weights[row] != 0 && !(scope->running && scope->running[row] != 0);
}

/* A sample is a moment, but a recorded wait is the time that led up to it, which can be seconds. */
static inline double lc_share_in_time(const lc_sample_scope *scope, size_t row, int64_t time) {
    if (!scope->wall || !(scope->wall[row] > 0) || (scope->cpu && scope->cpu[row] != 0))
        return time >= scope->from && (time < scope->to || scope->to == INT64_MAX);
    double length = scope->wall[row], end = (double)time;
    double before = scope->from > 0 ? LC_MAX((double)scope->from - (end - length), 0) : 0;
    return LC_MAX(length - before - LC_MAX(end - (double)scope->to, 0), 0) / length;
}

#endif
