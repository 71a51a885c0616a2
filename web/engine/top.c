/* The rows of `linecost top`. */
#include "view/top.h"

#include "columns.h"
#include "view/wrappers.h"

static void put_callers(lc_json_writer *json, const lc_called_from *callers) {
    lc_json_open(json, "called_from", '[');
    for (size_t i = 0; i < callers->count; i++) {
        lc_json_open(json, NULL, '{');
        lc_page_label(json, &callers->items[i].label, LC_BY_LINE);
        lc_json_number(json, "share", callers->items[i].share);
        lc_json_close(json, '}');
    }
    lc_json_close(json, ']');
    lc_json_number(json, "other_callers", (double)callers->left_out);
}

/* As in the report, the lines of a statement are one row, and wrappers name their callers. */
bool lc_answer_top(const lc_page_request *request, lc_json_writer *json, lc_error *error __attribute__((unused))) {
    const lc_query *query = &request->query;
    lc_grouping by = query->by == LC_BY_LINE ? LC_BY_STATEMENT : query->by;
    lc_top_view view = lc_view_top(request->selection, by, query->order, query->limit);
    lc_name_callers_of_wrappers(&view);
    lc_columns columns = lc_page_other_columns(json, request, by);
    lc_json_flag(json, "is_flat", by == LC_BY_STATEMENT && lc_is_flat(request->selection));
    lc_json_number(json, "left_out", (double)view.left_out);
    char *tie = lc_top_describe_tie(&view);
    lc_json_text(json, "tie", tie);
    free(tie);
    lc_json_open(json, "rows", '[');
    for (const lc_top_row *row = view.rows.items; row < view.rows.items + view.rows.count; row++) {
        lc_json_open(json, NULL, '{');
        lc_page_label(json, &row->label, query->by);
        lc_group group = {.self = row->self, .causes = row->causes, .total = row->total, .rank_stats = row->rank_stats};
        lc_page_costs(json, request->selection, &columns, &group, row->key);
        lc_json_number(json, "margin", row->margin);
        lc_json_text(json, "mostly_in", row->mostly_in);
        if (row->label.lanes) lc_json_text(json, "width", lc_lanes_figure(row->label.lanes).text);
        put_callers(json, &row->called_from);
        lc_json_close(json, '}');
    }
    lc_json_close(json, ']');
    lc_columns_free(&columns);
    lc_top_view_free(&view);
    return true;
}
