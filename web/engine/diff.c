/* The rows of `linecost diff`. */
#include "view/diff.h"

#include "old_place.h"
#include "request.h"

bool lc_answer_diff(const lc_request *request, lc_reply *reply, lc_error *error) {
    const lc_query *query = &request->query;
    if (!request->diff) return lc_fail(error, "there is no older profile to compare with");
    lc_diff_view view = lc_view_diff(request->diff, query->by, query->order, query->limit);
    lc_reply_number(reply, "left_out", (double)view.left_out);
    lc_reply_open(reply, "rows", '[');
    for (const lc_diff_row *row = view.rows.items; row < view.rows.items + view.rows.count; row++) {
        const lc_change *change = lc_shown_change(&view, row);
        lc_reply_open(reply, NULL, '{');
        lc_reply_label(reply, &row->label, query->by);
        lc_reply_old_place(reply, request->diff, row->old_frame, query->by, &row->total);
        lc_reply_text(reply, "old_source", row->old_source);
        lc_reply_number(reply, "old", change->cost[LC_OLD]);
        lc_reply_number(reply, "new", change->cost[LC_NEW]);
        lc_reply_number(reply, "growth", lc_growth(change));
        lc_reply_flag(reply, "significant", change->significant);
        lc_reply_text(reply, "growth_text", lc_growth_figure(request->diff, change).text);
        lc_reply_text(reply, "ratio_text", lc_ratio_figure(change).text);
        lc_reply_close(reply, '}');
    }
    lc_reply_close(reply, ']');
    lc_diff_view_free(&view);
    return true;
}
