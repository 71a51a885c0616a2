#include "calls.h"

#include <string.h>

#include "query/calls/callers.h"

enum { MOST_ROWS = 200 };

lc_string lc_request_string(const lc_page_request *request, const char *name) {
    const char *text = lc_request_text(request, name);
    return text ? lc_strings_find(&request->selection->profile->strings, text, strlen(text)) : 0;
}

static void put_neighbours(lc_json_writer *json, const char *name, lc_labeller *labeller,
                           const lc_neighbours *neighbours, lc_grouping by, const char *for_none) {
    lc_neighbours merged = lc_merge_neighbours(labeller->selection->profile, neighbours, by);
    lc_json_open(json, name, '[');
    for (size_t i = 0; i < LC_MIN(merged.count, (size_t)MOST_ROWS); i++) {
        const lc_neighbour *each = &merged.items[i];
        lc_label label = {.name = for_none, .is_rest = true};
        if (each->frame) label = lc_label_frame(labeller, each->frame, by);
        lc_json_open(json, NULL, '{');
        lc_page_label(json, &label, by);
        lc_json_number(json, "total", each->cost.value);
        lc_page_causes(json, &each->causes);
        lc_json_close(json, '}');
    }
    lc_json_close(json, ']');
    LC_ARRAY_FREE(merged);
}

void lc_page_calls(lc_json_writer *json, lc_labeller *labeller, const bool *matches) {
    lc_neighbourhood found = lc_find_neighbours(labeller->selection, matches);
    const char *no_caller = labeller->selection->only_mine ? "(no line of yours)" : "(no caller)";
    lc_causes causes = lc_neighbours_causes(&found.callers);
    lc_json_open(json, "calls", '{');
    lc_json_number(json, "total", found.total.value);
    lc_json_number(json, "samples", (double)found.total.samples);
    lc_page_causes(json, &causes);
    put_neighbours(json, "callers", labeller, &found.callers, LC_BY_LINE, no_caller);
    put_neighbours(json, "calling_files", labeller, &found.callers, LC_BY_FILE, no_caller);
    put_neighbours(json, "callees", labeller, &found.callees, LC_BY_FUNCTION, "(its own work)");
    lc_json_close(json, '}');
    LC_ARRAY_FREE(found.callers);
    LC_ARRAY_FREE(found.callees);
}

/* Of the line in the fields `file` and `line`. */
bool lc_answer_line(const lc_page_request *request, lc_json_writer *json, lc_error *error __attribute__((unused))) {
    const lc_profile *profile = request->selection->profile;
    lc_string file = lc_request_string(request, "file");
    double line = lc_request_number(request, "line", 0);
    bool *matches = lc_alloc(profile->frames.count, sizeof *matches);
    for (lc_frame_id id = 1; file && id < profile->frames.count; id++)
        matches[id] = profile->frames.items[id].file == file && profile->frames.items[id].line == line;
    lc_labeller labeller = lc_labeller_for(request->selection);
    lc_page_calls(json, &labeller, matches);
    lc_labeller_free(&labeller);
    free(matches);
    return true;
}
