#include "ui/tui/tui.h"

#include <unistd.h>

#include "os/progress.h"
#include "ui/tui/screen.h"

enum { LOOK_AT_FILE_EVERY_MS = 250 };

static void follow_file(lc_tui *tui) {
    lc_tui_release_all(tui);
    int64_t started_at = tui->model.profile->info.started_at;
    lc_error error;
    if (!lc_tui_model_reload(&tui->model, &error))
        lc_tui_say(tui, "The file has changed, but %s", error.message);
    else if (tui->model.profile->info.started_at != started_at)
        lc_tui_say(tui, "This is a new recording.");
}

static void converse(lc_tui *tui) {
    while (!tui->is_done) {
        lc_tui_draw(tui);
        /* Keys that have piled up are all handled before the next drawing. */
        lc_input input = lc_display_wait(&tui->display, LOOK_AT_FILE_EVERY_MS);
        for (; input.kind != LC_INPUT_NONE && !tui->is_done; input = lc_display_wait(&tui->display, 0))
            lc_tui_handle(tui, input);
        if (lc_tui_model_is_stale(&tui->model)) follow_file(tui);
    }
}

bool lc_tui_can_run(lc_error *error) {
    return isatty(STDOUT_FILENO) || lc_fail(error, "tui needs a terminal; for a pipe or a log, use linecost top");
}

bool lc_run_tui(const lc_tui_options *options, lc_error *error) {
    lc_tui tui = {0};
    if (!lc_tui_can_run(error)) return false;
    lc_progress *progress = lc_progress_begin("Reading the profile");
    bool was_read = lc_tui_model_open(&tui.model, options, error);
    lc_progress_end(progress);
    if (!was_read) return false;
    bool opened = lc_display_open(&tui.display, error);
    for (lc_screen_id id = 0; id < LC_SCREEN_COUNT; id++)
        tui.screens[id].state = lc_alloc(1, lc_screen_at(&tui, id)->state_size);
    if (opened) {
        converse(&tui);
        lc_display_close(&tui.display);
    }
    lc_tui_release_all(&tui);
    for (lc_screen_id id = 0; id < LC_SCREEN_COUNT; id++) {
        lc_screen_at(&tui, id)->release(tui.screens[id].state, true);
        free(tui.screens[id].state);
    }
    LC_ARRAY_FREE(tui.message);
    LC_ARRAY_FREE(tui.search);
    lc_tui_model_free(&tui.model);
    return opened;
}
