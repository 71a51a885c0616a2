/* The text of the column `why`. */
#ifndef LC_VIEW_WORDING_CAUSES_H
#define LC_VIEW_WORDING_CAUSES_H

#include "query/selection.h"
#include "view/wording/units.h"

/* Whether the metric is one of time, which is all that causes explain. */
bool lc_causes_apply(const lc_selection *selection);

/* Whether a row may have a cause to name. Of memory, only the compiler's has. */
bool lc_names_causes(const lc_selection *selection);

/* Those that suit the metric. */
const lc_cause_words *lc_cause_words_in(const lc_selection *selection, lc_cause cause);

/* The one or two that explain most of a cost, largest first. Returns how many there are. */
int lc_main_causes(const lc_causes *causes, lc_cause ranked[LC_CAUSE_COUNT]);

/* `gc 65%, alloc 25%`, or when brief `gc+alloc 90%`. Empty where no cause is worth naming. */
lc_figure lc_causes_figure(const lc_selection *selection, const lc_causes *causes, bool brief);

/* Allocating and collecting have one cure, and the split between them is unsteady. True if both had a part. */
bool lc_join_memory_causes(lc_causes *causes);

#endif
