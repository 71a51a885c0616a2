/* What the writers of other tools' files share: the samples that pass the filters, on stacks that any format can hold.
   An export owns its memory, and borrows a selection whose query kept its rows. */
#ifndef LC_FORMAT_COMMON_EXPORTER_H
#define LC_FORMAT_COMMON_EXPORTER_H

#include "base/buffer.h"
#include "query/selection.h"

typedef struct {
    size_t row;        /* among the samples of the selection's profile */
    lc_stack_id stack; /* in `code`, and never the empty one */
    lc_cause cause;
} lc_export_sample;

typedef struct {
    const lc_selection *selection;
    /* Only the functions, frames and stacks in use, without hidden frames. Every function has a name, every text is
       printable UTF-8, and a frame lies in its function's file and has no flags: one line of code is one frame. */
    lc_profile *code;
    LC_ARRAY(bool) mine;    /* by frame */
    LC_ARRAY(bool) inlined; /* by stack: its last frame was inlined into the one before */
    LC_ARRAY(lc_export_sample) samples;
    lc_metric_id metric; /* the selection's */
} lc_export;

lc_export lc_export_new(const lc_selection *selection);
void lc_export_free(lc_export *out);

/* Adds the text with U+FFFD for each control character, and for whatever UTF-8 or XML does not allow. */
void lc_add_printable(lc_buffer *buffer, const char *text);
/* A text of the selection's profile as a printable one of `code`. */
lc_string lc_export_string(lc_export *out, lc_string id);
const char *lc_export_text(lc_export *out, lc_string id);

/* Likewise a frame. */
lc_frame_id lc_export_frame(lc_export *out, lc_frame_id id);

/* Whether the filters leave an edge of the selection's profile, whatever its metric. */
bool lc_export_keeps_edge(const lc_export *out, const lc_edge *edge);

/* A profile that names no metric is written with one, which is empty. */
lc_metric_id lc_export_metric_count(const lc_export *out);
const char *lc_export_metric_name(lc_export *out, lc_metric_id metric);
const char *lc_export_metric_unit(lc_export *out, lc_metric_id metric);
double lc_export_weight(const lc_export *out, const lc_export_sample *sample, lc_metric_id metric);
const lc_context *lc_export_context(const lc_export *out, const lc_export_sample *sample);

/* For formats that hold only integers. Times become ns, and each value takes up the rounding error of those before it,
   so that the total stays true. */
typedef struct {
    const char *unit;
    double scale, error;
} lc_rounder;

lc_rounder lc_rounder_for(const char *unit);
int64_t lc_round(lc_rounder *rounder, double value);

/* The selection's metric for formats that draw it along a line, and so can hold no negative cost. */
typedef struct {
    lc_thread_id thread;
    lc_stack_id stack;
    int64_t time;
    double value;
    size_t order;
} lc_timeline_step;

typedef LC_ARRAY(lc_timeline_step) lc_timeline_steps;

/* By thread, and then by time. Where any weight is negative, there is instead one step on thread 0 for each stack whose
   sum is positive. The caller frees the array. */
lc_timeline_steps lc_export_steps(const lc_export *out);

/* Replaces the array's contents with the stacks from the root to this one. */
typedef LC_ARRAY(lc_stack_id) lc_stack_path;
void lc_export_path(const lc_export *out, lc_stack_id stack, lc_stack_path *path);

#endif
