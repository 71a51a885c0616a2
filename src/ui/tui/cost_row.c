#include "ui/tui/cost_row.h"

#include <string.h>

#include "ui/text/draw.h"
#include "ui/text/table.h"
#include "view/wording/causes.h"
#include "view/wording/precision.h"
#include "view/wording/rank_stats.h"

enum { VALUE_WIDTH = 9, SHARE_WIDTH = 6, LEAST_NAME_WIDTH = 24 };

static char *after_columns(const lc_tui *tui, const lc_rank_stats *rank_stats, const char *const *headings,
                           const char *text) {
    const lc_selection *selection = &tui->model.selection;
    if (!selection->rank_count || tui->display.terminal.width < LC_WIDTH_FOR_RANK_STATS) return lc_format("%s", text);
    lc_buffer line = {0};
    for (size_t column = 0; column < LC_RANK_STATS_COLUMNS; column++) {
        lc_figure cell = lc_rank_stats_cell(selection, rank_stats, column);
        lc_buffer_format(&line, "%*s ", VALUE_WIDTH, headings ? headings[column] : cell.text);
    }
    lc_buffer_format(&line, " %s", text);
    return lc_buffer_text(&line);
}

char *lc_after_spread(const lc_tui *tui, const lc_rank_stats *rank_stats, const char *text) {
    return after_columns(tui, rank_stats, NULL, text);
}

char *lc_after_spread_headings(const lc_tui *tui, const char *text) {
    return after_columns(tui, NULL, lc_rank_stats_headings, text);
}

const lc_query *lc_query_for_beside(const lc_tui *tui) {
    return lc_profile_measures(tui->model.selection.profile, LC_MEASURE_GPU) ? &tui->model.query : NULL;
}

char *lc_after_beside(const lc_side_metrics *side_metrics, const double *values, char *text) {
    lc_buffer line = {0};
    for (size_t i = 0; i < side_metrics->count; i++) {
        const lc_side_metric *side = &side_metrics->items[i];
        lc_figure value = lc_amount_figure(values ? values[i] : 0, side->unit, side->estimated);
        const char *cell = !values ? side->heading : values[i] != 0 ? value.text : "";
        /* The µ of a short time takes two bytes. */
        lc_buffer_format(&line, "%*s  ", VALUE_WIDTH + (strstr(cell, "µ") != NULL), cell);
    }
    lc_buffer_add_text(&line, text ? text : "");
    free(text);
    return lc_buffer_text(&line);
}

bool lc_turn_list(lc_tui *tui, lc_action action, size_t *turns, size_t count) {
    if (action != LC_DO_VARY && action != LC_DO_RIGHT && action != LC_DO_LEFT) return false;
    *turns = (*turns + (action == LC_DO_LEFT ? count - 1 : 1)) % count;
    *lc_tui_cursor(tui) = (lc_list_cursor){0};
    lc_tui_release(tui, tui->current);
    return true;
}

size_t lc_end_of_view(lc_tui *tui) {
    const lc_list_cursor *cursor = lc_tui_cursor(tui);
    return LC_MIN(cursor->count, cursor->first_shown + (size_t)lc_tui_body_height(tui) - 1);
}

void lc_draw_cost_headings(lc_tui *tui, const char *value, bool has_total, const char *name) {
    lc_terminal *terminal = &tui->display.terminal;
    lc_put_fitted(terminal, LC_DIM, value, VALUE_WIDTH, LC_ALIGN_RIGHT);
    lc_put_fitted(terminal, LC_DIM, "share", SHARE_WIDTH, LC_ALIGN_RIGHT);
    lc_put_spaces(terminal, 1 + lc_bar_width(terminal));
    if (has_total) lc_put_fitted(terminal, LC_DIM, "total", SHARE_WIDTH, LC_ALIGN_RIGHT);
    lc_put_spaces(terminal, 1 + has_total);
    lc_put_line(terminal, LC_DIM, "%s", name);
}

char *lc_heading_with_tie(const char *heading, size_t tied) {
    return tied > 1 ? lc_format("%s (the first %zu are too close to rank)", heading, tied) : lc_format("%s", heading);
}

void lc_draw_cost_row(lc_tui *tui, const lc_cost_row *row, bool is_selected) {
    lc_terminal *terminal = &tui->display.terminal;
    const lc_selection *selection = &tui->model.selection;
    terminal->highlighted = is_selected;
    lc_figure value = lc_cost_figure(selection, row->value);
    /* Counts of instructions run to many digits, and a number without its end has no size. */
    if (lc_text_width(terminal, value.text) > VALUE_WIDTH) value = lc_amount_figure(row->value, "count", true);
    lc_put_fitted(terminal, LC_PLAIN, value.text, VALUE_WIDTH, LC_ALIGN_RIGHT);
    lc_put_fitted(terminal, row->label->mine ? LC_BOLD : LC_PLAIN,
                  lc_part_figure(selection, row->value, row->whole).text, SHARE_WIDTH, LC_ALIGN_RIGHT);
    lc_put(terminal, LC_PLAIN, " ");
    /* A bar in reverse video would read as its opposite. */
    terminal->highlighted = false;
    lc_put_bar(terminal, row->value / row->longest_bar, lc_bar_width(terminal));
    if (row->total)
        lc_put_fitted(terminal, LC_PLAIN, lc_part_figure(selection, *row->total, row->whole).text, SHARE_WIDTH,
                      LC_ALIGN_RIGHT);
    lc_put(terminal, LC_PLAIN, row->total ? "  " : " ");
    terminal->highlighted = is_selected;
    lc_put(terminal, LC_DIM, row->lead);

    lc_figure why = lc_causes_figure(selection, row->causes, lc_is_narrow(terminal));
    int causes_width = *why.text ? 2 + lc_text_width(terminal, why.text) : 0;
    int room = terminal->width - tui->display.column;
    /* The cause matters more than the end of a long name. */
    if (room - causes_width < LC_MIN(lc_text_width(terminal, row->name), LEAST_NAME_WIDTH)) causes_width = 0;
    room =
        lc_put_name(terminal, lc_style_for_label(row->label), row->name, row->label->name_parts, room - causes_width);
    if (row->label->findings.count) room = lc_put_within(terminal, LC_WARNING, " !", room);
    const char *detail = lc_label_detail(row->label);
    lc_put_spaces(terminal, 2);
    room = lc_put_within(terminal, row->label->source ? LC_PLAIN : LC_DIM, detail ? detail : "", room - 2);
    lc_put_spaces(terminal, room + 2);
    if (causes_width) lc_put(terminal, row->label->mine ? LC_CAUSE : LC_DIM, why.text);
    lc_end_line(terminal);
    terminal->highlighted = false;
}
