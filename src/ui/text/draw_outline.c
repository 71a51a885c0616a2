#include "base/buffer.h"
#include "ui/text/draw.h"
#include "ui/text/table.h"
#include "view/wording/precision.h"
#include "view/wording/units.h"

enum { INDENT = 2 };

typedef struct {
    lc_terminal *terminal;
    const lc_outline_view *view;
    LC_ARRAY(bool) continues; /* by depth: a later row has the same parent */
    double costliest;
    int value_width;
} outline_page;

/* Deep rows stop moving right, and give their depth instead. */
static void write_guides(const outline_page *page, const lc_outline_row *row, lc_buffer *guides) {
    bool unicode = page->terminal->unicode;
    uint32_t deepest = (uint32_t)page->terminal->width / (4 * INDENT);
    for (uint32_t depth = 1; depth < LC_MIN(row->depth, deepest); depth++)
        lc_buffer_add_text(guides, !page->continues.items[depth] ? "  " : unicode ? "│ " : "| ");
    if (row->depth > deepest)
        lc_buffer_format(guides, "[%u] ", row->depth);
    else if (row->depth)
        lc_buffer_add_text(guides, row->is_last ? (unicode ? "└ " : "` ") : (unicode ? "├ " : "+ "));
}

static void draw_row(outline_page *page, const lc_outline_row *row) {
    lc_terminal *terminal = page->terminal;
    const lc_selection *selection = page->view->selection;
    int bar = lc_bar_width(terminal), room = terminal->width - page->value_width - 7 - 1 - bar - 2;
    lc_put_fitted(terminal, LC_PLAIN, lc_cost_figure(selection, row->total).text, page->value_width, LC_ALIGN_RIGHT);
    lc_put_fitted(terminal, row->label.mine ? LC_BOLD : LC_PLAIN, lc_cost_share_figure(selection, row->total).text, 7,
                  LC_ALIGN_RIGHT);
    lc_put_spaces(terminal, 1);
    lc_put_bar(terminal, row->total / page->costliest, bar);
    lc_put_spaces(terminal, 2);

    LC_EXTEND(page->continues, (size_t)row->depth + 1);
    page->continues.items[row->depth] = !row->is_last;
    lc_buffer guides = {0}, name = {0};
    write_guides(page, row, &guides);
    lc_outline_write_name(page->view, row, terminal->unicode, &name);
    room = lc_put_within(terminal, LC_DIM, lc_buffer_text(&guides), room);
    room = lc_put_name(terminal, lc_style_for_label(&row->label), lc_buffer_text(&name), row->label.name_parts, room);
    LC_ARRAY_FREE(guides);
    LC_ARRAY_FREE(name);

    const char *detail = lc_label_detail(&row->label);
    /* Library rows would only repeat their line's cause. */
    lc_figure causes_text = {{0}};
    if (row->label.mine || !row->depth) causes_text = lc_causes_figure(selection, &row->causes, lc_is_narrow(terminal));
    int causes_width = *causes_text.text ? 2 + lc_text_width(terminal, causes_text.text) : 0;
    if (causes_width > room) causes_width = 0;
    room -= causes_width;
    if (detail && room >= 2 + LC_LEAST_ROOM) {
        lc_put_spaces(terminal, 2);
        lc_put_within(terminal, row->label.source ? LC_PLAIN : LC_DIM, detail, room - 2);
    }
    lc_put_spaces(terminal, 2);
    if (causes_width) lc_put(terminal, row->label.is_rest ? LC_DIM : LC_CAUSE, causes_text.text);
    lc_end_line(terminal);
}

void lc_draw_outline(lc_terminal *terminal, const lc_outline_view *view, const lc_summary *summary) {
    outline_page page = {.terminal = terminal, .view = view, .value_width = 8};
    for (size_t i = 0; i < view->rows.count; i++) {
        lc_figure value = lc_cost_figure(view->selection, view->rows.items[i].total);
        page.value_width = LC_MAX(page.value_width, 1 + lc_text_width(terminal, value.text));
        page.costliest = LC_MAX(page.costliest, view->rows.items[i].total);
    }
    lc_put_line(terminal, LC_DIM, "%*s%7s", page.value_width, summary->quantity, "share");
    for (size_t i = 0; i < view->rows.count; i++) draw_row(&page, &view->rows.items[i]);
    LC_ARRAY_FREE(page.continues);
    if (!view->pruned) return;
    lc_end_line(terminal);
    lc_put_hints(terminal, LC_DIM, "Smaller calls are left out. --limit 0 shows them all.", 0);
}
