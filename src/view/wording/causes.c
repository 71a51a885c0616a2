#include "view/wording/causes.h"

#include <stdio.h>
#include <string.h>

/* The shares of a row from which a cause is named, as the first or as a later one in little room. */
#define NOTABLE_CAUSE 0.1
#define NOTABLE_SECOND_CAUSE 0.25
enum { MOST_NAMED = 2 };

bool lc_causes_apply(const lc_selection *selection) {
    return strcmp(selection->unit, "samples") == 0 || lc_is_time_unit(selection->unit);
}

bool lc_names_causes(const lc_selection *selection) {
    return lc_causes_apply(selection) ||
           (!lc_has_causes(selection->measure) && selection->causes.of[LC_CAUSE_COMPILE] != 0);
}

const lc_cause_words *lc_cause_words_in(const lc_selection *selection, lc_cause cause) {
    return selection->counts_waits ? lc_words_on_waits(cause) : lc_words_for(cause);
}

bool lc_join_memory_causes(lc_causes *causes) {
    if (causes->of[LC_CAUSE_GC] <= 0 || causes->of[LC_CAUSE_ALLOC] <= 0) return false;
    causes->of[LC_CAUSE_GC] += causes->of[LC_CAUSE_ALLOC];
    causes->of[LC_CAUSE_ALLOC] = 0;
    return true;
}

int lc_main_causes(const lc_causes *causes, lc_cause ranked[LC_CAUSE_COUNT]) {
    int count = lc_rank_causes(causes, NOTABLE_CAUSE, ranked);
    return LC_MIN(count, MOST_NAMED);
}

lc_figure lc_causes_figure(const lc_selection *selection, const lc_causes *causes, bool brief) {
    lc_figure causes_text = {{0}};
    if (!lc_names_causes(selection)) return causes_text;
    lc_causes parts = *causes;
    bool joined = brief && lc_join_memory_causes(&parts);
    double whole = lc_causes_sum(&parts);
    lc_cause ranked[LC_CAUSE_COUNT];
    int count = lc_main_causes(&parts, ranked);
    for (int i = 0; i < count; i++) {
        if (i && brief && parts.of[ranked[i]] < NOTABLE_SECOND_CAUSE * whole) break;
        size_t used = strlen(causes_text.text);
        (void)snprintf(causes_text.text + used, sizeof causes_text.text - used, "%s%s %.5s", i ? ", " : "",
                       joined && ranked[i] == LC_CAUSE_GC ? "gc+alloc" : lc_cause_words_in(selection, ranked[i])->name,
                       lc_share_figure(parts.of[ranked[i]], whole).text);
    }
    return causes_text;
}
