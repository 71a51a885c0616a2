/* The Trace Events that do not nest into a thread's stack: asynchronous ranges, instants, counters, and the spans of
   our own export. They show in the timeline, and count in no metric. A zeroed set is empty. */
#ifndef LC_FORMAT_TRACE_UNNESTED_H
#define LC_FORMAT_TRACE_UNNESTED_H

#include "base/map.h"
#include "format/trace/args.h"

typedef struct {
    char phase;
    lc_string name, category, id, file; /* among the reader's words */
    uint32_t line, track;
    int64_t time, duration;
} lc_unnested_event;

typedef struct {
    lc_span span;
    lc_frame_id kind;
    uint32_t track;
    uint32_t outer; /* the open range that has the same id, plus one; or 0 */
    bool is_open;
} lc_unnested_span;

typedef struct {
    LC_ARRAY(lc_unnested_span) spans;
    lc_map open; /* the last open range of each id, plus one */
    size_t asynchronous;
} lc_unnested_spans;

bool lc_is_unnested(char phase, const lc_trace_args *details);
void lc_unnested_spans_take(lc_unnested_spans *unnested, lc_profile *profile, const lc_strings *words,
                            const lc_unnested_event *event, const lc_trace_args *details);
/* `threads` holds a context for each track. Times count from `origin`, or if that is INT64_MAX from the first. */
void lc_unnested_spans_add(const lc_unnested_spans *unnested, lc_profile *profile, const lc_context_id *threads,
                           int64_t origin);
void lc_unnested_spans_free(lc_unnested_spans *unnested);

/* Adds any span to the thread of that context. */
void lc_trace_add_span(lc_profile *profile, lc_context_id thread, lc_stack_id zones, lc_span span);

#endif
