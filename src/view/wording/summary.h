/* A view's headline, which says what was measured, and its caveats. A summary owns those texts. */
#ifndef LC_VIEW_WORDING_SUMMARY_H
#define LC_VIEW_WORDING_SUMMARY_H

#include "query/selection.h"

typedef struct {
    const char *headline; /* `2.41 s of CPU in 2.50 s, 2,410 samples` */
    const char *quantity; /* what a column of values holds: `time`, `size` or `count` */
    LC_ARRAY(const char *) caveats;
    lc_arena arena;
} lc_summary;

/* What a column of values in that unit holds. */
const char *lc_quantity_of(const char *unit);

lc_summary lc_summarise(const lc_selection *selection);
/* Adds what a reader of allocations must know, where they are shown beside another metric. */
void lc_summary_check_memory(lc_summary *summary, const lc_selection *selection);
void lc_summary_free(lc_summary *summary);

#endif
