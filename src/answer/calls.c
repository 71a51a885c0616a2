/* The invocations of a zone, a tracked call or a kernel. */
#include "answer/members.h"
#include "answer/views.h"

void lc_json_calls(FILE *stream, const lc_profile *profile, const lc_invocations *found) {
    lc_json_writer document = lc_json_begin(stream), *json = &document;
    lc_json_call_figures(json, &found->figures);
    lc_json_flag(json, "approximate", false);
    lc_json_open(json, "kinds", '[');
    for (size_t i = 0; i < found->kinds.count; i++) {
        const lc_call_kind *kind = &found->kinds.items[i];
        const lc_function *function = lc_frame_function(profile, kind->frame);
        lc_json_open(json, NULL, '{');
        lc_json_string(json, "name", profile, function->name);
        lc_json_string(json, "module", profile, function->module);
        lc_json_string(json, "file", profile, profile->frames.items[kind->frame].file);
        lc_json_known(json, "line", profile->frames.items[kind->frame].line);
        lc_json_flag(json, "launched", kind->launched);
        lc_json_call_figures(json, &kind->figures);
        lc_json_close(json, '}');
    }
    lc_json_close(json, ']');
    lc_json_open(json, "first", '[');
    for (size_t i = 0; i < found->first.count; i++) {
        lc_json_open(json, NULL, '{');
        lc_json_invocation(json, profile, &found->first.items[i]);
        lc_json_close(json, '}');
    }
    lc_json_close(json, ']');
    lc_json_open(json, "points", '[');
    for (size_t i = 0; i < found->points.count; i++) {
        lc_json_open(json, NULL, '[');
        lc_json_number(json, NULL, found->points.items[i].size);
        lc_json_number(json, NULL, found->points.items[i].time);
        lc_json_close(json, ']');
    }
    lc_json_close(json, ']');
    lc_json_end(json);
}
