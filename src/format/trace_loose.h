/* The Trace Events that become spans and have no part in the metric: asynchronous ranges, instants, counters, and the
   spans of our own export. A zeroed set is empty. */
#ifndef LC_FORMAT_TRACE_LOOSE_H
#define LC_FORMAT_TRACE_LOOSE_H

#include "base/map.h"
#include "format/trace_details.h"

typedef struct {
    char phase;
    lc_string name, category, id, file; /* among the reader's words */
    uint32_t line, track;
    int64_t time, duration;
} lc_loose_event;

typedef struct {
    lc_span span;
    lc_frame_id kind;
    uint32_t track;
    uint32_t outer; /* the open range that has the same id, plus one; or 0 */
    bool is_open;
} lc_loose_span;

typedef struct {
    LC_ARRAY(lc_loose_span) spans;
    lc_map open; /* the last open range of each id, plus one */
    size_t asynchronous;
} lc_loose_spans;

bool lc_is_loose(char phase, const lc_trace_details *details);
void lc_loose_spans_take(lc_loose_spans *loose, lc_profile *profile, const lc_strings *words,
                         const lc_loose_event *event, const lc_trace_details *details);
/* `threads` holds a context for each track. Times count from `origin`, or if that is INT64_MAX from the first. */
void lc_loose_spans_add(const lc_loose_spans *loose, lc_profile *profile, const lc_context_id *threads, int64_t origin);
void lc_loose_spans_free(lc_loose_spans *loose);

/* Adds any span to the thread of that context. */
void lc_trace_add_span(lc_profile *profile, lc_context_id thread, lc_stack_id zones, lc_span span);

#endif
