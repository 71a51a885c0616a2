/* One function, named by the fields `function` and, to tell it from its namesakes, `file` or `module`. */
#include "calls.h"
#include "columns.h"
#include "query/calls/callers.h"
#include "view/labels/function_starts.h"

enum { MOST_DEFINITIONS = 30, MOST_SIGNATURES = 20 };

/* A frame of the namesake that fits best, or 0. */
static lc_frame_id find_subject(const lc_page_request *request) {
    const lc_profile *profile = request->selection->profile;
    lc_string name = lc_request_string(request, "function"), file = lc_request_string(request, "file");
    lc_string module = lc_request_string(request, "module");
    lc_frame_id best = 0;
    int best_fit = 0;
    for (lc_frame_id id = 1; name && id < profile->frames.count; id++) {
        const lc_function *function = lc_frame_function(profile, id);
        if (function->name != name) continue;
        int fit = 1 + (function->module == module) + 2 * (profile->frames.items[id].file == file) +
                  4 * (file && function->file == file) + 8 * !(function->flags & LC_FUNCTION_COMPILED);
        if (fit <= best_fit) continue;
        best = id;
        best_fit = fit;
    }
    return best;
}

/* The caller frees the array. */
static bool *frames_of(const lc_profile *profile, lc_frame_id subject) {
    uint64_t key = lc_frame_key(profile, subject, LC_BY_FUNCTION);
    bool *matches = lc_alloc(profile->frames.count, sizeof *matches);
    for (lc_frame_id id = 1; id < profile->frames.count; id++)
        matches[id] = lc_frame_key(profile, id, LC_BY_FUNCTION) == key;
    return matches;
}

/* The lines of its own file that a function is known to span. Both are 0 if there are none. */
typedef struct {
    uint32_t first, last;
} extent;

static extent extent_of(const lc_profile *profile, const uint32_t *function_starts, const bool *matches) {
    uint32_t first = UINT32_MAX, last = 0;
    for (lc_frame_id id = 1; id < profile->frames.count; id++) {
        const lc_frame *frame = &profile->frames.items[id];
        const lc_function *function = lc_frame_function(profile, id);
        if (!matches[id] || !frame->line || (function->file && function->file != frame->file)) continue;
        first = LC_MIN(first, function_starts[id] ? LC_MIN(function_starts[id], frame->line) : frame->line);
        last = LC_MAX(last, frame->line);
    }
    return (extent){LC_MIN(first, last), last};
}

static void put_definition(lc_json_writer *json, lc_labeller *labeller, const uint32_t *function_starts,
                           lc_frame_id frame) {
    bool *matches = frames_of(labeller->selection->profile, frame);
    lc_neighbourhood found = lc_find_neighbours(labeller->selection, matches);
    lc_label label = lc_label_frame(labeller, frame, LC_BY_FUNCTION);
    uint32_t first_line = extent_of(labeller->selection->profile, function_starts, matches).first;
    if (first_line) label.line = first_line;
    lc_causes causes = lc_neighbours_causes(&found.callers);
    if (found.total.samples) {
        lc_json_open(json, NULL, '{');
        lc_page_label(json, &label, LC_BY_FUNCTION);
        lc_json_number(json, "total", found.total.value);
        lc_page_causes(json, &causes);
        lc_json_close(json, '}');
    }
    LC_ARRAY_FREE(found.callers);
    LC_ARRAY_FREE(found.callees);
    free(matches);
}

/* A generic function may have methods in many files. */
static void put_definitions(lc_json_writer *json, lc_labeller *labeller, const uint32_t *function_starts,
                            lc_frame_id subject) {
    const lc_profile *profile = labeller->selection->profile;
    lc_map seen = {0};
    lc_json_open(json, "definitions", '[');
    put_definition(json, labeller, function_starts, subject);
    *lc_map_at(&seen, lc_frame_key(profile, subject, LC_BY_FUNCTION)) = 1;
    for (lc_frame_id id = 1, count = 1; id < profile->frames.count && count < MOST_DEFINITIONS; id++) {
        const lc_function *function = lc_frame_function(profile, id);
        if (function->name != lc_frame_function(profile, subject)->name || function->flags & LC_FUNCTION_COMPILED)
            continue;
        if ((*lc_map_at(&seen, lc_frame_key(profile, id, LC_BY_FUNCTION)))++) continue;
        put_definition(json, labeller, function_starts, id);
        count++;
    }
    lc_json_close(json, ']');
    lc_map_free(&seen);
}

static void put_signatures(lc_json_writer *json, const lc_profile *profile, const bool *matches) {
    lc_map seen = {0};
    lc_json_open(json, "signatures", '[');
    for (lc_frame_id id = 1, count = 0; id < profile->frames.count && count < MOST_SIGNATURES; id++) {
        lc_string signature = lc_frame_function(profile, id)->signature;
        if (!matches[id] || !signature || (*lc_map_at(&seen, signature))++) continue;
        lc_json_text(json, NULL, lc_profile_text(profile, signature));
        count++;
    }
    lc_json_close(json, ']');
    lc_map_free(&seen);
}

bool lc_answer_function(const lc_page_request *request, lc_json_writer *json, lc_error *error) {
    const lc_profile *profile = request->selection->profile;
    lc_frame_id subject = find_subject(request);
    if (!subject) return lc_fail(error, "this profile has no such function");
    bool *matches = frames_of(profile, subject);
    lc_labeller labeller = lc_labeller_for(request->selection);
    lc_columns columns = lc_page_columns(json, request, LC_BY_FUNCTION);
    lc_page_frame_row(json, "subject", &columns, &labeller, subject, LC_BY_FUNCTION);
    lc_json_flag(json, "shown",
                 request->selection->marks[subject].role == LC_ROLE_SHOWN &&
                     !lc_joins_caller(request->selection, subject));
    put_signatures(json, profile, matches);
    uint32_t *function_starts = lc_find_function_starts(profile);
    extent lines = extent_of(profile, function_starts, matches);
    lc_json_number(json, "first_line", lines.first);
    lc_json_number(json, "last_line", lines.last);
    put_definitions(json, &labeller, function_starts, subject);
    free(function_starts);
    lc_page_calls(json, &labeller, matches);
    lc_columns_free(&columns);
    lc_labeller_free(&labeller);
    free(matches);
    return true;
}
