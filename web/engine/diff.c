/* The rows of `linecost diff`. */
#include "view/diff.h"

#include "old_place.h"
#include "request.h"

bool lc_answer_diff(const lc_page_request *request, lc_json_writer *json, lc_error *error) {
    const lc_query *query = &request->query;
    if (!request->diff) return lc_fail(error, "there is no older profile to compare with");
    lc_diff_view view = lc_view_diff(request->diff, query->by, query->order, query->limit);
    lc_json_number(json, "left_out", (double)view.left_out);
    lc_json_open(json, "rows", '[');
    for (const lc_diff_row *row = view.rows.items; row < view.rows.items + view.rows.count; row++) {
        const lc_change *change = lc_shown_change(&view, row);
        lc_json_open(json, NULL, '{');
        lc_page_label(json, &row->label, query->by);
        lc_page_old_place(json, request->diff, row->old_frame, query->by, &row->total);
        lc_json_text(json, "old_source", row->old_source);
        lc_json_change(json, change);
        lc_json_number(json, "growth", lc_growth(change));
        lc_json_text(json, "growth_text", lc_growth_figure(request->diff, change).text);
        lc_json_text(json, "ratio_text", lc_ratio_figure(change).text);
        lc_json_close(json, '}');
    }
    lc_json_close(json, ']');
    lc_diff_view_free(&view);
    return true;
}
