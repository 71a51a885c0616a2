#include "ui/text/draw.h"

void lc_draw_headline(lc_terminal *terminal, const lc_summary *summary) {
    lc_put_line(terminal, LC_BOLD, "%s", summary->headline);
    lc_end_line(terminal);
}

void lc_draw_caveats(lc_terminal *terminal, const lc_summary *summary) {
    for (size_t i = 0; i < summary->caveats.count; i++) {
        lc_put(terminal, LC_WARNING, "Note: ");
        lc_put_wrapped(terminal, LC_PLAIN, summary->caveats.items[i], sizeof "Note: " - 1);
    }
}
