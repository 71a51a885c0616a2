#include <stdarg.h>

#include "ui/tui/screen.h"

const lc_screen *lc_screen_at(lc_screen_id id) {
    static const lc_screen *const screens[LC_SCREEN_COUNT] = {&lc_lines_screen,   &lc_flame_screen, &lc_source_screen,
                                                              &lc_callers_screen, &lc_table_screen, &lc_time_screen};
    return screens[id];
}

lc_cursor *lc_tui_cursor(lc_tui *tui) {
    return &tui->screens[tui->current].cursor;
}

int lc_tui_body_height(const lc_tui *tui) {
    return LC_MAX(tui->display.height - LC_BODY_ROW - LC_FOOTER_ROWS, 2);
}

void *lc_tui_state(lc_tui *tui) {
    void *state = tui->screens[tui->current].state;
    if (!tui->screens[tui->current].is_prepared) lc_screen_at(tui->current)->prepare(tui, state);
    tui->screens[tui->current].is_prepared = true;
    lc_cursor *cursor = lc_tui_cursor(tui);
    cursor->at = LC_MIN(cursor->at, LC_MAX(cursor->count, (size_t)1) - 1);
    return state;
}

lc_subject lc_tui_subject(lc_tui *tui) {
    void *state = lc_tui_state(tui);
    const lc_cursor *cursor = lc_tui_cursor(tui);
    return cursor->count ? lc_screen_at(tui->current)->subject_at(tui, state, cursor->at) : (lc_subject){0};
}

void lc_tui_show(lc_tui *tui, lc_screen_id id) {
    lc_subject subject = lc_screen_at(id)->aim ? lc_tui_subject(tui) : (lc_subject){0};
    tui->current = id;
    if (!subject.label.name || subject.label.is_rest) return;
    lc_screen_at(id)->aim(tui, tui->screens[id].state, &subject);
    lc_tui_release(tui, id);
}

void lc_tui_release(lc_tui *tui, lc_screen_id id) {
    if (tui->screens[id].is_prepared) lc_screen_at(id)->release(tui->screens[id].state, false);
    tui->screens[id].is_prepared = false;
}

void lc_tui_release_all(lc_tui *tui) {
    for (lc_screen_id id = 0; id < LC_SCREEN_COUNT; id++) lc_tui_release(tui, id);
}

void lc_tui_apply(lc_tui *tui) {
    lc_tui_release_all(tui);
    lc_error error;
    if (!lc_inquiry_apply(&tui->inquiry, &error)) lc_tui_say(tui, "%s", error.message);
}

void lc_tui_say(lc_tui *tui, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    tui->message.count = 0;
    lc_buffer_add_text(&tui->message, text);
}
