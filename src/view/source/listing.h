/* Source files with the cost of each line. A view owns its rows and texts, and borrows the selection. */
#ifndef LC_VIEW_SOURCE_LISTING_H
#define LC_VIEW_SOURCE_LISTING_H

#include "base/buffer.h"
#include "query/selection.h"
#include "view/labels/findings.h"
#include "view/side_metrics.h"
#include "view/source/loop_totals.h"

typedef enum {
    LC_TEXT_STORED,     /* and the disk has the same, or nothing */
    LC_TEXT_CHANGED,    /* stored, and the disk now has another text */
    LC_TEXT_AFTER_CODE, /* stored, but it had changed since the code was compiled */
    LC_TEXT_FROM_DISK,  /* not stored */
    LC_TEXT_MISSING,
} lc_text_origin;

typedef struct {
    uint32_t number;
    const char *text; /* or NULL, where the file is missing or ends before it */
    bool sampled;
    double self, total;
    double side_metrics[LC_MOST_SIDE_METRICS];
    lc_causes causes;         /* of self */
    lc_rank_stats rank_stats; /* likewise, if it is sampled and the profile has ranks */
    lc_line_findings findings;
    lc_loop_total loop; /* that starts on it */
} lc_listing_line;

/* What a column of totals shows: at a loop's header, that of the whole loop. */
static inline double lc_shown_total(const lc_listing_line *line) {
    return line->loop.header ? line->loop.total : line->total;
}

typedef struct {
    const char *path;
    lc_string file;
    lc_text_origin origin;
    double self;
    LC_ARRAY(lc_listing_line) lines; /* in order, with gaps */
} lc_listing;

typedef struct {
    const lc_selection *selection;
    LC_ARRAY(lc_listing) files; /* costliest first */
    lc_side_metrics side_metrics;
    double costliest_line;
    size_t left_out; /* lines past the limit */
    lc_finding_table findings;
    lc_arena arena;
} lc_listing_view;

/* Adds the file's present contents to the buffer, or is false. */
typedef bool lc_disk_reader(const char *path, lc_buffer *contents);

/* With a `file`, the files whose paths end so, whole. Without, the `limit` costliest lines (0 is all) and those
   around them, the headers of their loops, and the lines of their files that have findings. With the selection's
   `query`, which may be NULL, other metrics stand beside each line, and their costliest lines are listed too. */
lc_listing_view lc_view_listing(const lc_selection *selection, const lc_query *query, const char *file, size_t limit,
                                lc_disk_reader *read);
void lc_listing_view_free(lc_listing_view *view);

/* One word for scripts, and a sentence for people, which is NULL where there is nothing to warn of. */
const char *lc_text_origin_name(lc_text_origin origin);
const char *lc_text_origin_warning(lc_text_origin origin);

#endif
