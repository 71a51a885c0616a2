/* `linecost calls`, of one kind of span, of a line, or of a function. A subject that has none gets a count of 0. */
#include <string.h>

#include "request.h"
#include "view/calls.h"

enum { COLUMNS = 141, ROWS = 51, STEPS = 2 };

static bool *match_subject(const lc_page_request *request) {
    const lc_profile *profile = request->selection->profile;
    const char *name = lc_request_text(request, "function"), *file = lc_request_text(request, "file");
    double kind = lc_request_number(request, "kind", 0), line = lc_request_number(request, "line", 0);
    bool *matches = lc_alloc(profile->frames.count, sizeof *matches);
    for (lc_frame_id id = 1; id < profile->frames.count; id++) {
        lc_frame frame = profile->frames.items[id];
        if (name)
            matches[id] = strcmp(lc_profile_text(profile, lc_frame_function(profile, id)->name), name) == 0;
        else
            matches[id] =
                file ? frame.line == line && strcmp(lc_profile_text(profile, frame.file), file) == 0 : id == kind;
    }
    return matches;
}

static void put_first(lc_json_writer *json, const lc_profile *profile, const lc_invocations *found) {
    lc_json_open(json, "first", '[');
    for (size_t i = 0; i < found->first.count; i++) {
        lc_json_open(json, NULL, '{');
        lc_json_invocation(json, profile, &found->first.items[i]);
        lc_json_number(json, "duration", (double)found->first.items[i].span->duration);
        lc_json_close(json, '}');
    }
    lc_json_close(json, ']');
}

static void put_scatter(lc_json_writer *json, lc_buffer *bytes, const lc_scatter *scatter) {
    lc_json_open(json, "scatter", '{');
    lc_json_number(json, "columns", COLUMNS);
    lc_json_number(json, "rows", ROWS);
    lc_json_flag(json, "by_size", scatter->by_size);
    lc_json_flag(json, "logarithmic_x", scatter->x.logarithmic);
    lc_json_flag(json, "logarithmic_y", scatter->y.logarithmic);
    lc_json_open(json, "x", '[');
    for (int step = 0; step <= STEPS; step++)
        lc_json_text(json, NULL, lc_scatter_x_figure(scatter, (double)step / STEPS).text);
    lc_json_close(json, ']');
    lc_json_open(json, "y", '[');
    for (int step = 0; step <= STEPS; step++)
        lc_json_number(json, NULL, lc_axis_value(scatter->y, (double)step / STEPS));
    lc_json_close(json, ']');
    lc_json_open(json, "fitted", '[');
    for (int column = 0; column < COLUMNS; column++) lc_json_number(json, NULL, scatter->fitted[column]);
    lc_json_close(json, ']');
    lc_json_close(json, '}');
    lc_buffer_add(bytes, scatter->counts, sizeof *scatter->counts * COLUMNS * ROWS);
}

bool lc_answer_invocations(const lc_page_request *request, lc_json_writer *json,
                           lc_error *error __attribute__((unused))) {
    bool *matches = match_subject(request);
    lc_invocations found = lc_find_invocations(&request->selection->spans, matches);
    lc_scatter scatter = lc_scatter_for(&found, COLUMNS, ROWS);
    lc_json_call_figures(json, &found.figures);
    lc_json_text(json, "growth_text", lc_growth_sentence(found.figures.growth).text);
    put_first(json, request->selection->profile, &found);
    if (scatter.counts) put_scatter(json, request->bytes, &scatter);
    lc_scatter_free(&scatter);
    lc_invocations_free(&found);
    free(matches);
    return true;
}
