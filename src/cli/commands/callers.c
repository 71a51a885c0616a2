/* `linecost callers`: who calls a function, and what it calls. */
#include "answer/views.h"
#include "cli/message.h"
#include "cli/reading.h"

enum { USUAL_ROWS = 15 };

static bool show(lc_reading *reading, lc_error *error) {
    const lc_arguments *arguments = reading->arguments;
    lc_callers_view view;
    if (!lc_view_callers(&reading->selection, arguments->subject, arguments->query.order, &view, error)) return false;
    size_t limit = lc_reading_limit(reading, USUAL_ROWS), most = LC_MAX(view.callers.count, view.callees.count);
    if (limit) view.callers.count = LC_MIN(view.callers.count, limit);
    if (limit) view.callees.count = LC_MIN(view.callees.count, limit);
    if (arguments->json) {
        lc_json_callers(stdout, &view);
    } else if (lc_reading_start_text(reading)) {
        lc_draw_callers(&reading->terminal, &view, arguments->subject, &reading->summary);
        if (limit && most > limit)
            lc_put_line(&reading->terminal, LC_DIM, "Some rows are left out. --limit 0 shows them all.");
    }
    lc_callers_view_free(&view);
    lc_reading_finish(reading);
    return true;
}

int lc_command_callers(const lc_arguments *arguments) {
    if (arguments->subject) return lc_read_and_show(arguments, show);
    lc_say("callers needs --of PATTERN, as in --of solve or --of file:solve.c:12");
    return LC_EXIT_USAGE;
}
