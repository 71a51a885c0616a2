#include "cli/report.h"

#include <string.h>

#include "cli/commands.h"
#include "cli/message.h"
#include "cli/reading.h"
#include "ui/text/draw.h"

/* The path as a shell would need it typed. The caller frees the text. */
static char *shell_word(const char *path) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@%=";
    const char *folder = path[0] == '-' ? "./" : "";
    if (!path[strspn(path, plain)]) return lc_format("%s%s", folder, path);
    lc_buffer word = {0};
    lc_buffer_format(&word, "'%s", folder);
    for (; *path; path++) *path == '\'' ? lc_buffer_add_text(&word, "'\\''") : lc_buffer_add(&word, path, 1);
    lc_buffer_add_text(&word, "'");
    return lc_buffer_text(&word);
}

static void draw_next_step(lc_terminal *terminal, const lc_selection *selection, const char *saved_to) {
    char *word = shell_word(saved_to), *saved = lc_format("Saved to %s.", saved_to);
    char *next = lc_format("linecost tree %s", word);
    if (strcmp(saved_to, LC_DEFAULT_PROFILE) == 0) next[strlen("linecost tree")] = '\0';
    lc_put(terminal, LC_PLAIN, saved);
    if (selection->cost.samples) {
        bool fits = lc_text_width(terminal, saved) + lc_text_width(terminal, next) + 7 <= terminal->width;
        if (!fits) lc_end_line(terminal);
        lc_put(terminal, LC_PLAIN, fits ? " Next: " : "Next: ");
        lc_put(terminal, LC_BOLD, next);
    }
    lc_end_line(terminal);
    free(next);
    free(saved);
    free(word);
}

static void draw(lc_terminal *terminal, const lc_selection *selection, const lc_query *query, const char *saved_to) {
    lc_report report = lc_view_report(selection, query);
    lc_draw_report(terminal, &report);
    if (saved_to) draw_next_step(terminal, selection, saved_to);
    lc_report_free(&report);
}

static void print_report(const lc_profile *profile, const char *saved_to) {
    lc_selection selection;
    lc_error error;
    if (!lc_select(profile, &(lc_query){0}, &selection, &error)) {
        lc_say_failure(&error);
        return;
    }
    lc_terminal terminal = lc_terminal_for(stderr);
    draw(&terminal, &selection, &(lc_query){0}, saved_to);
    lc_selection_free(&selection);
}

void lc_print_report(const lc_profile *profile, const char *saved_to) {
    lc_profile *timed = saved_to ? lc_reload_for_chart(profile, saved_to) : NULL;
    print_report(timed ? timed : profile, saved_to);
    lc_profile_free(timed);
}

static bool show(lc_reading *reading, lc_error *error __attribute__((unused))) {
    draw(&reading->terminal, &reading->selection, &reading->arguments->query, NULL);
    return true;
}

int lc_command_report(const lc_arguments *arguments) {
    return lc_read_and_chart(arguments, show);
}
