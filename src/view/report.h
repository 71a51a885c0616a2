/* The report that follows a recording: a few tables, each of one kind of cost. It borrows the selection. */
#ifndef LC_VIEW_REPORT_H
#define LC_VIEW_REPORT_H

#include "query/activity.h"
#include "view/top.h"
#include "view/wording/advice.h"
#include "view/wording/causes.h"
#include "view/wording/summary.h"

typedef struct {
    const char *title;      /* `Running: 1.20 s`, or NULL where the part is all that the headline counts */
    lc_selection *narrowed; /* the part's own selection, or NULL */
    lc_top_view rows;
    bool brief; /* only its first rows, with no headings */
} lc_report_part;

typedef struct {
    lc_summary summary;
    LC_ARRAY(lc_report_part) parts; /* the first is the answer, and the others are what would have drowned it */
    lc_advice advice;               /* on the first part */
    lc_finding_table findings;      /* of the first part, by stake; without those on the build */
    const char *build;              /* what is wrong with the build, which comes before all else; or NULL */
    const char *cores;              /* for a parallel program, how many were busy; or NULL */
    lc_activity heap;               /* with no slices, where there is nothing to chart */
    size_t height;
    lc_arena arena;
} lc_report;

/* The selection must be that of the query. Its tables have rows to fill that height, and may need shortening. */
lc_report lc_view_report(const lc_selection *selection, const lc_query *query, size_t height);
/* Leaves out what matters least. False once only the essentials are left. */
bool lc_report_shorten(lc_report *report);
void lc_report_free(lc_report *report);

#endif
