/* The contents of a Trace Event file, sorted by thread but not yet nested. Only frames and texts go to the profile. */
#ifndef LC_FORMAT_TRACE_EVENTS_H
#define LC_FORMAT_TRACE_EVENTS_H

#include "base/map.h"
#include "format/common/intervals.h"
#include "format/common/linked_stacks.h"
#include "format/trace/unnested.h"

typedef struct {
    int64_t time;
    double weight;
    double duration; /* us, where the samples are V8's */
    uint32_t link;
    lc_stack_id stack; /* where it has no link */
} lc_trace_sample;

typedef struct {
    lc_string pid, tid, name;
    LC_ARRAY(lc_timed_event) events;
    LC_ARRAY(lc_trace_sample) samples;
    LC_ARRAY(lc_span) details; /* by event, as far as the last that has any */
    bool has_unnested;
} lc_trace_track;

typedef struct {
    lc_strings words; /* ids, names and units */
    LC_ARRAY(lc_trace_track) tracks;
    LC_ARRAY(lc_linked_frame) links;
    lc_map process_names;
    lc_unnested_spans unnested;
    lc_string metric, unit;
    int64_t origin; /* the earliest time */
    size_t untimed;
} lc_trace_events;

/* The result and `fault` are those of lc_json_read. The caller frees the trace in either case. */
bool lc_read_trace_events(lc_trace_events *trace, lc_profile *profile, lc_text document, lc_error *fault);
void lc_trace_events_free(lc_trace_events *trace);

/* For ids and lines, which a file may give as text. Leaves `number` as it was if the text is none. */
bool lc_trace_whole_number(lc_text text, uint32_t *number);

static inline lc_text lc_trace_word(const lc_trace_events *trace, lc_string id) {
    return lc_strings_get(&trace->words, id);
}

#endif
