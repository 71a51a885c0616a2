#include <string.h>

#include "query/group.h"
#include "ui/text/draw.h"
#include "ui/text/table.h"
#include "view/units.h"

enum { NAME_COLUMN = 4, MOST_FINDINGS = 2 };

typedef struct {
    const lc_top_view *view;
    bool with_totals;
    bool narrow; /* what a row called stands in the column of causes, where it has none */
    double costliest;
    lc_table table;
} top_table;

static void add_columns(top_table *top, const char *quantity) {
    lc_grouping by = top->view->by;
    bool is_path = by == LC_BY_LINE || by == LC_BY_FILE;
    const lc_column columns[] = {
        {top->with_totals ? "self" : quantity, LC_ALIGN_RIGHT, 0, false},
        {"share", LC_ALIGN_RIGHT, 0, false},
        {"", LC_KEEP_START, 0, true},
        {"total", LC_ALIGN_RIGHT, 0, false},
        {lc_grouping_name(by), is_path ? LC_KEEP_END : LC_KEEP_START, is_path ? 6 : 8, false},
        {by == LC_BY_LINE ? "source" : "where", by == LC_BY_LINE ? LC_KEEP_START : LC_KEEP_END,
         by == LC_BY_LINE ? 9 : 4, false},
        {"why", LC_KEEP_START, 3, false},
        {top->view->of_compilation ? "mostly for" : "mostly in", LC_KEEP_START, 3, false},
    };
    for (size_t i = 0; i < LC_COUNT_OF(columns); i++) LC_PUSH(top->table.columns, columns[i]);
}

static void add_cost(top_table *top, double cost, lc_style style) {
    const lc_selection *selection = top->view->selection;
    lc_table_add(&top->table, style, lc_value_figure(cost, selection->unit).text);
    lc_table_add(&top->table, style == LC_DIM ? LC_DIM : LC_BOLD, lc_share_figure(cost, selection->cost.value).text);
}

/* What says most about a row besides its name. */
static void add_detail(top_table *top, const lc_label *label) {
    lc_table *table = &top->table;
    if (label->source)
        lc_table_add(table, LC_PLAIN, label->source);
    else if (!label->function)
        lc_table_add(table, LC_PLAIN, NULL);
    else if (top->view->by == LC_BY_LINE)
        lc_table_add(table, LC_DIM,
                     label->line     ? lc_arena_format(&table->arena, "in %s", label->function)
                     : label->module ? lc_arena_format(&table->arena, "in %s", label->module)
                                     : NULL);
    else
        lc_table_add(table, LC_DIM,
                     label->file && (label->mine || !label->module) ? lc_base_name(label->file) : label->module);
}

static void add_why(top_table *top, const lc_top_row *row) {
    lc_table *table = &top->table;
    lc_figure why = lc_why_figure(top->view->selection, &row->causes, top->narrow);
    if (top->view->of_compilation) {
        lc_table_add(table, LC_PLAIN, NULL);
        lc_table_add(table, LC_DIM, row->mostly_in);
        return;
    }
    if (top->narrow && !*why.text && row->mostly_in) {
        lc_table_add(table, LC_DIM, lc_arena_format(&table->arena, "in %s", row->mostly_in));
    } else {
        lc_table_add(table, row->label.is_rest ? LC_DIM : LC_CAUSE, why.text);
        LC_LAST(table->cells).whole = true;
    }
    lc_table_add(table, LC_DIM, top->narrow ? NULL : row->mostly_in);
}

static void add_findings(lc_table *table, lc_line_findings findings) {
    size_t count = LC_MIN(findings.count, (size_t)MOST_FINDINGS);
    for (size_t i = 0; i < count; i++) lc_table_add_remark(table, findings.items[i].message);
    if (findings.count > count)
        lc_table_add_remark(table,
                            lc_arena_format(&table->arena, "%zu more in: linecost source", findings.count - count));
}

static void add_row(top_table *top, const lc_top_row *row) {
    lc_table *table = &top->table;
    add_cost(top, row->self.value, LC_PLAIN);
    lc_table_add_bar(table, row->self.value / top->costliest);
    lc_figure total = lc_share_figure(row->total, top->view->selection->cost.value);
    lc_table_add(table, LC_PLAIN, top->with_totals ? total.text : NULL);
    lc_table_add(table, row->label.is_rest ? LC_DIM : row->label.mine ? LC_PLACE : LC_PLAIN, row->label.name);
    LC_LAST(table->cells).spills = row->label.is_rest;
    add_detail(top, &row->label);
    add_why(top, row);
    if (!top->view->of_compilation) add_findings(table, row->label.findings);
}

static void add_left_out(top_table *top) {
    const lc_top_view *view = top->view;
    if (!view->left_out) return;
    add_cost(top, view->left_out_cost, LC_DIM);
    lc_table_add_bar(&top->table, 0);
    lc_table_add(&top->table, LC_DIM, NULL);
    lc_table_add(&top->table, LC_DIM,
                 lc_arena_format(&top->table.arena, "(%s more)", lc_count_figure((double)view->left_out).text));
    LC_LAST(top->table.cells).spills = true;
    while (top->table.cells.count % top->table.columns.count) lc_table_add(&top->table, LC_DIM, NULL);
}

static void draw_rows(lc_terminal *terminal, const lc_top_view *view, const char *quantity, bool with_totals) {
    top_table top = {
        .view = view, .with_totals = with_totals, .narrow = lc_is_narrow(terminal), .table.remark_column = NAME_COLUMN};
    size_t count = view->rows.count;
    for (size_t i = 0; i < count; i++) top.costliest = LC_MAX(top.costliest, view->rows.items[i].self.value);
    add_columns(&top, quantity);
    bool rest_is_last = count && LC_LAST(view->rows).label.is_rest;
    for (size_t i = 0; i + rest_is_last < count; i++) add_row(&top, &view->rows.items[i]);
    add_left_out(&top);
    if (rest_is_last) add_row(&top, &LC_LAST(view->rows));
    lc_table_print(terminal, &top.table);
}

void lc_draw_top(lc_terminal *terminal, const lc_top_view *view, const lc_summary *summary) {
    draw_rows(terminal, view, summary->quantity, lc_groups_frames(view->by));
}

static void draw_part(lc_terminal *terminal, const lc_report_part *part, const char *quantity) {
    if (part->title) lc_put_line(terminal, LC_BOLD, "%s", part->title);
    draw_rows(terminal, &part->rows, quantity, false);
    if (part->rows.rows.count) lc_end_line(terminal);
}

void lc_draw_report(lc_terminal *terminal, const lc_report *report) {
    const lc_summary *summary = &report->summary;
    lc_end_line(terminal);
    lc_put(terminal, LC_BOLD, summary->headline);
    lc_put_line(terminal, LC_DIM, "%s", strcmp(summary->quantity, "time") == 0 ? " (time spent, not calls)" : "");
    lc_end_line(terminal);
    draw_part(terminal, &report->parts.items[0], summary->quantity);
    lc_draw_advice(terminal, &report->advice);
    if (report->advice.tips.count) lc_end_line(terminal);
    for (size_t i = 1; i < report->parts.count; i++) draw_part(terminal, &report->parts.items[i], summary->quantity);
    lc_draw_caveats(terminal, summary);
}
