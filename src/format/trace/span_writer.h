/* Spans as Trace Events: zones and GPU work as `X`, ranges that do not nest as `b` and `e`, marks as `i`, and points of
   plots as `C`. Their `args.span` tells them from the events that stand for samples. */
#ifndef LC_FORMAT_TRACE_SPAN_WRITER_H
#define LC_FORMAT_TRACE_SPAN_WRITER_H

#include "format/common/exporter.h"
#include "format/json_output.h"
#include "query/spans/tracks.h"

typedef struct {
    lc_export *out;
    yajl_gen json;
    uint32_t pid, tid;
} lc_trace_lane;

/* Writes those of the track's spans that reach into the selection's time. */
void lc_write_trace_spans(const lc_trace_lane *lane, const lc_span_track *track);

/* A function's flags for a value of `args.span`, or else 0. */
uint32_t lc_trace_span_flags(const char *word);

#endif
