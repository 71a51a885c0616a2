/* `linecost info`: what was recorded, and how well. */
#include "answer/views.h"
#include "cli/reading.h"

enum { HEAP_SLICES = 200 };

static bool show(lc_reading *reading, lc_error *error __attribute__((unused))) {
    const lc_profile *profile = reading->selection.profile;
    lc_quality quality = lc_measure_quality(profile);
    lc_activity heap = lc_measure_heap(profile, (lc_query){0}, HEAP_SLICES);
    if (reading->arguments->json)
        lc_json_info(stdout, profile, &quality, &heap);
    else
        lc_draw_info(&reading->terminal, profile, &quality, &heap);
    LC_ARRAY_FREE(heap.slices);
    return true;
}

int lc_command_info(const lc_arguments *arguments) {
    return lc_read_and_chart(arguments, show);
}
