/* The instructions of the line in the fields `file` and `line`. */
#include "view/source/assembly.h"

#include <inttypes.h>

#include "calls.h"
#include "view/source/jumps.h"

static void put_row(lc_json_writer *json, const lc_assembly_view *view, const lc_assembly_row *row) {
    static const char *const kinds[] = {
        [LC_ROW_INSTRUCTION] = "instruction", [LC_ROW_FUNCTION] = "function", [LC_ROW_GAP] = "gap"};
    char *address = lc_format("%" PRIx64, row->address);
    lc_json_open(json, NULL, '{');
    lc_json_text(json, "kind", kinds[row->kind]);
    lc_json_text(json, "text", row->kind == LC_ROW_FUNCTION ? row->function : row->text);
    lc_json_text(json, "address", address);
    lc_json_text(json, "jumps", lc_jumps_figure(view, row, true).text);
    lc_json_text(json, "place", row->label.is_line ? row->label.name : NULL);
    lc_json_number(json, "self", row->self.value);
    lc_page_causes(json, &row->causes);
    lc_json_close(json, '}');
    free(address);
}

bool lc_answer_assembly(const lc_page_request *request, lc_json_writer *json, lc_error *error __attribute__((unused))) {
    double line = lc_request_number(request, "line", 0);
    lc_assembly_view view =
        lc_view_assembly_of_line(request->selection, lc_request_string(request, "file"),
                                 line >= 1 && line <= UINT32_MAX ? (uint32_t)line : UINT32_MAX, request->query.limit);
    lc_json_open(json, "rows", '[');
    for (size_t i = 0; i < view.rows.count; i++) put_row(json, &view, &view.rows.items[i]);
    lc_json_close(json, ']');
    lc_json_number(json, "left_out", (double)view.left_out);
    lc_page_sentence(json, "lack", view.lack ? view.lack : "", request->hints);
    lc_assembly_view_free(&view);
    return true;
}
