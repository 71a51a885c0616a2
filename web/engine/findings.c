/* The findings that have time at stake, the largest first. */
#include "request.h"

bool lc_answer_findings(const lc_page_request *request, lc_json_writer *json, lc_error *error __attribute__((unused))) {
    const lc_profile *profile = request->selection->profile;
    lc_finding_table ranked = lc_rank_findings(request->selection);
    lc_json_open(json, "findings", '[');
    for (size_t i = 0; i < ranked.count; i++) {
        const lc_finding_row *finding = &ranked.items[i];
        lc_json_open(json, NULL, '{');
        lc_json_string(json, "file", profile, (lc_string)(finding->place >> 32));
        lc_json_number(json, "line", (uint32_t)finding->place);
        lc_json_finding(json, finding);
        lc_json_flag(json, "is_about_build", lc_is_about_build(finding));
        lc_json_close(json, '}');
    }
    lc_json_close(json, ']');
    LC_ARRAY_FREE(ranked);
    return true;
}
