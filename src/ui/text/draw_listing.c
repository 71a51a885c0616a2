#include "ui/text/draw.h"
#include "ui/text/table.h"
#include "view/wording/precision.h"
#include "view/wording/rank_stats.h"

enum { VALUE_WIDTH = 8, SHARE_WIDTH = 6, SIDE_METRIC_WIDTH = 10 };

static int gutter_width(const lc_terminal *terminal, const lc_listing_view *view, int number_width) {
    return (int)view->side_metrics.count * SIDE_METRIC_WIDTH + 2 * SHARE_WIDTH + VALUE_WIDTH + 2 +
           lc_bar_width(terminal) + number_width;
}

/* The cause follows the text where there is room, and otherwise lies under it, as findings do. So does a loop's width.
 */
static void draw_remarks(lc_terminal *terminal, const lc_listing_view *view, const lc_listing_line *line, int indent) {
    lc_figure causes_text = lc_causes_figure(view->selection, &line->causes, false);
    int room = terminal->width - indent - (line->text ? lc_text_width(terminal, line->text) : 0);
    lc_figure loop = lc_loop_figure(&line->loop);
    int gap = *loop.text && *causes_text.text ? 2 : 0;
    if (*causes_text.text || *loop.text) {
        bool fits = 2 + lc_text_width(terminal, loop.text) + gap + lc_text_width(terminal, causes_text.text) <= room;
        if (!fits) lc_end_line(terminal);
        lc_put_spaces(terminal, fits ? 2 : indent);
        if (!fits) lc_put(terminal, LC_CAUSE, terminal->unicode ? "↳ " : "^ ");
        if (*loop.text) lc_put(terminal, LC_DIM, loop.text);
        lc_put_spaces(terminal, gap);
        if (*causes_text.text) lc_put(terminal, LC_CAUSE, causes_text.text);
    }
    lc_end_line(terminal);
    char *rank_stats = lc_rank_stats_phrase(view->selection, line->sampled ? &line->rank_stats : NULL);
    if (*rank_stats) lc_put_remark(terminal, rank_stats, indent);
    free(rank_stats);
    for (size_t i = 0; i < line->findings.count; i++) lc_put_remark(terminal, line->findings.items[i].message, indent);
}

static void draw_side_metrics(lc_terminal *terminal, const lc_side_metrics *side_metrics, const double *values) {
    for (size_t i = 0; i < side_metrics->count; i++) {
        lc_figure value = lc_amount_figure(values[i], side_metrics->items[i].unit, side_metrics->items[i].estimated);
        lc_put_spaces(terminal, 1);
        lc_put_fitted(terminal, LC_PLAIN, values[i] != 0 ? value.text : "",
                      LC_MAX(SIDE_METRIC_WIDTH - 1, lc_text_width(terminal, value.text)), LC_ALIGN_RIGHT);
    }
}

static void draw_headings(lc_terminal *terminal, const lc_side_metrics *side_metrics, const char *quantity) {
    lc_put_fitted(terminal, LC_DIM, "total", SHARE_WIDTH, LC_ALIGN_RIGHT);
    lc_put_fitted(terminal, LC_DIM, quantity, 1 + VALUE_WIDTH, LC_ALIGN_RIGHT);
    lc_put_fitted(terminal, LC_DIM, "share", SHARE_WIDTH, LC_ALIGN_RIGHT);
    lc_put_spaces(terminal, 1 + lc_bar_width(terminal));
    for (size_t i = 0; i < side_metrics->count; i++)
        lc_put_fitted(terminal, LC_DIM, side_metrics->items[i].heading, SIDE_METRIC_WIDTH, LC_ALIGN_RIGHT);
    lc_end_line(terminal);
}

/* Source is never cut, so it may be wider than the terminal. */
static void draw_line(lc_terminal *terminal, const lc_listing_view *view, const lc_listing_line *line,
                      int number_width) {
    const lc_selection *selection = view->selection;
    bool has_own = line->self != 0, has_more = lc_shown_total(line) != line->self;
    lc_figure value = lc_cost_figure(selection, line->self);
    lc_figure share = lc_cost_share_figure(selection, line->self);
    lc_figure total = lc_cost_share_figure(selection, lc_shown_total(line));
    lc_put_fitted(terminal, LC_DIM, has_more ? total.text : "", SHARE_WIDTH, LC_ALIGN_RIGHT);
    lc_put_spaces(terminal, 1);
    lc_put_fitted(terminal, LC_PLAIN, has_own ? value.text : "",
                  LC_MAX(VALUE_WIDTH, lc_text_width(terminal, value.text)), LC_ALIGN_RIGHT);
    lc_put_fitted(terminal, LC_BOLD, has_own ? share.text : "", SHARE_WIDTH, LC_ALIGN_RIGHT);
    lc_put_spaces(terminal, 1);
    lc_put_bar(terminal, line->self / view->costliest_line, lc_bar_width(terminal));
    draw_side_metrics(terminal, &view->side_metrics, line->side_metrics);
    char number[16];
    (void)snprintf(number, sizeof number, "%u", line->number);
    lc_put_fitted(terminal, line->sampled ? LC_PLACE : LC_DIM, number, number_width + 1, LC_ALIGN_RIGHT);
    lc_put_spaces(terminal, 2);
    if (line->text) lc_put(terminal, has_own ? LC_BOLD : LC_PLAIN, line->text);
    draw_remarks(terminal, view, line, gutter_width(terminal, view, number_width) + 3);
}

static void draw_file(lc_terminal *terminal, const lc_listing_view *view, const lc_listing *file,
                      const char *quantity) {
    lc_put(terminal, LC_PLACE, file->path);
    lc_put_line(terminal, LC_DIM, "  %s, %s", lc_cost_figure(view->selection, file->self).text,
                lc_cost_share_figure(view->selection, file->self).text);
    const char *warning = lc_text_origin_warning(file->origin);
    if (warning) lc_put_wrapped(terminal, LC_WARNING, warning, 0);
    draw_headings(terminal, &view->side_metrics, quantity);
    int number_width = snprintf(NULL, 0, "%u", LC_LAST(file->lines).number);
    for (size_t i = 0; i < file->lines.count; i++) {
        const lc_listing_line *line = &file->lines.items[i];
        if (i && line->text && line->number != line[-1].number + 1) {
            lc_put_spaces(terminal, gutter_width(terminal, view, number_width));
            lc_put_line(terminal, LC_DIM, "%s", terminal->unicode ? "⋮" : ":");
        }
        draw_line(terminal, view, line, number_width);
    }
}

void lc_draw_listing(lc_terminal *terminal, const lc_listing_view *view, const lc_summary *summary) {
    for (size_t i = 0; i < view->files.count; i++) {
        if (i) lc_end_line(terminal);
        draw_file(terminal, view, &view->files.items[i], summary->quantity);
    }
    if (!view->left_out) return;
    lc_end_line(terminal);
    lc_put_hints(terminal, LC_DIM, "Cheaper lines are left out. --file NAME shows a whole file.", 0);
}
