/* `linecost calls`: the invocations of a zone, a tracked call or a kernel. */
#include "answer/views.h"
#include "cli/message.h"
#include "cli/reading.h"
#include "ui/text/draw_calls.h"

enum { USUAL_KINDS = 10 };

static bool show(lc_reading *reading, lc_error *error) {
    const lc_arguments *arguments = reading->arguments;
    const lc_profile *profile = reading->selection.profile;
    lc_invocations found;
    if (!lc_view_calls(&reading->selection, arguments->subject, &found, error)) return false;
    if (arguments->json)
        lc_json_calls(stdout, profile, &found);
    else
        lc_draw_calls(&reading->terminal, profile, &found, arguments->subject, lc_reading_limit(reading, USUAL_KINDS),
                      0);
    lc_invocations_free(&found);
    (void)fflush(stdout); /* the notes come after it, and a fault shows at the last flush */
    for (size_t i = 0; i < profile->notes.count; i++) lc_say("%s", lc_profile_text(profile, profile->notes.items[i]));
    return true;
}

int lc_command_calls(const lc_arguments *arguments) {
    if (!arguments->subject) {
        lc_say("calls needs --of PATTERN, as in --of step or --of file:solve.jl:12");
        return LC_EXIT_USAGE;
    }
    lc_arguments timed = *arguments;
    timed.needs_times = timed.query.needs_no_samples = true;
    return lc_read_and_show(&timed, show);
}
