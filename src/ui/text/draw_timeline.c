#include "ui/text/draw_timeline.h"

#include <math.h>

enum { TICK_WIDTH = 11, FINE_TICK_WIDTH = 17, EIGHTHS = 8, GREY = 40 };

static double column_of(lc_window window, int64_t time, int width) {
    double column = (double)(time - window.from) / (double)(window.to - window.from) * width;
    return fmin(fmax(column, 0), width);
}

void lc_draw_ruler(lc_terminal *terminal, lc_window window) {
    bool is_fine = window.to - window.from < window.to / 1000;
    lc_ticks ticks = lc_ticks_for(window, terminal->width / (is_fine ? FINE_TICK_WIDTH : TICK_WIDTH));
    int column = 0;
    for (int64_t time = ticks.first; time < window.to; time += ticks.step) {
        int at = (int)column_of(window, time, terminal->width);
        lc_figure label = lc_moment_figure(time, ticks.step);
        int width = 1 + lc_text_width(terminal, label.text);
        if (at < column || at + width > terminal->width) continue;
        lc_put_spaces(terminal, at - column);
        lc_put(terminal, LC_DIM, terminal->unicode ? "▏" : "|");
        lc_put(terminal, LC_DIM, label.text);
        column = at + width;
    }
    lc_end_line(terminal);
}

void lc_draw_track_title(lc_terminal *terminal, const lc_timeline_track *track) {
    int room = lc_put_within(terminal, LC_BOLD, track->title, terminal->width);
    lc_put_spaces(terminal, 2);
    lc_put_within(terminal, LC_DIM, track->remark, room - 2);
    lc_end_line(terminal);
}

typedef struct {
    lc_style block, ink;
} paint;

/* The nearest in hue of the terminal's colours. Its index has a bit for each of red, green and blue. */
static paint paint_for(uint32_t color) {
    static const paint paints[] = {
        {LC_LIBRARY_BLOCK, LC_PLAIN},           {LC_GREW_BLOCK, LC_HOT},     {LC_BLOCK + LC_CAUSE_NONE, LC_COOL},
        {LC_BLOCK + LC_CAUSE_ALLOC, LC_WARM},   {LC_SHRANK_BLOCK, LC_COLD},  {LC_BLOCK + LC_CAUSE_LOCK, LC_CAUSE},
        {LC_BLOCK + LC_CAUSE_NATIVE, LC_PLACE}, {LC_LIBRARY_BLOCK, LC_PLAIN}};
    uint32_t red = color >> 16, green = color >> 8 & 0xff, blue = color & 0xff;
    uint32_t most = LC_MAX(LC_MAX(red, green), blue), least = LC_MIN(LC_MIN(red, green), blue),
             half = (most + least) / 2;
    return paints[most - least < GREY ? 0 : (red > half) + 2 * (green > half) + 4 * (blue > half)];
}

static bool is_box(const lc_row_picture *picture, const lc_piece *piece, int width) {
    return piece->count == 1 &&
           (piece->end - piece->start) >= (picture->window.to - picture->window.from) / LC_MAX(width, 1) &&
           !lc_holds_moments(picture->row->role);
}

static void claim(const lc_row_picture *picture, const lc_piece *piece, const lc_piece **owners, int width) {
    double from = column_of(picture->window, piece->start, width), to = column_of(picture->window, piece->end, width);
    bool boxed = is_box(picture, piece, width);
    int first = LC_MIN((int)(boxed ? round(from) : (from + to) / 2), width - 1);
    for (int column = first; column < LC_MAX(boxed ? (int)round(to) : 0, first + 1); column++) owners[column] = piece;
}

/* By column: the piece that is drawn there. The caller frees the array. */
static const lc_piece **share_columns(const lc_row_picture *picture, int width) {
    const lc_piece **owners = lc_alloc((size_t)width, sizeof(const lc_piece *));
    for (int boxes = 0; boxes < 2; boxes++) {
        for (size_t i = 0; i < picture->pieces->count; i++) {
            const lc_piece *piece = &picture->pieces->items[i];
            if (is_box(picture, piece, width) == boxes) claim(picture, piece, owners, width);
        }
    }
    if (picture->selected) claim(picture, picture->selected, owners, width);
    return owners;
}

/* By column: the share of it that spans too short for a box fill. The caller frees the array. */
static double *measure_columns(const lc_row_picture *picture, int width) {
    double *busy = lc_alloc((size_t)width, sizeof *busy);
    for (size_t i = 0; i < picture->pieces->count; i++) {
        const lc_piece *piece = &picture->pieces->items[i];
        int column = (int)column_of(picture->window, piece->start / 2 + piece->end / 2, width);
        if (!is_box(picture, piece, width))
            busy[LC_MIN(column, width - 1)] +=
                piece->digest.sum * width / (double)(picture->window.to - picture->window.from);
    }
    return busy;
}

static void draw_box(lc_terminal *terminal, const lc_profile *profile, const lc_span *span, int width) {
    const lc_function *kind = lc_context_kind(profile, span->context);
    lc_style style = paint_for(lc_span_color(profile, span)).block;
    lc_put(terminal, style, terminal->unicode ? "▏" : "|");
    const char *name = lc_profile_text(profile, kind->name);
    int room = lc_put_within(terminal, style, name, width - 1);
    /* A mark for the cut would take most of a narrow box. */
    for (; width <= LC_LEAST_ROOM && room && *name >= ' ' && *name <= '~'; room--)
        lc_put(terminal, style, (char[]){*name++, 0});
    char *time = lc_format(" %s", lc_value_figure((double)span->duration, "ns").text);
    if (lc_text_width(terminal, time) <= room) room = lc_put_within(terminal, style, time, room);
    free(time);
    while (room-- > 0) lc_put(terminal, style, terminal->colour ? " " : "_");
}

static const char *glyph_for(const lc_terminal *terminal, const lc_timeline_row *row, double busy) {
    static const char *const shades[2][3] = {{".", ":", "#"}, {"░", "▒", "▓"}};
    if (row->role == LC_TRACK_MARKS) return terminal->unicode ? "◆" : "*";
    return shades[terminal->unicode][(busy > 0.25) + (busy > 0.7)];
}

static void draw_spans(lc_terminal *terminal, const lc_row_picture *picture) {
    const lc_profile *profile = picture->timeline->profile;
    int width = terminal->width;
    const lc_piece **owners = share_columns(picture, width);
    double *busy = measure_columns(picture, width);
    for (int column = 0, end = 1; column < width; column = end++) {
        const lc_piece *piece = owners[column];
        while (end < width && owners[end] == piece) end++;
        const lc_span *span = piece ? lc_piece_span(picture->row, piece) : NULL;
        terminal->highlighted = piece && piece == picture->selected;
        if (!piece)
            for (int blank = column; blank < end; blank++) lc_put(terminal, LC_PLAIN, " ");
        else if (is_box(picture, piece, width))
            draw_box(terminal, profile, span, end - column);
        else
            lc_put(terminal, paint_for(lc_span_color(profile, span)).ink,
                   glyph_for(terminal, picture->row, busy[column]));
    }
    free(busy);
    free((void *)owners);
}

/* A value holds until the next. A column shows the highest that it has. */
static void draw_plot(lc_terminal *terminal, const lc_row_picture *picture, size_t line) {
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const lc_timeline_row *row = picture->row;
    size_t next = 0;
    double held = NAN;
    for (int column = 0; column < terminal->width; column++) {
        double value = NAN;
        terminal->highlighted = false;
        for (; next < picture->pieces->count; next++) {
            const lc_piece *piece = &picture->pieces->items[next];
            if (LC_MIN((int)column_of(picture->window, piece->start, terminal->width), terminal->width - 1) > column)
                break;
            value = fmax(value, lc_piece_span(row, piece)->size);
            held = lc_row_span(row, piece->first + piece->count - 1)->size;
            terminal->highlighted = terminal->highlighted || piece == picture->selected;
        }
        double height = lc_plot_height(&picture->timeline->tracks.items[row->track], isnan(value) ? held : value);
        int eighths = isnan(held) ? 0 : 1 + (int)lround(height * (LC_PLOT_LINES * EIGHTHS - 1));
        eighths = LC_MIN(LC_MAX(eighths - (LC_PLOT_LINES - 1 - (int)line) * EIGHTHS, 0), EIGHTHS);
        lc_put(terminal, LC_COOL, terminal->unicode || !eighths ? blocks[eighths] : eighths > EIGHTHS / 2 ? "#" : "_");
    }
}

void lc_draw_timeline_row(lc_terminal *terminal, const lc_row_picture *picture, size_t line) {
    if (picture->row->role == LC_TRACK_PLOT)
        draw_plot(terminal, picture, line);
    else
        draw_spans(terminal, picture);
    terminal->highlighted = false;
    lc_end_line(terminal);
}
