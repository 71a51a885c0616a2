#include "view/wording/causes.h"

#include <stdio.h>
#include <string.h>

#include "query/groups/group.h"
#include "view/labels/label.h"

/* The shares of a row from which a cause is named, as the first or as a later one in little room. */
#define NOTABLE_CAUSE 0.1
#define NOTABLE_SECOND_CAUSE 0.25
/* The share of the whole from which a cause gets advice. */
#define DOMINANT_CAUSE 0.15
enum { MOST_NAMED = 2, MOST_TIPS = 3 };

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

/* Allocating and collecting have one cure, and the split between them is unsteady. True if both had a part. */
static bool join_memory_causes(lc_causes *causes) {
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
    bool joined = brief && join_memory_causes(&parts);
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

/* `, most of it at solve.c:5`, or nothing where the cost is spread. */
static const char *place_of(lc_labeller *labeller, const lc_groups *lines, lc_cause cause, double cost) {
    for (size_t i = 0; i < lines->count; i++) {
        const lc_group *line = &lines->items[i];
        double part = line->causes.of[cause] + (cause == LC_CAUSE_GC ? line->causes.of[LC_CAUSE_ALLOC] : 0);
        if (labeller->selection->marks[line->frame].mine && part > cost / 2)
            return lc_arena_format(&labeller->arena, ", %s at %s", part < cost ? "mostly" : "all",
                                   lc_label_frame(labeller, line->frame, LC_BY_LINE).name);
    }
    return "";
}

static const char *next_step(const lc_selection *selection, lc_cause cause) {
    if (cause != LC_CAUSE_DISPATCH || selection->profile->findings.count) return "";
    return " To find the values that have none, record with --infer.";
}

static const char *count_of_collections(lc_arena *arena, const lc_selection *selection, lc_cause cause) {
    uint64_t count = selection->profile->info.collections;
    if (!count || (cause != LC_CAUSE_GC && cause != LC_CAUSE_ALLOC)) return "";
    return lc_arena_format(arena, " The run had %s collection%s.", lc_count_figure((double)count).text,
                           count == 1 ? "" : "s");
}

lc_advice lc_advise(const lc_selection *selection) {
    lc_advice advice = {0};
    if (!lc_causes_apply(selection)) return advice;
    lc_groups lines = lc_group_by(selection, LC_BY_LINE);
    /* Nobody can act on the rest. */
    lc_causes causes = {{0}};
    for (size_t i = 0; i < lines.count; i++)
        if (lines.items[i].frame)
            lc_causes_add(&causes, &lines.items[i].causes);
        else
            causes.of[LC_CAUSE_NONE] += lines.items[i].self.value;
    bool joined = join_memory_causes(&causes);
    lc_labeller labeller = lc_labeller_for(selection);
    lc_cause ranked[LC_CAUSE_COUNT];
    int count = lc_rank_causes(&causes, DOMINANT_CAUSE, ranked);
    for (int i = 0; i < LC_MIN(count, MOST_TIPS); i++) {
        lc_cause cause = ranked[i];
        const lc_cause_words *words = lc_cause_words_in(selection, cause);
        LC_PUSH(advice.tips, lc_arena_format(&advice.arena, "%s%s takes %s%s.%s %s%s", words->label,
                                             joined && cause == LC_CAUSE_GC ? ", with allocation," : "",
                                             lc_share_figure(causes.of[cause], selection->cost.value).text,
                                             place_of(&labeller, &lines, cause, causes.of[cause]),
                                             count_of_collections(&advice.arena, selection, cause), words->advice,
                                             next_step(selection, cause)));
    }
    lc_labeller_free(&labeller);
    LC_ARRAY_FREE(lines);
    return advice;
}

void lc_advice_free(lc_advice *advice) {
    LC_ARRAY_FREE(advice->tips);
    lc_arena_free(&advice->arena);
}
