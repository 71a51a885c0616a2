/* The lines of `perf script`. Its option -F leaves out any field, so a field is known by its shape, and where that is
   not enough by the width of its column. Every lc_text here points into the line. */
#ifndef LC_FORMAT_PERF_LINES_H
#define LC_FORMAT_PERF_LINES_H

#include "format/common/text.h"

/* The line that starts a sample. What it lacks is zero. */
typedef struct {
    lc_text command, event;
    lc_text rest; /* what follows the event: a tracepoint's text, or the sample's one frame */
    uint32_t pid, tid;
    bool has_ids, timed;
    bool has_address; /* `rest` has a column of addresses */
    int64_t time;
    uint64_t period;
} lc_perf_heading;

typedef struct {
    uint64_t address;
    lc_import_place place;
} lc_perf_frame;

/* Any text could be a command's name alone, so this cannot fail. The caller judges by what was found. */
lc_perf_heading lc_parse_perf_heading(lc_text line);

/* A line of a call graph. */
bool lc_parse_perf_frame(lc_text line, lc_perf_frame *frame);
/* The frame that ends a heading where there are no call graphs. */
bool lc_parse_perf_heading_frame(const lc_perf_heading *heading, lc_perf_frame *frame);

/* The line below a frame. Where there is no source line, perf writes `??:0` or `binary[address]`. */
void lc_add_perf_source_line(lc_import_place *place, lc_text line);

/* Whether the line holds only fields that say nothing of cost: registers, branches, instructions or source text. */
bool lc_is_perf_detail(lc_text line);

#endif
