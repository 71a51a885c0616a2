/* `linecost asm`: the instructions of a function or a line, each with its cost. */
#include "answer/views.h"
#include "cli/message.h"
#include "cli/reading.h"
#include "ui/text/draw_assembly.h"

enum { USUAL_ROWS = 60 };

static bool show(lc_reading *reading, lc_error *error) {
    const lc_arguments *arguments = reading->arguments;
    lc_assembly_view view;
    if (!lc_view_assembly(&reading->selection, arguments->subject, lc_reading_limit(reading, USUAL_ROWS), &view, error))
        return false;
    bool fine = view.rows.count;
    if (!fine && reading->selection.profile->instructions.count) {
        lc_error_set(error, "--of %s has no instructions to show. %s", arguments->subject, view.lack);
    } else if (!fine) {
        lc_error_set(error, "%s", view.lack);
    } else if (arguments->json) {
        lc_json_assembly(stdout, &view);
    } else if (lc_reading_start_text(reading)) {
        lc_draw_assembly(&reading->terminal, &view);
        if (view.left_out)
            lc_put_hints(&reading->terminal, LC_DIM, "Colder instructions are left out. --limit 0 shows them all.", 0);
    }
    lc_assembly_view_free(&view);
    if (fine) lc_reading_finish(reading);
    return fine;
}

int lc_command_asm(const lc_arguments *arguments) {
    if (arguments->subject) return lc_read_and_show(arguments, show);
    lc_say("asm needs --of PATTERN, as in --of solve or --of file:solve.c:12");
    return LC_EXIT_USAGE;
}
