/* `linecost tree`: the call tree. */
#include "answer/views.h"
#include "cli/reading.h"

enum { USUAL_ROWS = 40 };

static bool show(lc_reading *reading, lc_error *error __attribute__((unused))) {
    /* With library frames among the roots, a tree by line would be a flat list. */
    bool top_down = reading->arguments->top_down || reading->selection.shows_libraries;
    lc_tree_shape shape = reading->arguments->invert ? LC_TREE_INVERTED : top_down ? LC_TREE_TOP_DOWN : LC_TREE_BY_LINE;
    lc_outline_view view = lc_view_outline(&reading->selection, shape, reading->arguments->query.order,
                                           lc_reading_limit(reading, USUAL_ROWS));
    if (reading->arguments->json)
        lc_json_outline(stdout, &view);
    else if (lc_reading_start_text(reading))
        lc_draw_outline(&reading->terminal, &view, &reading->summary);
    lc_outline_view_free(&view);
    lc_reading_finish(reading);
    return true;
}

int lc_command_tree(const lc_arguments *arguments) {
    return lc_read_and_show(arguments, show);
}
