#include "cli/recorded.h"

#include <inttypes.h>

#include "cli/commands.h"
#include "cli/message.h"
#include "cli/report.h"

lc_record_options lc_record_options_from(const lc_arguments *arguments) {
    return (lc_record_options){.output = arguments->output ? arguments->output : LC_DEFAULT_PROFILE,
                               .rate = arguments->rate,
                               .infer = arguments->infer,
                               .wall = arguments->wall,
                               .allocations = arguments->allocations,
                               .engine = arguments->engine};
}

void lc_report_recording(const lc_recording *recording, const lc_arguments *arguments) {
    const lc_profile *profile = recording->profile;
    if (!arguments->quiet) {
        lc_print_report(profile, recording->saved ? recording->output.path : NULL);
        return;
    }
    for (size_t i = 0; i < profile->notes.count; i++) lc_say("%s", lc_profile_text(profile, profile->notes.items[i]));
    if (profile->info.lost)
        lc_say("%" PRIu64 " samples were lost: %s", profile->info.lost,
               arguments->allocations.wanted ? "the recorder could not keep up, or signal handlers allocated while "
                                               "linecost was counting another allocation"
                                             : "the recorder could not keep up; try a lower --rate");
}
