/* The words around a view: what was measured, and what a reader must know before trusting it. A summary owns them. */
#ifndef LC_VIEW_SUMMARY_H
#define LC_VIEW_SUMMARY_H

#include "query/selection.h"

typedef struct {
    const char *headline; /* `2.41 s of CPU in 2.50 s, 2,410 samples` */
    const char *quantity; /* what a column of values holds: `time`, `size` or `count` */
    LC_ARRAY(const char *) caveats;
    lc_arena arena;
} lc_summary;

lc_summary lc_summarise(const lc_selection *selection);
void lc_summary_free(lc_summary *summary);

#endif
