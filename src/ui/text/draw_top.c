#include "ui/text/draw_top.h"

#include <string.h>

#include "base/buffer.h"
#include "query/groups/group.h"
#include "ui/text/draw.h"
#include "ui/text/table.h"
#include "view/wording/precision.h"
#include "view/wording/rank_stats.h"

enum { NAME_COLUMN = 4 + LC_RANK_STATS_COLUMNS + LC_MOST_SIDE_METRICS, MOST_FINDINGS = 2 };
/* The share from which a brief table names the code that is not mine. */
#define BRIEF_REST 0.1

typedef struct {
    const lc_top_view *view;
    const lc_line_findings *allowed;
    bool with_totals, with_bars;
    bool rank_stats_in_columns, rank_stats_below;
    bool narrow; /* what a row called stands in the column of causes, where it has none */
    lc_hint_style hints;
    double costliest;
    lc_table table;
} top_table;

static void add_columns(top_table *top) {
    const char *quantity = lc_quantity_of(top->view->selection->unit);
    const lc_side_metric *side_metrics = top->view->side_metrics.items;
    lc_grouping by = top->view->by;
    bool is_path = by == LC_BY_LINE || by == LC_BY_FILE || by == LC_BY_LOOP,
         has_source = by == LC_BY_LINE || by == LC_BY_LOOP;
    const lc_column columns[] = {
        {top->with_totals ? "self" : quantity, LC_ALIGN_RIGHT, 0, false},
        {"share", LC_ALIGN_RIGHT, 0, false},
        {"", LC_KEEP_START, 0, top->with_bars},
        {"total", LC_ALIGN_RIGHT, 0, false},
        {lc_rank_stats_headings[0], LC_ALIGN_RIGHT, 0, false},
        {lc_rank_stats_headings[1], LC_ALIGN_RIGHT, 0, false},
        {lc_rank_stats_headings[2], LC_ALIGN_RIGHT, 0, false},
        {lc_rank_stats_headings[3], LC_ALIGN_RIGHT, 0, false},
        {side_metrics[0].heading ? side_metrics[0].heading : "", LC_ALIGN_RIGHT, 0, false},
        {side_metrics[1].heading ? side_metrics[1].heading : "", LC_ALIGN_RIGHT, 0, false},
        {lc_grouping_name(by), is_path ? LC_KEEP_END : LC_KEEP_START, is_path ? 6 : 8, false},
        {has_source ? "source" : "where", has_source ? LC_KEEP_START : LC_KEEP_END, has_source ? 12 : 4, false},
        {"width", LC_KEEP_START, 0, false},
        {lc_causes_apply(top->view->selection) ? "why" : "", LC_KEEP_START, 3, false},
        {top->view->of_compilation ? "mostly for" : "mostly in", LC_KEEP_START, 4, false},
    };
    for (size_t i = 0; i < LC_COUNT_OF(columns); i++) LC_PUSH(top->table.columns, columns[i]);
}

static void add_cost(top_table *top, double cost, double margin, lc_style style) {
    const lc_selection *selection = top->view->selection;
    lc_table_add(&top->table, style, lc_amount_within(cost, margin, selection->unit, selection->estimated).text);
    lc_table_add(&top->table, style == LC_DIM ? LC_DIM : LC_BOLD,
                 lc_share_within(cost, margin, selection->cost.value).text);
}

/* `in function`, where the word goes with the namespaces if it must be cut. */
static void add_function(lc_table *table, const lc_label *label) {
    static const char word[] = "in ";
    lc_name_parts parts = label->function_parts;
    if (parts.second) parts.second += sizeof word - 1;
    if (parts.third) parts.third += sizeof word - 1;
    lc_table_add_name(table, LC_DIM, lc_arena_format(&table->arena, "%s%s", word, label->function), parts);
}

/* What says most about a row besides its name. */
static void add_detail(top_table *top, const lc_label *label) {
    lc_table *table = &top->table;
    if (label->source)
        lc_table_add(table, LC_PLAIN, label->source);
    else if (!label->function)
        lc_table_add(table, LC_PLAIN, NULL);
    else if (top->view->by == LC_BY_LOOP || (top->view->by == LC_BY_LINE && label->line))
        add_function(table, label);
    else if (top->view->by == LC_BY_LINE)
        lc_table_add(table, LC_DIM, label->module ? lc_arena_format(&table->arena, "in %s", label->module) : NULL);
    else
        lc_table_add_name(table, LC_DIM,
                          label->file && (label->mine || !label->module) ? label->container : label->module,
                          (lc_name_parts){0});
}

/* A qualified name says most at its end, and any other at its start. */
static void add_callee(lc_table *table, const char *text) {
    lc_name_parts parts = lc_split_name(NULL, text ? text : "");
    lc_table_add_name(table, LC_DIM, text, parts);
    LC_LAST(table->cells).is_name = parts.second > 0;
}

static void add_causes(top_table *top, const lc_top_row *row) {
    lc_table *table = &top->table;
    lc_figure causes_text = lc_causes_figure(top->view->selection, &row->causes, top->narrow);
    if (top->view->of_compilation) {
        lc_table_add(table, LC_PLAIN, NULL);
        lc_table_add(table, LC_DIM, row->mostly_in);
        return;
    }
    if (top->narrow && !*causes_text.text && row->mostly_in &&
        (lc_causes_apply(top->view->selection) || row->label.is_rest) && !top->view->side_metrics.count) {
        add_callee(table, lc_arena_format(&table->arena, "in %s", row->mostly_in));
    } else {
        lc_table_add(table, row->label.is_rest ? LC_DIM : LC_CAUSE, causes_text.text);
        LC_LAST(table->cells).whole = true;
    }
    add_callee(table, top->narrow ? NULL : row->mostly_in);
}

static bool may_show(const top_table *top, const lc_finding_row *finding) {
    if (!finding->stake) return true;
    return top->allowed ? lc_holds_finding(*top->allowed, finding) : lc_finding_applies(top->view->selection, finding);
}

/* A type is often lost on a line that takes no time and has no row, such as `total = 0` or a loop's head. Its finding
   goes under the first row that comes after it in its function. */
static void add_findings(top_table *top, const lc_top_row *row) {
    lc_table *table = &top->table;
    lc_line_findings own = row->label.findings, above = row->label.findings_above;
    size_t count = 0;
    for (size_t i = 0; i < own.count; i++)
        if (may_show(top, &own.items[i]) && ++count <= MOST_FINDINGS)
            (own.items[i].stake ? lc_table_add_finding : lc_table_add_remark)(table, own.items[i].message);
    for (size_t i = 0; i < above.count; i++) {
        const lc_finding_row *finding = &above.items[i];
        bool is_elsewhere = finding->stake;
        for (const lc_top_row *other = top->view->rows.items; other <= &LC_LAST(top->view->rows); other++)
            is_elsewhere |= lc_holds_finding(other->label.findings, finding) ||
                            (other < row && lc_holds_finding(other->label.findings_above, finding));
        if (is_elsewhere || ++count > MOST_FINDINGS) continue;
        lc_table_add_remark(table,
                            lc_arena_format(&table->arena, "line %u: %s", (uint32_t)finding->place, finding->message));
    }
    if (count <= MOST_FINDINGS) return;
    char *hint = lc_reword_hints("linecost source", top->hints);
    lc_table_add_remark(table, lc_arena_format(&table->arena, "%zu more in: %s", count - MOST_FINDINGS, hint));
    free(hint);
}

static void add_callers(top_table *top, const lc_called_from *callers) {
    if (!callers->count) return;
    lc_buffer text = {0};
    for (size_t i = 0; i < callers->count; i++) {
        const lc_caller_row *caller = &callers->items[i];
        lc_buffer_format(&text, "%s%s", i ? ", " : "called from ", caller->label.name);
        if (caller->share < 1) lc_buffer_format(&text, " (%s)", lc_share_figure(caller->share, 1).text);
    }
    if (callers->left_out) lc_buffer_format(&text, " and %zu more", callers->left_out);
    lc_table_add_remark(&top->table, lc_buffer_text(&text));
    LC_ARRAY_FREE(text);
}

static void add_side_metrics(top_table *top, const double values[LC_MOST_SIDE_METRICS]) {
    for (size_t i = 0; i < LC_MOST_SIDE_METRICS; i++) {
        const lc_side_metric *side = &top->view->side_metrics.items[i];
        /* Time, size, count and cause together would leave no room for the source. */
        bool fits = !i || !top->narrow || !lc_causes_apply(top->view->selection);
        lc_table_add(&top->table, LC_PLAIN,
                     fits && values[i] != 0 ? lc_amount_figure(values[i], side->unit, side->estimated).text : NULL);
    }
}

static void add_rank_stats_columns(top_table *top, const lc_rank_stats *rank_stats) {
    for (size_t column = 0; column < LC_RANK_STATS_COLUMNS; column++) {
        lc_figure cell =
            lc_rank_stats_cell(top->view->selection, top->rank_stats_in_columns ? rank_stats : NULL, column);
        lc_table_add(&top->table, LC_PLAIN, *cell.text ? cell.text : NULL);
    }
}

static void add_rank_stats_below(top_table *top, const lc_rank_stats *rank_stats) {
    char *phrase = lc_rank_stats_phrase(top->view->selection, top->rank_stats_below ? rank_stats : NULL);
    if (*phrase) lc_table_add_remark(&top->table, lc_arena_format(&top->table.arena, "%s", phrase));
    free(phrase);
}

static void add_row(top_table *top, const lc_top_row *row) {
    lc_table *table = &top->table;
    add_cost(top, row->self.value, row->margin, LC_PLAIN);
    lc_table_add_bar(table, row->self.value / top->costliest);
    lc_figure total = row->total == row->self.value
                          ? lc_share_within(row->total, row->margin, top->view->selection->cost.value)
                          : lc_cost_share_figure(top->view->selection, row->total);
    lc_table_add(table, LC_PLAIN, top->with_totals ? total.text : NULL);
    add_rank_stats_columns(top, &row->rank_stats);
    add_side_metrics(top, row->side_metrics);
    lc_table_add_name(table, lc_style_for_label(&row->label), row->label.name, row->label.name_parts);
    LC_LAST(table->cells).spills = row->label.is_rest;
    LC_LAST(table->cells).whole = row->label.is_line;
    add_detail(top, &row->label);
    lc_table_add(table, LC_PLAIN, lc_lanes_figure(row->label.lanes).text);
    add_causes(top, row);
    add_callers(top, &row->called_from);
    add_rank_stats_below(top, &row->rank_stats);
    if (!top->view->of_compilation) add_findings(top, row);
}

static void add_left_out(top_table *top) {
    const lc_top_view *view = top->view;
    if (!view->left_out) return;
    add_cost(top, view->left_out_cost, lc_typical_margin(&view->selection->sampling, view->left_out_cost), LC_DIM);
    lc_table_add_bar(&top->table, 0);
    while (top->table.cells.count % top->table.columns.count < NAME_COLUMN) lc_table_add(&top->table, LC_DIM, NULL);
    lc_table_add(&top->table, LC_DIM,
                 lc_arena_format(&top->table.arena, "(%s more)", lc_count_figure((double)view->left_out).text));
    LC_LAST(top->table.cells).spills = true;
    while (top->table.cells.count % top->table.columns.count) lc_table_add(&top->table, LC_DIM, NULL);
}

void lc_draw_rows(lc_terminal *terminal, const lc_top_view *view, lc_rows_layout layout) {
    bool brief = layout.brief;
    top_table top = {.view = view,
                     .allowed = layout.allowed,
                     .with_totals = layout.with_totals,
                     .narrow = lc_is_narrow(terminal),
                     .table.remark_column = NAME_COLUMN};
    top.with_bars = !top.narrow || !view->side_metrics.count;
    top.hints = terminal->hints;
    top.table.without_headings = brief;
    bool has_rank_stats = lc_has_rank_stats(view->selection, view->by);
    top.rank_stats_in_columns = has_rank_stats && !brief && terminal->width >= LC_WIDTH_FOR_RANK_STATS;
    top.rank_stats_below = has_rank_stats && !top.rank_stats_in_columns;
    size_t count = view->rows.count;
    for (size_t i = 0; i < count; i++) top.costliest = LC_MAX(top.costliest, view->rows.items[i].self.value);
    add_columns(&top);
    bool rest_is_last = count && LC_LAST(view->rows).label.is_rest;
    for (size_t i = 0; i + rest_is_last < count; i++) add_row(&top, &view->rows.items[i]);
    if (!brief) add_left_out(&top);
    bool rest_matters =
        rest_is_last && (!brief || LC_LAST(view->rows).self.value >= BRIEF_REST * view->selection->cost.value);
    if (rest_matters) add_row(&top, &LC_LAST(view->rows));
    lc_table_print(terminal, &top.table);
}

static bool has_callers(const lc_top_view *view) {
    for (size_t i = 0; i < view->rows.count; i++)
        if (view->rows.items[i].total > view->rows.items[i].self.value) return true;
    return false;
}

void lc_draw_tie(lc_terminal *terminal, const lc_top_view *view) {
    char *tie = lc_top_describe_tie(view);
    if (tie) lc_put_wrapped(terminal, LC_WARNING, tie, 0);
    free(tie);
}

void lc_draw_top(lc_terminal *terminal, const lc_top_view *view) {
    bool with_totals = lc_groups_frames(view->by) && (!lc_is_narrow(terminal) || has_callers(view));
    lc_draw_rows(terminal, view, (lc_rows_layout){.with_totals = with_totals});
    lc_draw_tie(terminal, view);
}
