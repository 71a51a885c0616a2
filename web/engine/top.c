/* The rows of `linecost top`. */
#include "view/top.h"

#include "columns.h"

bool lc_answer_top(const lc_request *request, lc_reply *reply, lc_error *error __attribute__((unused))) {
    const lc_query *query = &request->query;
    lc_top_view view = lc_view_top(request->selection, query->by, query->order, query->limit);
    lc_columns columns = lc_reply_other_columns(reply, request, query->by);
    lc_reply_number(reply, "left_out", (double)view.left_out);
    char *tie = lc_top_describe_tie(&view);
    lc_reply_text(reply, "tie", tie);
    free(tie);
    lc_reply_open(reply, "rows", '[');
    for (const lc_top_row *row = view.rows.items; row < view.rows.items + view.rows.count; row++) {
        lc_reply_open(reply, NULL, '{');
        lc_reply_label(reply, &row->label, query->by);
        lc_group group = {.self = row->self, .causes = row->causes, .total = row->total, .spread = row->spread};
        lc_reply_costs(reply, &columns, &group, row->key);
        lc_reply_number(reply, "margin", row->margin);
        lc_reply_text(reply, "mostly_in", row->mostly_in);
        lc_reply_close(reply, '}');
    }
    lc_reply_close(reply, ']');
    lc_columns_free(&columns);
    lc_top_view_free(&view);
    return true;
}
