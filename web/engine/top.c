/* The rows of `linecost top`. */
#include "view/top.h"

#include "columns.h"
#include "view/wrappers.h"

static void put_callers(lc_reply *reply, const lc_called_from *callers) {
    lc_reply_open(reply, "called_from", '[');
    for (size_t i = 0; i < callers->count; i++) {
        lc_reply_open(reply, NULL, '{');
        lc_reply_label(reply, &callers->items[i].label, LC_BY_LINE);
        lc_reply_number(reply, "share", callers->items[i].share);
        lc_reply_close(reply, '}');
    }
    lc_reply_close(reply, ']');
    lc_reply_number(reply, "other_callers", (double)callers->left_out);
}

/* As in the report, the lines of a statement are one row, and wrappers name their callers. */
bool lc_answer_top(const lc_request *request, lc_reply *reply, lc_error *error __attribute__((unused))) {
    const lc_query *query = &request->query;
    lc_grouping by = query->by == LC_BY_LINE ? LC_BY_STATEMENT : query->by;
    lc_top_view view = lc_view_top(request->selection, by, query->order, query->limit);
    lc_name_callers_of_wrappers(&view);
    lc_columns columns = lc_reply_other_columns(reply, request, by);
    lc_reply_flag(reply, "is_flat", by == LC_BY_STATEMENT && lc_is_flat(request->selection));
    lc_reply_number(reply, "left_out", (double)view.left_out);
    char *tie = lc_top_describe_tie(&view);
    lc_reply_text(reply, "tie", tie);
    free(tie);
    lc_reply_open(reply, "rows", '[');
    for (const lc_top_row *row = view.rows.items; row < view.rows.items + view.rows.count; row++) {
        lc_reply_open(reply, NULL, '{');
        lc_reply_label(reply, &row->label, query->by);
        lc_group group = {.self = row->self, .causes = row->causes, .total = row->total, .rank_stats = row->rank_stats};
        lc_reply_costs(reply, &columns, &group, row->key);
        lc_reply_number(reply, "margin", row->margin);
        lc_reply_text(reply, "mostly_in", row->mostly_in);
        put_callers(reply, &row->called_from);
        lc_reply_close(reply, '}');
    }
    lc_reply_close(reply, ']');
    lc_columns_free(&columns);
    lc_top_view_free(&view);
    return true;
}
