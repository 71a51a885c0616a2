/* Draws what surrounds a screen's body: the tabs and headline above, the two lines below, and the help. */
#include <string.h>

#include "ui/tui/screen.h"
#include "view/wording/advice.h"
#include "view/wording/exit_status.h"
#include "view/wording/query_flags.h"
#include "view/wording/rank_stats.h"

enum { KEYS_WIDTH = 10, MEANING_WIDTH = 29, TAB_PADDING = 4 };

lc_screen_id lc_tui_tab_at(const lc_tui *tui, int column) {
    lc_screen_id id = 0;
    while (id < lc_screen_count(tui) && (column -= (int)strlen(lc_screen_at(tui, id)->name) + TAB_PADDING) >= 0) id++;
    return id;
}

static void draw_tabs(lc_tui *tui) {
    lc_terminal *terminal = &tui->display.terminal;
    for (lc_screen_id id = 0; id < lc_screen_count(tui); id++) {
        char number[] = {' ', (char)('1' + id), ' ', '\0'};
        terminal->highlighted = id == tui->current;
        lc_put(terminal, LC_DIM, number);
        lc_put(terminal, id == tui->current ? LC_BOLD : LC_PLAIN, lc_screen_at(tui, id)->name);
        lc_put(terminal, LC_PLAIN, " ");
    }
    terminal->highlighted = false;
    const lc_profile *profile = tui->model.profile;
    const char *title = profile->info.command ? lc_profile_text(profile, profile->info.command) : tui->model.path;
    char *pair = tui->model.old_path ? lc_format("%s to %s", tui->model.old_path, tui->model.path) : NULL;
    if (pair) title = pair;
    int room = terminal->width - tui->display.column - 2;
    lc_put_spaces(terminal, 2);
    if (room > 8)
        lc_put_fitted(terminal, LC_DIM, title, room,
                      lc_text_width(terminal, title) > room ? LC_KEEP_END : LC_ALIGN_RIGHT);
    free(pair);
    lc_end_line(terminal);
}

static void draw_headline(lc_tui *tui) {
    lc_terminal *terminal = &tui->display.terminal;
    const lc_tui_model *model = &tui->model;
    bool is_unfinished = model->profile->info.engine && !model->profile->info.complete;
    lc_ending_words ending = lc_describe_ending(&model->profile->info);
    char state[sizeof ending.phrase + 2] = "";
    if (is_unfinished || *ending.sentence)
        (void)snprintf(state, sizeof state, "  %s",
                       !is_unfinished                ? ending.phrase
                       : lc_tui_model_is_live(model) ? "live"
                                                     : "incomplete");
    const char *notes = model->summary.caveats.count ? "  ? notes" : "";
    lc_put_within(terminal, LC_BOLD, model->summary.headline, terminal->width - (int)(strlen(state) + strlen(notes)));
    lc_put(terminal, LC_WARNING, state);
    lc_put(terminal, LC_DIM, notes);
    lc_end_line(terminal);
}

static void draw_paragraphs(lc_terminal *terminal, const char *const *texts, size_t count, lc_style style) {
    for (size_t i = 0; i < count; i++) {
        lc_put_spaces(terminal, 1);
        lc_put_hints(terminal, style, texts[i], 1);
    }
}

/* It scrolls by starting above the screen, where nothing is drawn. */
static void draw_help(lc_tui *tui) {
    lc_terminal *terminal = &tui->display.terminal;
    lc_display_move(&tui->display, LC_BODY_ROW - (int)tui->help_scroll);
    int columns = LC_MAX(terminal->width / (1 + KEYS_WIDTH + MEANING_WIDTH), 1),
        rows = (LC_DO_NOTHING + columns - 1) / columns;
    for (int row = 0; row < rows; row++) {
        for (int action = row; action < LC_DO_NOTHING; action += rows) {
            lc_put_spaces(terminal, 1);
            lc_put_fitted(terminal, LC_PLACE, lc_bindings[action].keys, KEYS_WIDTH, LC_KEEP_START);
            lc_put_fitted(terminal, LC_PLAIN, lc_bindings[action].meaning, MEANING_WIDTH, LC_KEEP_START);
        }
        lc_end_line(terminal);
    }
    lc_end_line(terminal);
    lc_buffer flags = {0};
    lc_write_flags(&tui->model.query, &flags);
    if (flags.count) {
        lc_put_spaces(terminal, 1);
        lc_put_wrapped(terminal, LC_BOLD, lc_buffer_text(&flags) + 1, 1);
    }
    LC_ARRAY_FREE(flags);
    lc_advice advice = lc_advise(&tui->model.selection, false);
    draw_paragraphs(terminal, tui->model.summary.caveats.items, tui->model.summary.caveats.count, LC_WARNING);
    draw_paragraphs(terminal, advice.tips.items, advice.tips.count, LC_PLAIN);
    lc_advice_free(&advice);
    int spare = LC_BODY_ROW + lc_tui_body_height(tui) - tui->display.row;
    if (spare > 0) tui->help_scroll -= LC_MIN(tui->help_scroll, (size_t)spare);
}

static void draw_emptiness(lc_tui *tui) {
    lc_terminal *terminal = &tui->display.terminal;
    const lc_tui_model *model = &tui->model;
    lc_end_line(terminal);
    draw_paragraphs(terminal, (const char *const *)model->selection.warnings.items, model->selection.warnings.count,
                    LC_WARNING);
    if (!model->selection.warnings.count) lc_put_line(terminal, LC_PLAIN, " There are no samples.");
    if (model->history.count) lc_put_line(terminal, LC_PLAIN, " Press u to undo.");
    if (lc_tui_model_is_live(model)) lc_put_line(terminal, LC_PLAIN, " The recording goes on.");
}

static void keep_cursor_in_view(lc_list_cursor *cursor, size_t rows) {
    cursor->first_shown = LC_MIN(cursor->first_shown, cursor->count - LC_MIN(cursor->count, rows));
    cursor->first_shown = LC_MIN(cursor->first_shown, cursor->at);
    if (cursor->at >= cursor->first_shown + rows) cursor->first_shown = cursor->at - rows + 1;
}

static void draw_body(lc_tui *tui) {
    const lc_screen *screen = lc_screen_at(tui, tui->current);
    void *state = lc_tui_state(tui);
    if (screen->is_list) keep_cursor_in_view(lc_tui_cursor(tui), (size_t)lc_tui_body_height(tui) - 1);
    if (tui->model.selection.cost.samples || tui->model.diff.runs[LC_OLD].costs.cost.samples || tui->current >= LC_TIME)
        screen->draw(tui, state);
    else
        draw_emptiness(tui);
}

static const char *from_where_it_ran(const lc_profile *profile, const char *path) {
    const char *folder = lc_profile_text(profile, profile->info.directory);
    size_t length = strlen(folder);
    return length && strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : path;
}

static void draw_spread(lc_tui *tui, const lc_subject *subject) {
    const lc_selection *selection = &tui->model.selection;
    const lc_rank_stats *rank_stats = subject->rank_stats
                                          ? subject->rank_stats
                                          : lc_rank_stats_of_line(selection, &tui->model.lines, &subject->label);
    char *phrase = lc_rank_stats_phrase(selection, rank_stats);
    if (*phrase) {
        lc_put(&tui->display.terminal, LC_DIM, "self: ");
        lc_put(&tui->display.terminal, LC_BOLD, phrase);
        lc_put_spaces(&tui->display.terminal, 2);
    }
    free(phrase);
}

static void draw_subject(lc_tui *tui) {
    lc_terminal *terminal = &tui->display.terminal;
    lc_subject subject = lc_tui_subject(tui);
    lc_label label = subject.label;
    if (subject.old_source) {
        lc_put(terminal, LC_DIM, "was: ");
        lc_put_within(terminal, LC_PLAIN, subject.old_source, terminal->width - tui->display.column);
        return;
    }
    if (!tui->model.join) draw_spread(tui, &subject);
    if (label.findings.count) {
        lc_put_within(terminal, LC_WARNING, label.findings.items[0].message, terminal->width - tui->display.column);
        return;
    }
    if (label.function) lc_put(terminal, LC_PLAIN, label.function);
    if (label.signature) lc_put(terminal, LC_DIM, label.signature);
    if (label.file) label.file = from_where_it_ran(tui->model.profile, label.file);
    char *place = label.line ? lc_format("%s:%u", label.file ? label.file : "", label.line) : NULL;
    const char *where = label.file ? (place ? place : label.file) : label.module;
    int room = terminal->width - tui->display.column - 2;
    lc_put_spaces(terminal, label.function ? 2 : 0);
    if (where && room > 8) lc_put_fitted(terminal, LC_DIM, where, room, LC_KEEP_END);
    free(place);
}

/* The flags come first, and then as many whole hints as fit. Two spaces part the hints. */
static void draw_bar(lc_tui *tui) {
    static const char help[] = "  ? keys  q quit";
    lc_terminal *terminal = &tui->display.terminal;
    lc_buffer line = {0};
    if (tui->is_typing)
        lc_buffer_format(&line, "/%s_", lc_buffer_text(&tui->search));
    else if (!tui->shows_help)
        lc_write_flags(&tui->model.query, &line);
    int room = LC_MAX(terminal->width - (int)sizeof help, LC_LEAST_ROOM),
        width = LC_MIN(lc_text_width(terminal, lc_buffer_text(&line)), room);
    terminal->highlighted = true;
    lc_put_fitted(terminal, LC_BOLD, lc_buffer_text(&line), width, LC_KEEP_END);
    room -= width;
    line.count = 0;
    const lc_screen *screen = lc_screen_at(tui, tui->current);
    const char *hints = tui->shows_help ? " Up and Down scroll  Any other key closes this"
                        : tui->model.join && screen->hints_when_comparing ? screen->hints_when_comparing
                                                                          : screen->hints;
    if (!tui->is_typing) lc_buffer_format(&line, "%s%s  ", width ? "  |" : "", hints);
    line.count = LC_MIN(line.count, (size_t)room + 2);
    while (line.count >= 2 && memcmp(line.items + line.count - 2, "  ", 2) != 0) line.count--;
    line.count -= LC_MIN(line.count, (size_t)2);
    lc_put_fitted(terminal, LC_PLAIN, lc_buffer_text(&line), room, LC_KEEP_START);
    lc_put(terminal, LC_PLAIN, help);
    lc_end_line(terminal);
    terminal->highlighted = false;
    LC_ARRAY_FREE(line);
}

static void draw_footer(lc_tui *tui) {
    lc_terminal *terminal = &tui->display.terminal;
    lc_display_move(&tui->display, tui->display.height - LC_FOOTER_ROWS);
    const lc_selection *selection = &tui->model.selection;
    if (tui->message.count) {
        lc_put_within(terminal, LC_WARNING, lc_buffer_text(&tui->message), terminal->width);
    } else if (selection->warnings.count && selection->cost.samples) {
        char *warning = lc_reword_hints(selection->warnings.items[0], terminal->hints);
        lc_put_within(terminal, LC_WARNING, warning, terminal->width);
        free(warning);
    } else if (!tui->shows_help) {
        draw_subject(tui);
    }
    lc_end_line(terminal);
    draw_bar(tui);
}

void lc_tui_draw(lc_tui *tui) {
    lc_display *display = &tui->display;
    lc_display_begin(display);
    for (lc_screen_id id = 0; id < lc_screen_count(tui) && tui->width != display->terminal.width; id++)
        if (lc_screen_at(tui, id)->fits_width) lc_tui_release(tui, id);
    tui->width = display->terminal.width;
    draw_tabs(tui);
    draw_headline(tui);
    lc_display_clip(display, LC_BODY_ROW, display->height - LC_FOOTER_ROWS);
    (tui->shows_help ? draw_help : draw_body)(tui);
    lc_display_clip(display, 0, display->height);
    draw_footer(tui);
    lc_display_show();
}
