#include "ui/text/draw_assembly.h"

#include <inttypes.h>
#include <string.h>

#include "ui/text/table.h"
#include "view/source/jumps.h"
#include "view/wording/causes.h"
#include "view/wording/precision.h"

enum { VALUE_WIDTH = 8, SHARE_WIDTH = 6, GAP = 2, WIDEST_TEXT = 48, NARROWEST_TEXT = 16, NARROWEST_SOURCE = 12 };

/* `:12` in the file of the first instruction, which its function's row names; or else all of the label. */
static const char *place_of(const lc_assembly_view *view, const lc_assembly_row *row) {
    if (!row->label.is_line) return "";
    return row->label.file == view->rows.items[1].label.file ? strrchr(row->label.name, ':') : row->label.name;
}

lc_assembly_widths lc_measure_assembly(const lc_terminal *terminal, const lc_assembly_view *view) {
    lc_assembly_widths widths = {0};
    for (const lc_assembly_row *row = view->rows.items; row && row < view->rows.items + view->rows.count; row++) {
        if (row->kind != LC_ROW_INSTRUCTION) continue;
        widths.address = LC_MAX(widths.address, snprintf(NULL, 0, "%" PRIx64, row->address));
        widths.text = LC_MAX(widths.text, LC_MIN(lc_text_width(terminal, row->text), WIDEST_TEXT));
        widths.place = LC_MAX(widths.place, LC_MIN(lc_text_width(terminal, place_of(view, row)), terminal->width / 6));
    }
    return widths;
}

static int put_function(lc_terminal *terminal, const lc_assembly_view *view, const lc_assembly_row *row, int room) {
    room = lc_put_within(terminal, LC_BOLD, row->function ? row->function : "(no name)", room);
    const lc_label *first = &view->rows.items[1].label;
    bool names_file = first->is_line && row[1].label.file == first->file;
    char *where = lc_format("  in %s%s%s", row->binary ? lc_base_name(row->binary) : "no binary",
                            names_file ? ", from " : "", names_file ? lc_base_name(first->file) : "");
    room = lc_put_within(terminal, LC_DIM, where, room);
    free(where);
    return room;
}

int lc_put_assembly_row(lc_terminal *terminal, const lc_assembly_view *view, lc_assembly_widths widths,
                        const lc_assembly_row *row, int room) {
    if (row->kind == LC_ROW_FUNCTION) return put_function(terminal, view, row, room);
    lc_put(terminal, LC_PLACE, lc_jumps_figure(view, row, terminal->unicode).text);
    char *address =
        row->kind == LC_ROW_GAP ? lc_format("%s", terminal->unicode ? "⋮" : ":") : lc_format("%" PRIx64, row->address);
    lc_put_fitted(terminal, LC_DIM, address, 1 + widths.address, LC_ALIGN_RIGHT);
    free(address);
    room -= (int)view->jump_lanes + 2 + widths.address;
    if (row->kind == LC_ROW_GAP) return room;

    lc_figure why = lc_causes_figure(view->selection, &row->causes, true);
    int causes_width = *why.text ? GAP + lc_text_width(terminal, why.text) : 0;
    room -= GAP + widths.place + GAP;
    int text_width = LC_MAX(widths.text, lc_text_width(terminal, row->text));
    text_width = LC_MIN(text_width, LC_MAX(room - causes_width, NARROWEST_TEXT));
    lc_put_spaces(terminal, GAP);
    lc_put_fitted(terminal, LC_DIM, place_of(view, row), widths.place, LC_KEEP_END);
    lc_put_spaces(terminal, GAP);
    lc_put_fitted(terminal, row->self.samples ? LC_BOLD : LC_PLAIN, row->text, text_width, LC_KEEP_START);
    room -= text_width;
    if (!causes_width || room < GAP + LC_LEAST_ROOM) return room;
    lc_put_spaces(terminal, GAP);
    return lc_put_within(terminal, LC_CAUSE, why.text, room - GAP);
}

static bool starts_line(const lc_assembly_row *row) {
    return row->label.source && (row[-1].label.line != row->label.line || row[-1].label.file != row->label.file);
}

void lc_draw_assembly(lc_terminal *terminal, const lc_assembly_view *view) {
    const lc_selection *selection = view->selection;
    lc_assembly_widths widths = lc_measure_assembly(terminal, view);
    int bar = lc_bar_width(terminal);
    for (const lc_assembly_row *row = view->rows.items; row && row < view->rows.items + view->rows.count; row++) {
        bool has_cost = row->self.samples;
        lc_put_fitted(terminal, LC_PLAIN, has_cost ? lc_cost_figure(selection, row->self.value).text : "", VALUE_WIDTH,
                      LC_ALIGN_RIGHT);
        lc_put_fitted(terminal, LC_BOLD, has_cost ? lc_cost_share_figure(selection, row->self.value).text : "",
                      SHARE_WIDTH, LC_ALIGN_RIGHT);
        lc_put_spaces(terminal, 1);
        lc_put_bar(terminal, has_cost ? row->self.value / view->costliest : 0, bar);
        lc_put_spaces(terminal, 1);
        int room =
            lc_put_assembly_row(terminal, view, widths, row, terminal->width - VALUE_WIDTH - SHARE_WIDTH - 2 - bar);
        if (room >= GAP + NARROWEST_SOURCE && starts_line(row)) {
            lc_put_spaces(terminal, GAP);
            lc_put_within(terminal, LC_DIM, row->label.source, room - GAP);
        }
        lc_end_line(terminal);
    }
    if (view->lack) lc_put_hints(terminal, LC_DIM, view->lack, 0);
}
