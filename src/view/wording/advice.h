/* What to do about the largest causes. An lc_advice owns its texts. */
#ifndef LC_VIEW_WORDING_ADVICE_H
#define LC_VIEW_WORDING_ADVICE_H

#include "query/causes/chores.h"
#include "view/labels/findings.h"

/* For each cause or chore that dominates: how much, where, and what to do. */
typedef struct {
    LC_ARRAY(const char *) tips;
    lc_arena arena;
} lc_advice;

/* Where the reader sees the findings, the time that they explain gets no tip. Elsewhere the tip quotes the finding. */
lc_advice lc_advise(const lc_selection *selection, bool shows_findings);
void lc_advice_free(lc_advice *advice);

/* For one line, whose own cost has those `causes`: the cure for `cause`, or for the chore that is behind it. With no
   cause, that for a chore that is most of the line. NULL if there is none, or if a finding of the line says it better.
 */
const char *lc_advice_on_line(const lc_selection *selection, const lc_chores *chores, uint64_t place,
                              const lc_causes *causes, lc_cause cause, lc_line_findings findings);

#endif
