/* Turns the events of a perf recording into metrics. Each event counts its samples under its own name, and adds up
   their periods as EVENT-period. Which metric is the default is known only once every event has been seen, so the
   samples wait here until then. A zeroed lc_perf_events is empty. */
#ifndef LC_FORMAT_PERF_EVENTS_H
#define LC_FORMAT_PERF_EVENTS_H

#include "format/importer.h"

typedef struct {
    lc_sample sample;
    lc_string event; /* among the names */
    uint64_t period; /* 0 if the text has none */
} lc_perf_sample;

typedef struct {
    lc_strings names;
    lc_strings declared; /* by the header, in its order */
    LC_ARRAY(lc_perf_sample) samples;
} lc_perf_events;

void lc_perf_events_declare(lc_perf_events *events, lc_text name);
void lc_perf_events_add(lc_perf_events *events, lc_text name, lc_sample sample, uint64_t period);

/* Adds the metrics and the samples to a profile that has none, and frees the events. */
void lc_perf_events_finish(lc_perf_events *events, lc_profile *profile);

#endif
