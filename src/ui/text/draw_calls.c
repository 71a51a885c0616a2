#include "ui/text/draw_calls.h"

#include <math.h>
#include <string.h>

#include "ui/text/table.h"

enum { LOWEST_PLOT = 4, HIGHEST_PLOT = 13, LINES_BESIDE_PLOT = 14, ROWS_BETWEEN_LABELS = 3 };
enum { WIDEST_PLOT = 73, LABEL_WIDTH = 9, CROWD = 4 };

static void add_time(lc_table *table, double time) {
    lc_table_add(table, LC_PLAIN, isnan(time) ? NULL : lc_value_figure(time, "ns").text);
}

static const char *place_of(lc_arena *arena, const lc_profile *profile, lc_frame_id id) {
    lc_frame frame = profile->frames.items[id];
    const char *noun = lc_span_noun(lc_frame_function(profile, id)->flags);
    if (!frame.line) return noun;
    return lc_arena_format(arena, "%s at %s:%u", noun, lc_base_name(lc_profile_text(profile, frame.file)), frame.line);
}

static void draw_figures(lc_terminal *terminal, const lc_profile *profile, const lc_invocations *found,
                         const char *pattern) {
    lc_arena arena = {0};
    const lc_call_figures *figures = &found->figures;
    lc_frame_id top = found->kinds.items[0].frame;
    bool alone = found->kinds.items[0].figures.count == figures->count;
    lc_put(terminal, LC_BOLD, alone ? lc_profile_text(profile, lc_frame_function(profile, top)->name) : pattern);
    lc_put_spaces(terminal, 2);
    lc_put_line(terminal, LC_DIM, "%s", alone ? place_of(&arena, profile, top) : "");
    lc_put_wrapped(
        terminal, LC_PLAIN,
        lc_arena_format(&arena, "%s %s %s: median %s, 99th percentile %s, max %s",
                        lc_count_figure((double)figures->count).text, figures->count == 1 ? "call took" : "calls took",
                        lc_value_figure(figures->total, "ns").text, lc_value_figure(figures->median, "ns").text,
                        lc_value_figure(figures->p99, "ns").text, lc_value_figure(figures->longest, "ns").text),
        0);
    lc_arena_free(&arena);
}

static void draw_kinds(lc_terminal *terminal, const lc_profile *profile, const lc_invocations *found, size_t most) {
    static const char *const figures[] = {"count", "total", "median", "99th"};
    lc_table table = {0};
    for (size_t i = 0; i < LC_COUNT_OF(figures); i++)
        LC_PUSH(table.columns, (lc_column){.heading = figures[i], .fit = LC_ALIGN_RIGHT});
    LC_PUSH(table.columns, (lc_column){.heading = "growth"});
    LC_PUSH(table.columns, (lc_column){.heading = "name", .weight = 2});
    LC_PUSH(table.columns, (lc_column){.heading = "", .weight = 1, .fit = LC_KEEP_END});
    size_t count = most ? LC_MIN(most, found->kinds.count) : found->kinds.count;
    for (const lc_call_kind *kind = found->kinds.items; kind < found->kinds.items + count; kind++) {
        const lc_function *function = lc_frame_function(profile, kind->frame);
        lc_figure growth = lc_power_figure(kind->figures.growth);
        lc_table_add(&table, LC_PLAIN, lc_count_figure((double)kind->figures.count).text);
        add_time(&table, kind->figures.total);
        add_time(&table, kind->figures.median);
        add_time(&table, kind->figures.p99);
        lc_table_add(&table, LC_CAUSE, *growth.text ? growth.text : NULL);
        const char *name = lc_profile_text(profile, function->name);
        lc_table_add_name(&table, LC_PLACE, name, lc_split_name(NULL, name));
        lc_table_add(&table, LC_DIM, kind->launched ? "launched by it" : place_of(&table.arena, profile, kind->frame));
    }
    lc_end_line(terminal);
    lc_table_print(terminal, &table);
    if (count < found->kinds.count)
        lc_put_hints(terminal, LC_DIM, "Some rows are left out. --limit 0 shows them all.", 0);
}

static const char *on_one_line(lc_arena *arena, const char *text) {
    char *line = lc_arena_format(arena, "%s", text);
    for (char *at = line; (at = strchr(at, '\n'));) *at = ' ';
    return line;
}

static void draw_first(lc_terminal *terminal, const lc_profile *profile, const lc_invocations *found) {
    static const char *const figures[] = {"#", "began", "size", "time", "GPU"};
    lc_table table = {0};
    for (size_t i = 0; i < LC_COUNT_OF(figures); i++)
        LC_PUSH(table.columns, (lc_column){.heading = figures[i], .fit = LC_ALIGN_RIGHT});
    LC_PUSH(table.columns, (lc_column){.heading = "name", .weight = 2});
    LC_PUSH(table.columns, (lc_column){.heading = "colour"});
    LC_PUSH(table.columns, (lc_column){.heading = "text", .weight = 2});
    LC_PUSH(table.columns, (lc_column){.heading = ""});
    for (size_t i = 0; i < found->first.count; i++) {
        const lc_span *span = found->first.items[i].span;
        const lc_function *kind = lc_context_kind(profile, span->context);
        const char *colour = lc_arena_format(&table.arena, "#%06x", span->flags % LC_SPAN_HAS_COLOR);
        lc_table_add(&table, LC_DIM, lc_count_figure((double)i + 1).text);
        add_time(&table, (double)span->start);
        lc_table_add(&table, LC_PLAIN, span->flags & LC_SPAN_HAS_SIZE ? lc_count_figure(span->size).text : NULL);
        add_time(&table, found->first.items[i].cpu);
        add_time(&table, found->first.items[i].gpu);
        lc_table_add(&table, LC_PLACE, found->mixed ? lc_profile_text(profile, kind->name) : NULL);
        lc_table_add(&table, LC_DIM, span->flags & LC_SPAN_HAS_COLOR ? colour : NULL);
        lc_table_add(&table, LC_PLAIN,
                     span->text ? on_one_line(&table.arena, lc_profile_text(profile, span->text)) : NULL);
        lc_table_add(&table, LC_WARNING, span->flags & LC_SPAN_LEFT_OPEN ? "never ended" : NULL);
    }
    lc_end_line(terminal);
    lc_table_print(terminal, &table);
}

static void draw_plot_row(lc_terminal *terminal, const lc_scatter *scatter, int row, int width, int height) {
    bool labelled = (height - 1 - row) % ROWS_BETWEEN_LABELS == 0, unicode = terminal->unicode;
    lc_figure label = lc_value_figure(lc_axis_value(scatter->y, row / (height - 1.0)), "ns");
    lc_put_fitted(terminal, LC_DIM, labelled ? label.text : "", LABEL_WIDTH - 1, LC_ALIGN_RIGHT);
    lc_put(terminal, LC_DIM, unicode ? labelled ? " ┤" : " │" : " |");
    for (int column = 0; column < width; column++) {
        uint32_t count = scatter->counts[row * width + column];
        if (count >= CROWD)
            lc_put(terminal, LC_PLACE, unicode ? "●" : "@");
        else if (count)
            lc_put(terminal, LC_PLACE, unicode ? "•" : "o");
        else if (scatter->fitted[column] == row)
            lc_put(terminal, LC_DIM, unicode ? "·" : ".");
        else
            lc_put_spaces(terminal, 1);
    }
    lc_end_line(terminal);
}

static void draw_plot(lc_terminal *terminal, const lc_invocations *found, int height) {
    int width = LC_MIN(terminal->width - LABEL_WIDTH - 2, WIDEST_PLOT);
    lc_scatter scatter = lc_scatter_for(found, width, height);
    if (!scatter.counts) return;
    lc_end_line(terminal);
    lc_put_line(terminal, LC_DIM, "time%s against %s%s", scatter.y.logarithmic ? " (log)" : "",
                scatter.by_size ? "size" : "when each began", scatter.x.logarithmic ? " (log)" : "");
    for (int row = height; row-- > 0;) draw_plot_row(terminal, &scatter, row, width, height);
    lc_put_spaces(terminal, LABEL_WIDTH);
    lc_put(terminal, LC_DIM, terminal->unicode ? "└" : "+");
    for (int column = 0; column < width; column++) lc_put(terminal, LC_DIM, terminal->unicode ? "─" : "-");
    lc_end_line(terminal);
    lc_put_spaces(terminal, LABEL_WIDTH + 1);
    lc_put_fitted(terminal, LC_DIM, lc_scatter_x_figure(&scatter, 0).text, width / 2, LC_KEEP_START);
    lc_put_fitted(terminal, LC_DIM, lc_scatter_x_figure(&scatter, 1).text, width - width / 2, LC_ALIGN_RIGHT);
    lc_end_line(terminal);
    lc_figure growth = lc_growth_sentence(found->figures.growth);
    if (*growth.text) lc_put_line(terminal, LC_BOLD, "%s", growth.text);
    lc_scatter_free(&scatter);
}

void lc_draw_calls(lc_terminal *terminal, const lc_profile *profile, const lc_invocations *found, const char *pattern,
                   size_t most_kinds, int most_lines) {
    draw_figures(terminal, profile, found, pattern);
    if (found->kinds.count > 1) draw_kinds(terminal, profile, found, most_kinds);
    draw_first(terminal, profile, found);
    int height = most_lines ? most_lines - LINES_BESIDE_PLOT : HIGHEST_PLOT;
    draw_plot(terminal, found, LC_MIN(LC_MAX(height, LOWEST_PLOT), HIGHEST_PLOT));
}
