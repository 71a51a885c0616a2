#include "ui/text/draw.h"

void lc_draw_headline(lc_terminal *terminal, const lc_summary *summary) {
    lc_put_line(terminal, LC_BOLD, "%s", summary->headline);
    lc_end_line(terminal);
}

void lc_draw_paragraph(lc_terminal *terminal, lc_style style, const char *tag, const char *text) {
    lc_put(terminal, style, tag);
    lc_put_hints(terminal, LC_PLAIN, text, lc_text_width(terminal, tag));
}

void lc_draw_advice(lc_terminal *terminal, const lc_advice *advice) {
    for (size_t i = 0; i < advice->tips.count; i++)
        lc_draw_paragraph(terminal, LC_CAUSE, i ? "      " : "Why:  ", advice->tips.items[i]);
}

void lc_draw_caveats(lc_terminal *terminal, const lc_summary *summary) {
    for (size_t i = 0; i < summary->caveats.count; i++)
        lc_draw_paragraph(terminal, LC_WARNING, "Note: ", summary->caveats.items[i]);
}
