/* Turns the events of a perf recording into metrics. Each event counts its samples under its own name, and adds up
   their periods as EVENT-period. Which metric is the default is known only once every event has been seen, so the
   samples wait here until then. A zeroed lc_perf_metrics is empty. */
#ifndef LC_FORMAT_PERF_METRICS_H
#define LC_FORMAT_PERF_METRICS_H

#include "format/common/importer.h"

typedef struct {
    lc_sample sample;
    lc_string event; /* among the names */
    uint64_t period; /* 0 if the text has none */
} lc_perf_sample;

typedef struct {
    lc_strings names;
    lc_strings declared; /* by the header, in its order */
    LC_ARRAY(lc_perf_sample) samples;
} lc_perf_metrics;

void lc_perf_metrics_declare(lc_perf_metrics *events, lc_text name);
void lc_perf_metrics_add(lc_perf_metrics *events, lc_text name, lc_sample sample, uint64_t period);

/* Adds the metrics and the samples to a profile that has none, and frees the events. */
void lc_perf_metrics_finish(lc_perf_metrics *events, lc_profile *profile);

#endif
