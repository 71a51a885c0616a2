/* What stands beside the code: the cost of every line and function, found by file. A margin owns its rows, and
   borrows the selection. */
#ifndef LC_VIEW_MARGIN_H
#define LC_VIEW_MARGIN_H

#include "base/buffer.h"
#include "base/map.h"
#include "query/callers.h"
#include "view/definitions.h"
#include "view/findings.h"
#include "view/units.h"

typedef struct {
    lc_string file;
    uint32_t number;
    uint32_t function; /* the row of the one that encloses it */
    lc_cost self;
    double total;
    lc_causes causes; /* of self */
} lc_margin_line;

/* Rows of the margin's tables, by line number. */
typedef LC_ARRAY(uint32_t) lc_margin_rows;

typedef struct {
    lc_string path;
    bool mine;
    lc_margin_rows lines, functions;
} lc_margin_file;

typedef struct {
    const lc_selection *selection;
    LC_ARRAY(lc_margin_line) lines; /* by their own cost, the largest first */
    lc_definitions functions;
    LC_ARRAY(lc_margin_file) files; /* last come those with no lines, which may have a cost in another metric */
    lc_map file_rows;               /* from a path to one more than its row */
    lc_finding_table findings;
} lc_margin;

lc_margin lc_view_margin(const lc_selection *selection);
void lc_margin_free(lc_margin *margin);

/* NULL if no shown frame is in it. */
const lc_margin_file *lc_margin_file_named(const lc_margin *margin, lc_string path);
/* That of the function around a line, or 0 if the line has no cost. */
double lc_margin_enclosing_total(const lc_margin *margin, const char *path, uint32_t number);

/* Whether a cost is enough to be shown unasked. */
bool lc_margin_is_costly(const lc_margin *margin, double cost);
/* None, unless the line is hot. */
lc_line_findings lc_margin_findings(const lc_margin *margin, const lc_margin_line *line);

/* Fractions. Those of the causes are of the line's total. */
typedef struct {
    double of_all, own_of_all, of_function;
    lc_cause ranked[LC_CAUSE_COUNT];
    int cause_count;
    lc_causes causes;
    lc_cause dominant; /* LC_CAUSE_NONE where causes explain little */
} lc_line_shares;

lc_line_shares lc_margin_shares(const lc_margin *margin, const lc_margin_line *line);

/* `57% gc+alloc 90%`, or `80% in calls` where most is in other shown functions. */
void lc_margin_write_label(const lc_margin *margin, const lc_margin_line *line, lc_buffer *text);
/* Solid for the line's own share of the whole, and shaded for the rest of its total. */
void lc_margin_write_bar(const lc_margin *margin, const lc_margin_line *line, lc_buffer *text);

/* The functions that the line calls, the costliest first. The caller frees the array. */
lc_neighbours lc_margin_callees(const lc_margin *margin, const lc_margin_line *line, lc_cost *total);

#endif
