#include <math.h>

#include "ui/text/draw.h"

enum { LEVELS = 8 };

static const char *glyph_for(const lc_terminal *terminal, double fraction) {
    static const char *const blocks[LEVELS] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const marks[LEVELS] = {"_", ".", ":", "-", "=", "+", "*", "#"};
    int level = fraction > 0 ? (int)lround(LC_MIN(fraction, 1) * (LEVELS - 1)) : 0;
    return (terminal->unicode ? blocks : marks)[level];
}

void lc_draw_heap(lc_terminal *terminal, const lc_activity *heap, int indent) {
    char *scale = lc_format("  up to %s, over %s", lc_amount_figure(heap->highest, "bytes", heap->estimated).text,
                            lc_value_figure((double)(heap->to - heap->from), "ns").text);
    size_t count = heap->slices.count;
    size_t width = LC_MIN((size_t)LC_MAX(terminal->width - indent - lc_text_width(terminal, scale), 1), count);
    for (size_t column = 0; column < width; column++) {
        double highest = 0;
        for (size_t slice = column * count / width; slice < (column + 1) * count / width; slice++)
            highest = LC_MAX(highest, heap->slices.items[slice]);
        lc_put(terminal, LC_COOL, glyph_for(terminal, highest / heap->highest));
    }
    lc_put_line(terminal, LC_DIM, "%s", scale);
    free(scale);
}
