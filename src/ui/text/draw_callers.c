#include "ui/text/draw.h"
#include "ui/text/table.h"
#include "view/wording/precision.h"
#include "view/wording/units.h"

static void draw_list(lc_terminal *terminal, const lc_callers_view *view, const lc_call_rows *rows, const char *heading,
                      const lc_summary *summary) {
    const lc_column columns[] = {{.heading = summary->quantity, .fit = LC_ALIGN_RIGHT},
                                 {.heading = "share", .fit = LC_ALIGN_RIGHT},
                                 {.heading = "", .is_bar = true},
                                 {.heading = heading, .weight = 2},
                                 {.heading = "", .weight = 2},
                                 {.heading = "why"}};
    lc_table table = {0};
    for (size_t i = 0; i < LC_COUNT_OF(columns); i++) LC_PUSH(table.columns, columns[i]);
    for (const lc_call_row *row = rows->items; row < rows->items + rows->count; row++) {
        lc_table_add(&table, LC_PLAIN, lc_cost_figure(view->selection, row->cost.value).text);
        lc_table_add(&table, LC_BOLD, lc_part_figure(view->selection, row->cost.value, view->total.value).text);
        lc_table_add_bar(&table, row->cost.value / view->total.value);
        lc_table_add_name(&table, lc_style_for_label(&row->label), row->label.name, row->label.name_parts);
        lc_table_add(&table, row->label.source ? LC_PLAIN : LC_DIM, lc_label_detail(&row->label));
        lc_figure causes_text = lc_causes_figure(view->selection, &row->causes, lc_is_narrow(terminal));
        lc_table_add(&table, LC_CAUSE, *causes_text.text ? causes_text.text : NULL);
    }
    lc_end_line(terminal);
    lc_table_print(terminal, &table);
}

void lc_draw_callers(lc_terminal *terminal, const lc_callers_view *view, const char *pattern,
                     const lc_summary *summary) {
    const lc_selection *selection = view->selection;
    lc_put_line(terminal, LC_PLAIN, "%s has %s, which is %s of all", pattern,
                lc_cost_figure(selection, view->total.value).text,
                lc_cost_share_figure(selection, view->total.value).text);
    if (!view->total.samples) return;
    draw_list(terminal, view, &view->callers, "called from", summary);
    draw_list(terminal, view, &view->callees, "calls", summary);
}
