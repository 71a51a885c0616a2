/* The metric over the whole recording, whatever times the query keeps. */
#include "query/activity.h"

#include "request.h"
#include "view/flame/graph.h"

enum { SLICES = 240, FEWEST_SLICES = 24, SAMPLES_IN_A_SLICE = 8 };

bool lc_answer_activity(const lc_page_request *request, lc_json_writer *json, lc_error *error __attribute__((unused))) {
    const lc_profile *profile = request->selection->profile;
    lc_query query = request->query;
    query.by_time = false;
    /* Narrower slices would show when samples were taken, and not what the program did. */
    size_t count = LC_MIN(LC_MAX(profile->samples.count / SAMPLES_IN_A_SLICE, (size_t)FEWEST_SLICES), (size_t)SLICES);
    /* A file may give its duration, and yet no time for any sample. */
    if (!lc_is_balance(request->selection->measure) && !lc_has_time_order(request->selection)) count = 0;
    lc_causes *causes = lc_alloc(count, sizeof *causes);
    lc_activity activity = lc_measure_activity_by_cause(profile, query, count, causes);
    lc_json_number(json, "to", (double)activity.to);
    lc_json_number(json, "highest", activity.highest);
    lc_json_open(json, "slices", '[');
    for (size_t i = 0; i < activity.slices.count; i++) {
        lc_json_open(json, NULL, '{');
        lc_json_number(json, "value", activity.slices.items[i]);
        lc_json_causes(json, &causes[i]);
        lc_json_close(json, '}');
    }
    lc_json_close(json, ']');
    LC_ARRAY_FREE(activity.slices);
    free(causes);
    return true;
}
