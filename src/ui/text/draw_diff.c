#include "ui/text/draw_diff.h"

#include <math.h>

#include "ui/text/draw.h"
#include "ui/text/table.h"
#include "view/wording/causes.h"

enum { RATIO_COLUMN = 1, NAME_COLUMN = 5 };

lc_style lc_style_for_change(const lc_change *change) {
    return !change->significant ? LC_DIM : lc_growth(change) > 0 ? LC_HOT : LC_COLD;
}

const char *lc_noise_mark(const lc_change *change) {
    return change->significant || lc_growth(change) == 0 ? "" : "noise";
}

static void add_row(lc_table *table, const lc_diff_view *view, const lc_diff_row *row, bool says_why) {
    const lc_change *change = lc_shown_change(view, row);
    lc_style style = lc_style_for_change(change), plain = change->significant ? LC_PLAIN : LC_DIM;
    lc_table_add(table, style, lc_growth_figure(view->diff, change).text);
    lc_table_add(table, style, lc_ratio_figure(change).text);
    lc_table_add(table, LC_DIM, lc_noise_mark(change));
    lc_table_add(table, plain, lc_run_figure(view->diff, change, LC_OLD).text);
    lc_table_add(table, plain, lc_run_figure(view->diff, change, LC_NEW).text);
    lc_table_add_name(table, lc_style_for_label(&row->label), row->label.name, row->label.name_parts);
    LC_LAST(table->cells).spills = row->label.is_rest;
    lc_table_add(table, row->label.source ? plain : LC_DIM, lc_label_detail(&row->label));
    lc_figure causes_text = lc_causes_figure(&view->diff->runs[LC_NEW].costs, &row->causes, true);
    lc_table_add(table, LC_CAUSE, says_why && change->significant && lc_growth(change) > 0 ? causes_text.text : NULL);
    LC_LAST(table->cells).whole = true;
    if (row->old_source) lc_table_add_remark(table, lc_arena_format(&table->arena, "was: %s", row->old_source));
}

void lc_draw_diff(lc_terminal *terminal, const lc_diff_view *view) {
    bool is_path = view->by == LC_BY_LINE || view->by == LC_BY_FILE;
    const lc_column columns[] = {
        {view->of_totals ? "total change" : "change", LC_ALIGN_RIGHT, 0, false},
        {"", LC_ALIGN_RIGHT, 0, false},
        {"", LC_KEEP_START, 0, false},
        {"old", LC_ALIGN_RIGHT, 0, false},
        {"new", LC_ALIGN_RIGHT, 0, false},
        {lc_grouping_name(view->by), is_path ? LC_KEEP_END : LC_KEEP_START, 8, false},
        {view->by == LC_BY_LINE ? "source" : "where", LC_KEEP_START, 8, false},
        {"why", LC_KEEP_START, 3, false},
    };
    lc_table table = {.remark_column = lc_is_narrow(terminal) ? RATIO_COLUMN : NAME_COLUMN};
    for (size_t i = 0; i < LC_COUNT_OF(columns); i++) LC_PUSH(table.columns, columns[i]);
    for (size_t i = 0; i < view->rows.count; i++) add_row(&table, view, &view->rows.items[i], !lc_is_narrow(terminal));
    lc_table_print(terminal, &table);
    if (!view->left_out) return;
    char *hint =
        lc_format("(%s more, %s beyond noise; --limit 0 shows them)", lc_count_figure((double)view->left_out).text,
                  view->left_out_significant ? lc_count_figure((double)view->left_out_significant).text : "none");
    lc_put_hints(terminal, LC_DIM, hint, 0);
    free(hint);
}
