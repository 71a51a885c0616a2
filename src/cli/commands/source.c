/* `linecost source`: source files with the cost of each line. */
#include "answer/views.h"
#include "cli/reading.h"
#include "os/file.h"

enum { USUAL_LINES = 20 };

static bool show(lc_reading *reading, lc_error *error) {
    const char *file = reading->arguments->source_file;
    lc_listing_view view = lc_view_listing(&reading->selection, &reading->arguments->query, file,
                                           lc_reading_limit(reading, USUAL_LINES), lc_read_source_file);
    bool fine = view.files.count || !reading->selection.cost.samples;
    if (!fine && file)
        lc_error_set(error,
                     "no line of %s has a cost. `linecost top --by file` lists the files; add --all for a library's",
                     file);
    else if (!fine)
        lc_error_set(error, "no frame shown has a source line. Compile with -g, or see: linecost top");
    else if (reading->arguments->json)
        lc_json_listing(stdout, &view);
    else if (lc_reading_start_text(reading))
        lc_draw_listing(&reading->terminal, &view, &reading->summary);
    reading->shows_findings = true;
    lc_listing_view_free(&view);
    if (fine) lc_reading_finish(reading);
    return fine;
}

int lc_command_source(const lc_arguments *arguments) {
    return lc_read_and_show(arguments, show);
}
