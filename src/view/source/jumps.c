#include "view/source/jumps.h"

#include <string.h>

/* In a lane's cell: the sides that its strokes reach. */
enum { UP = 1, DOWN = 2, LEFT = 4, RIGHT = 8 };
/* In the cell beside the address. */
enum { LEAVES = 1, ARRIVES = 2, GOES_UP = 4, GOES_DOWN = 8 };

typedef struct {
    size_t top, bottom; /* rows */
    bool goes_up;
} arc;

static int shortest_first(const void *left, const void *right) {
    const arc *a = left, *b = right;
    if (a->bottom - a->top != b->bottom - b->top) return a->bottom - a->top < b->bottom - b->top ? -1 : 1;
    return a->top != b->top ? (a->top > b->top) - (a->top < b->top) : a->goes_up - b->goes_up;
}

/* 0 if it is not listed, since that row always names a function. */
static size_t find_target(const lc_assembly_view *view, size_t from) {
    const lc_assembly_row *rows = view->rows.items;
    uint64_t target = lc_jump_target(&rows[from]);
    bool goes_up = rows[from].jump < 0;
    for (size_t at = from; at < view->rows.count && rows[at].kind != LC_ROW_FUNCTION; at = goes_up ? at - 1 : at + 1) {
        if (rows[at].kind == LC_ROW_GAP) continue;
        if (goes_up ? rows[at].address <= target : rows[at].address >= target)
            return rows[at].address == target ? at : 0;
    }
    return 0;
}

static bool is_free(const lc_assembly_row *rows, arc jump, unsigned lane) {
    for (size_t at = jump.top; at <= jump.bottom; at++)
        if (rows[at].strokes[lane] & (UP | DOWN)) return false;
    return true;
}

static void draw_arc(lc_assembly_view *view, arc jump) {
    lc_assembly_row *rows = view->rows.items;
    lc_assembly_row *from = &rows[jump.goes_up ? jump.bottom : jump.top],
                    *to = &rows[jump.goes_up ? jump.top : jump.bottom];
    unsigned lane = 1;
    while (lane <= LC_JUMP_LANES && !is_free(rows, jump, lane)) lane++;
    if (lane > LC_JUMP_LANES) {
        from->strokes[0] |= jump.goes_up ? GOES_UP : GOES_DOWN;
        return;
    }
    view->jump_lanes = LC_MAX(view->jump_lanes, lane);
    for (size_t at = jump.top; at < jump.bottom; at++) {
        rows[at].strokes[lane] |= DOWN;
        rows[at + 1].strokes[lane] |= UP;
    }
    for (unsigned cell = 1; cell <= lane; cell++) {
        from->strokes[cell] |= cell < lane ? LEFT | RIGHT : RIGHT;
        to->strokes[cell] |= cell < lane ? LEFT | RIGHT : RIGHT;
    }
    from->strokes[0] |= LEAVES;
    to->strokes[0] |= ARRIVES;
}

void lc_lay_out_jumps(lc_assembly_view *view) {
    LC_ARRAY(arc) arcs = {0};
    for (size_t from = 0; from < view->rows.count; from++) {
        lc_assembly_row *row = &view->rows.items[from];
        if (!row->jump) continue;
        size_t to = find_target(view, from);
        if (to)
            LC_PUSH(arcs, (arc){LC_MIN(from, to), LC_MAX(from, to), to < from});
        else
            row->strokes[0] |= row->jump < 0 ? GOES_UP : GOES_DOWN;
    }
    if (arcs.count) qsort(arcs.items, arcs.count, sizeof *arcs.items, shortest_first);
    for (size_t i = 0; i < arcs.count; i++) draw_arc(view, arcs.items[i]);
    LC_ARRAY_FREE(arcs);
}

static const char *lane_cell(uint8_t strokes, bool unicode) {
    static const char *const boxes[16] = {
        [0] = " ",          [UP | DOWN] = "│",         [LEFT | RIGHT] = "─",        [DOWN | RIGHT] = "┌",
        [UP | RIGHT] = "└", [UP | LEFT | RIGHT] = "┴", [DOWN | LEFT | RIGHT] = "┬", [UP | DOWN | LEFT | RIGHT] = "┼"};
    if (unicode) return boxes[strokes];
    return !strokes ? " " : strokes == (UP | DOWN) ? "|" : strokes == (LEFT | RIGHT) ? "-" : "+";
}

static const char *end_cell(uint8_t strokes, bool unicode) {
    if (strokes & ARRIVES) return unicode ? "→" : ">";
    if (strokes & LEAVES) return unicode ? "─" : "-";
    if (strokes & GOES_UP) return unicode ? "↑" : "^";
    return !strokes ? " " : unicode ? "↓" : "v";
}

lc_figure lc_jumps_figure(const lc_assembly_view *view, const lc_assembly_row *row, bool unicode) {
    lc_figure drawn = {{0}};
    size_t used = 0;
    for (unsigned cell = view->jump_lanes + 1; cell-- > 0;) {
        const char *text = (cell ? lane_cell : end_cell)(row->strokes[cell], unicode);
        memcpy(drawn.text + used, text, strlen(text) + 1);
        used += strlen(text);
    }
    return drawn;
}
