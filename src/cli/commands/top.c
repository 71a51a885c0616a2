/* `linecost top`: the costliest lines, functions or the like. */
#include "answer/views.h"
#include "cli/message.h"
#include "cli/reading.h"
#include "ui/lsp/quickfix.h"

enum { USUAL_ROWS = 20 };

static bool show(lc_reading *reading, lc_error *error __attribute__((unused))) {
    size_t limit = lc_reading_limit(reading, USUAL_ROWS);
    bool is_table = !reading->arguments->json && !reading->arguments->quickfix;
    lc_top_view view = lc_view_top_with_side_metrics(&reading->selection, &reading->arguments->query, limit, is_table);
    if (reading->arguments->json) {
        lc_json_top(stdout, &view);
    } else if (reading->arguments->quickfix) {
        lc_write_quickfix(stdout, &view);
    } else if (lc_reading_start_text(reading)) {
        lc_draw_top(&reading->terminal, &view);
        reading->shows_findings = view.by == LC_BY_LINE || view.by == LC_BY_LOOP;
    }
    lc_top_view_free(&view);
    lc_reading_finish(reading);
    return true;
}

int lc_command_top(const lc_arguments *arguments) {
    bool has_places = arguments->query.by == LC_BY_LINE || arguments->query.by == LC_BY_FUNCTION;
    if (arguments->quickfix && (arguments->json || !has_places)) {
        lc_say("--quickfix lists lines or functions as text, so it goes with neither --json nor another --by");
        return LC_EXIT_USAGE;
    }
    return lc_read_and_show(arguments, show);
}
