#include "view/callers.h"

#include "query/calls/callers.h"
#include "query/calls/tree.h"
#include "query/filter/pattern.h"

static lc_call_rows rows_for(lc_callers_view *view, lc_neighbours *neighbours, const char *for_none, lc_order order) {
    lc_call_rows rows = {0};
    lc_sort_key *keys = lc_alloc(neighbours->count, sizeof *keys);
    for (size_t i = 0; i < neighbours->count; i++) {
        const lc_neighbour *each = &neighbours->items[i];
        lc_label label = {.name = for_none, .is_rest = true};
        if (each->frame)
            label = lc_label_frame(&view->labeller, each->frame, lc_tree_grouping(view->selection, each->frame));
        LC_PUSH(rows, (lc_call_row){label, each->frame, each->cost, each->causes});
        keys[i] = lc_sort_key_for(order, each->cost.value, each->cost.value, &each->causes, &label);
    }
    lc_sort_rows(rows.items, sizeof *rows.items, keys, rows.count, order);
    free(keys);
    LC_ARRAY_FREE(*neighbours);
    return rows;
}

bool lc_view_callers(const lc_selection *selection, const char *pattern, lc_order order, lc_callers_view *view,
                     lc_error *error) {
    if (lc_pattern_cause(pattern)) return lc_fail(error, "a cause has no callers; use top --under %s", pattern);
    bool *matches = lc_match_subject(selection->profile, pattern, error);
    if (!matches) return false;
    lc_neighbourhood found = lc_find_neighbours(selection, matches);
    free(matches);
    *view = (lc_callers_view){.selection = selection, .total = found.total, .labeller = lc_labeller_for(selection)};
    view->callers = rows_for(view, &found.callers, selection->only_mine ? "(no line of yours)" : "(no caller)", order);
    view->callees = rows_for(view, &found.callees, "(its own work)", order);
    return true;
}

void lc_callers_view_free(lc_callers_view *view) {
    LC_ARRAY_FREE(view->callers);
    LC_ARRAY_FREE(view->callees);
    lc_labeller_free(&view->labeller);
}
