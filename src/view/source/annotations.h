/* The cost of every line and function, indexed by file, for showing next to source code. The annotations own their
 * rows, and borrow the selection. */
#ifndef LC_VIEW_SOURCE_ANNOTATIONS_H
#define LC_VIEW_SOURCE_ANNOTATIONS_H

#include "base/buffer.h"
#include "base/map.h"
#include "query/calls/callers.h"
#include "view/labels/findings.h"
#include "view/source/definitions.h"
#include "view/source/loop_totals.h"
#include "view/wording/units.h"

typedef struct {
    lc_string file;
    uint32_t number;
    uint32_t function; /* the row of the one that encloses it */
    lc_cost self;
    double total;       /* at a loop's header, that of the whole loop */
    lc_causes causes;   /* of self */
    lc_loop_total loop; /* that starts on it */
} lc_annotated_line;

/* Rows of the annotations' tables, by line number. */
typedef LC_ARRAY(uint32_t) lc_annotations_rows;

typedef struct {
    lc_string path;
    bool mine;
    lc_annotations_rows lines, functions;
} lc_annotated_file;

typedef struct {
    const lc_selection *selection;
    LC_ARRAY(lc_annotated_line) lines; /* by their own cost, the largest first */
    lc_definitions functions;
    LC_ARRAY(lc_annotated_file) files; /* last come those with no lines, which may have a cost in another metric */
    lc_map file_rows;                  /* from a path to one more than its row */
    lc_finding_table findings;
} lc_annotations;

lc_annotations lc_view_annotations(const lc_selection *selection);
void lc_annotations_free(lc_annotations *annotations);

/* NULL if no shown frame is in it. */
const lc_annotated_file *lc_annotations_file_named(const lc_annotations *annotations, lc_string path);
/* That of the function around a line, or 0 if the line has no cost. */
double lc_annotations_enclosing_total(const lc_annotations *annotations, const char *path, uint32_t number);

/* Whether a cost is enough to be shown unasked. */
bool lc_annotations_is_costly(const lc_annotations *annotations, double cost);
/* None, unless the line is hot. */
lc_line_findings lc_annotations_findings(const lc_annotations *annotations, const lc_annotated_line *line);

/* Fractions. Those of the causes are of the line's total. */
typedef struct {
    double of_all, own_of_all, of_function;
    lc_cause ranked[LC_CAUSE_COUNT];
    int cause_count;
    lc_causes causes;
    lc_cause dominant; /* LC_CAUSE_NONE where causes explain little */
} lc_line_shares;

lc_line_shares lc_annotations_shares(const lc_annotations *annotations, const lc_annotated_line *line);

/* `57% gc+alloc 90%`, or `80% in calls` where most is in other shown functions, or `90% in loop, 4 wide`. */
void lc_annotations_write_label(const lc_annotations *annotations, const lc_annotated_line *line, lc_buffer *text);
/* Solid for the line's own share of the whole, and shaded for the rest of its total. */
void lc_annotations_write_bar(const lc_annotations *annotations, const lc_annotated_line *line, lc_buffer *text);

/* The functions that the line calls, the costliest first. The caller frees the array. */
lc_neighbours lc_annotations_callees(const lc_annotations *annotations, const lc_annotated_line *line, lc_cost *total);

#endif
