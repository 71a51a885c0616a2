/* `linecost flame`: a flame graph in the terminal. */
#include "cli/reading.h"
#include "ui/text/draw_flame.h"

enum { USUAL_DEPTH = 30 };

static bool show(lc_reading *reading, lc_error *error __attribute__((unused))) {
    lc_terminal *terminal = &reading->terminal;
    if (lc_reading_start_text(reading)) {
        lc_tree tree = lc_call_tree(&reading->selection, LC_TREE_TOP_DOWN);
        lc_flame boxes = lc_lay_out_flame(&reading->selection, &tree, 0, terminal->width);
        lc_labeller labeller = lc_labeller_for(&reading->selection);
        lc_flame_picture picture = {&tree, &boxes, &labeller, NULL, NULL};
        size_t limit = lc_reading_limit(reading, USUAL_DEPTH);
        lc_draw_flame(terminal, &picture, 0, limit ? (uint32_t)limit : UINT32_MAX);
        if (limit && LC_LAST(boxes).depth >= limit)
            lc_put_hints(terminal, LC_DIM, "Deeper calls are left out. --limit 0 shows them all.", 0);
        if (terminal->colour) {
            lc_end_line(terminal);
            lc_draw_flame_legend(terminal, &picture);
        }
        lc_labeller_free(&labeller);
        LC_ARRAY_FREE(boxes);
        lc_tree_free(&tree);
    }
    lc_reading_finish(reading);
    return true;
}

int lc_command_flame(const lc_arguments *arguments) {
    return lc_read_and_show(arguments, show);
}
