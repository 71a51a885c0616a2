#include "cli/reading.h"
#include "ui/text/json.h"

static bool show(lc_reading *reading, lc_error *error __attribute__((unused))) {
    const lc_profile *profile = reading->selection.profile;
    lc_quality quality = lc_measure_quality(profile);
    if (reading->arguments->json)
        lc_json_info(stdout, profile, &quality);
    else
        lc_draw_info(&reading->terminal, profile, &quality);
    return true;
}

int lc_command_info(const lc_arguments *arguments) {
    return lc_read_and_show(arguments, show);
}
