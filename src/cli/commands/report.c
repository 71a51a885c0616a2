/* `linecost report`: the report that also follows a recording. */
#include "cli/commands/report.h"

#include <string.h>
#include <sys/stat.h>

#include "cli/commands.h"
#include "cli/message.h"
#include "cli/reading.h"
#include "ui/text/draw.h"
#include "view/wording/query_flags.h"

static void draw_next_step(lc_terminal *terminal, const lc_selection *selection, const char *saved_to) {
    char *saved = lc_format("Saved to %s.", saved_to);
    lc_buffer command = {0};
    lc_buffer_add_text(&command, "linecost tree");
    if (strcmp(saved_to, LC_DEFAULT_PROFILE) != 0) {
        lc_buffer_add_text(&command, saved_to[0] == '-' ? " ./" : " ");
        lc_write_shell_word(&command, saved_to);
    }
    char *next = lc_buffer_text(&command);
    lc_put(terminal, LC_PLAIN, saved);
    struct stat status;
    if (selection->cost.samples && stat(saved_to, &status) == 0 && S_ISREG(status.st_mode)) {
        bool fits = lc_text_width(terminal, saved) + lc_text_width(terminal, next) + 7 <= terminal->width;
        if (!fits) lc_end_line(terminal);
        lc_put(terminal, LC_PLAIN, fits ? " Next: " : "Next: ");
        lc_put(terminal, LC_BOLD, next);
    }
    lc_end_line(terminal);
    free(next);
    free(saved);
}

/* The next step and the prompt come after it. */
static bool fits_screen(const lc_terminal *terminal, const lc_report *report) {
    lc_line_counter counter = lc_line_counter_for(terminal);
    lc_draw_report(&counter.terminal, report);
    return counter.lines + 2 <= terminal->height;
}

static void draw(lc_terminal *terminal, const lc_selection *selection, const lc_query *query, const char *saved_to) {
    lc_report report = lc_view_report(selection, query, (size_t)terminal->height);
    while (!fits_screen(terminal, &report) && lc_report_shorten(&report)) continue;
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
    lc_profile *timed = saved_to ? lc_reload_for_report(profile, saved_to) : NULL;
    print_report(timed ? timed : profile, saved_to);
    lc_profile_free(timed);
}

static bool show(lc_reading *reading, lc_error *error __attribute__((unused))) {
    draw(&reading->terminal, &reading->selection, &reading->arguments->query, NULL);
    return true;
}

int lc_command_report(const lc_arguments *arguments) {
    return lc_read_and_report(arguments, show);
}
