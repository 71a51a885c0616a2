#include "view/diff.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "view/order.h"

enum { ENOUGH_SAMPLES = 100 };

static const char *const run_names[LC_RUN_COUNT] = {"Old", "New"};

static lc_diff_row row_for(lc_diff_view *view, const lc_diff_group *group) {
    lc_diff_row row = {
        .old_frame = group->old_frame, .self = group->self, .total = group->total, .causes = group->causes};
    row.label = lc_groups_frames(view->by) ? lc_label_frame(&view->labeller, group->frame, view->by)
                                           : lc_label_context(&view->labeller, group->context, view->by);
    const lc_old_place *old_place = &view->diff->join->old_places.items[group->old_frame];
    if (view->by == LC_BY_FUNCTION) row.old_line = old_place->function_line;
    if (view->by != LC_BY_LINE) return row;
    row.old_line = old_place->line;
    if (!row.label.source) row.label.source = old_place->source;
    if (old_place->source && strcmp(old_place->source, row.label.source) != 0) row.old_source = old_place->source;
    return row;
}

lc_diff_view lc_view_diff(const lc_diff *diff, lc_grouping by, lc_order order, size_t limit) {
    lc_diff_view view = {.diff = diff, .by = by, .of_totals = order.column == LC_SORT_TOTAL};
    view.labeller = lc_labeller_for(&diff->runs[LC_NEW].costs);
    lc_diff_groups groups = lc_diff_by(diff, by);
    lc_sort_key *keys = lc_alloc(groups.count + 1, sizeof *keys);
    for (size_t i = 0; i < groups.count; i++) {
        lc_diff_row row = row_for(&view, &groups.items[i]);
        const lc_change *shown = lc_shown_change(&view, &row);
        if (limit && shown->cost[LC_OLD] == 0 && shown->cost[LC_NEW] == 0) continue;
        keys[view.rows.count] =
            lc_sort_key_for(order, fabs(lc_growth(&row.self)), fabs(lc_growth(&row.total)), &row.causes, &row.label);
        LC_PUSH(view.rows, row);
    }
    lc_sort_rows(view.rows.items, sizeof *view.rows.items, keys, view.rows.count, order);
    for (; limit && view.rows.count > limit; view.rows.count--) {
        view.left_out++;
        view.left_out_significant += lc_shown_change(&view, &LC_LAST(view.rows))->significant;
    }
    free(keys);
    LC_ARRAY_FREE(groups);
    return view;
}

void lc_diff_view_free(lc_diff_view *view) {
    LC_ARRAY_FREE(view->rows);
    lc_labeller_free(&view->labeller);
}

double lc_change_heat(const lc_change *change) {
    if (!change->significant) return 0;
    double share = lc_growth(change) / fmax(fabs(change->cost[LC_OLD]), fabs(change->cost[LC_NEW]));
    return fmax(fmin(share, 1), -1);
}

static lc_figure with_sign(double sign, lc_figure size) {
    lc_figure figure;
    (void)snprintf(figure.text, sizeof figure.text, "%s%.62s", sign > 0 ? "+" : sign < 0 ? "-" : "", size.text);
    return figure;
}

lc_figure lc_growth_figure(const lc_diff *diff, const lc_change *change) {
    return with_sign(lc_growth(change), lc_value_figure(fabs(lc_growth(change)), diff->runs[LC_NEW].costs.unit));
}

lc_figure lc_ratio_figure(const lc_change *change) {
    double old = change->cost[LC_OLD], new = change->cost[LC_NEW];
    if (old == new) return (lc_figure){"same"};
    if (old == 0) return (lc_figure){"new"};
    if (new == 0) return (lc_figure){"gone"};
    double percent = 100 * (new - old) / fabs(old);
    lc_figure figure = with_sign(percent, lc_share_figure(fabs(percent), 100));
    if (fabs(percent) < 0.05) (void)snprintf(figure.text, sizeof figure.text, "%+.2f%%", percent);
    if (new / old >= 10)
        (void)snprintf(figure.text, sizeof figure.text, "%.62sx", lc_count_figure(round(new / old)).text);
    return figure;
}

lc_figure lc_run_figure(const lc_diff *diff, const lc_change *change, lc_compared_run run) {
    const lc_selection *selection = &diff->runs[run].costs;
    return lc_amount_figure(change->cost[run], selection->unit, selection->estimated);
}

char *lc_describe_change(const lc_diff *diff, const lc_change *change) {
    if (lc_growth(change) == 0) return lc_format("%s in both", lc_run_figure(diff, change, LC_NEW).text);
    return lc_format("%s to %s: %s (%s)%s", lc_run_figure(diff, change, LC_OLD).text,
                     lc_run_figure(diff, change, LC_NEW).text, lc_growth_figure(diff, change).text,
                     lc_ratio_figure(change).text, change->significant ? "" : ", within noise");
}

static bool says(const lc_summary *summary, const char *text) {
    for (size_t i = 0; i < summary->caveats.count; i++)
        if (strcmp(summary->caveats.items[i], text) == 0) return true;
    return false;
}

/* What holds for both runs is said once. */
static void add_caveats(lc_summary *summary, const lc_diff *diff) {
    lc_summary runs[LC_RUN_COUNT];
    for (int run = 0; run < LC_RUN_COUNT; run++) {
        const lc_selection *selection = &diff->runs[run].costs;
        runs[run] = lc_summarise(selection);
        for (size_t i = 0; i < selection->warnings.count; i++) LC_PUSH(runs[run].caveats, selection->warnings.items[i]);
    }
    for (int run = 0; run < LC_RUN_COUNT; run++)
        for (size_t i = 0; i < runs[run].caveats.count; i++) {
            const char *text = runs[run].caveats.items[i];
            if (!says(&runs[!run], text))
                LC_PUSH(summary->caveats, lc_arena_format(&summary->arena, "%s run: %s", run_names[run], text));
            else if (run == LC_OLD)
                LC_PUSH(summary->caveats, lc_arena_format(&summary->arena, "%s", text));
        }
    for (int run = 0; run < LC_RUN_COUNT; run++) lc_summary_free(&runs[run]);
}

/* A foreign file may have added its samples up without saying how many they were. */
static void check_evidence(lc_summary *summary, const lc_diff *diff) {
    if (diff->runs[LC_NEW].costs.measure != LC_MEASURE_OTHER) return;
    double fewest = INFINITY;
    for (int run = 0; run < LC_RUN_COUNT; run++)
        if (diff->total.variance[run] > 0)
            fewest = fmin(fewest, diff->total.cost[run] * diff->total.cost[run] / diff->total.variance[run]);
    if (fewest < ENOUGH_SAMPLES)
        LC_PUSH(summary->caveats,
                lc_arena_format(&summary->arena,
                                "A run counts as only %.0f equal samples, so even a large change may be called noise.",
                                fewest));
}

lc_summary lc_summarise_diff(const lc_diff *diff) {
    const lc_selection *selection = &diff->runs[LC_NEW].costs;
    lc_summary summary = {.quantity = lc_quantity_of(selection->unit)};
    char *change = lc_describe_change(diff, &diff->total);
    summary.headline = lc_arena_format(&summary.arena, "Total %s, %s", selection->metric, change);
    free(change);
    add_caveats(&summary, diff);
    check_evidence(&summary, diff);
    const lc_info *old = &diff->join->runs[LC_OLD].info, *new = &diff->join->runs[LC_NEW].info;
    if (old->host && new->host && old->host != new->host &&lc_is_time_unit(selection->unit))
        LC_PUSH(summary.caveats,
                lc_arena_format(&summary.arena, "The runs were on different hosts, %s and %s, whose speeds may differ.",
                                lc_profile_text(selection->profile, old->host),
                                lc_profile_text(selection->profile, new->host)));
    return summary;
}

static char *describe_regression(const lc_diff *diff, const char *name, const lc_change *change, double percent) {
    double old = fabs(diff->total.cost[LC_OLD]);
    if (!change->significant || lc_growth(change) * 100 <= percent * old) return NULL;
    return lc_format("%s grew from %s to %s, by more than %g%% of the old total of %s", name,
                     lc_run_figure(diff, change, LC_OLD).text, lc_run_figure(diff, change, LC_NEW).text, percent,
                     lc_run_figure(diff, &diff->total, LC_OLD).text);
}

char *lc_find_regression(const lc_diff *diff, lc_grouping by, double percent) {
    lc_diff_view view = lc_view_diff(diff, by, (lc_order){0}, 0);
    char *found = NULL;
    for (size_t i = 0; i < view.rows.count && !found; i++)
        found = describe_regression(diff, view.rows.items[i].label.name, &view.rows.items[i].self, percent);
    lc_diff_view_free(&view);
    return found ? found : describe_regression(diff, "the total", &diff->total, percent);
}
