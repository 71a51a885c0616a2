/* Lists the recordings in the user's history. */
#include <sys/stat.h>
#include <time.h>

#include "answer/json.h"
#include "cli/message.h"
#include "cli/reading.h"
#include "record/output/history.h"
#include "view/wording/units.h"

static double size_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? (double)status.st_size : 0;
}

static void put_entry(lc_json_writer *json, const char *path, const lc_profile *profile) {
    lc_json_open(json, NULL, '{');
    lc_json_text(json, "path", path);
    lc_json_string(json, "command", profile, profile->info.command);
    lc_json_string(json, "directory", profile, profile->info.directory);
    lc_json_known(json, "started_at_ns", (double)profile->info.started_at);
    lc_json_known(json, "duration_ns", (double)profile->info.duration);
    lc_json_number(json, "bytes", size_of(path));
    lc_json_close(json, '}');
}

/* The path has a line of its own, and is never cut, so that it can be copied. */
static void draw_entry(lc_terminal *terminal, const char *path, const lc_profile *profile) {
    char date[32] = "";
    struct tm local;
    if (localtime_r(&(time_t){profile->info.started_at / 1000000000}, &local))
        (void)strftime(date, sizeof date, "%F %T", &local);
    lc_put_line(terminal, LC_BOLD, "%s  %s", date, lc_profile_text(profile, profile->info.command));
    lc_put_line(terminal, LC_DIM, "  %s, %s, in %s", lc_value_figure((double)profile->info.duration, "ns").text,
                lc_value_figure(size_of(path), "bytes").text, lc_profile_text(profile, profile->info.directory));
    lc_put(terminal, LC_PLAIN, "  ");
    lc_put(terminal, LC_PLAIN, path);
    lc_end_line(terminal);
}

int lc_command_history(const lc_arguments *arguments) {
    lc_history history = lc_history_list();
    lc_terminal terminal = lc_terminal_for(stdout);
    lc_error error;
    lc_json_writer document = arguments->json ? lc_json_begin(stdout) : (lc_json_writer){0};
    lc_json_writer *json = arguments->json ? &document : NULL;
    if (json) lc_json_open(json, "recordings", '[');
    for (size_t i = 0; i < history.count; i++) {
        lc_profile *profile = lc_load_profile(history.items[i], true, &error);
        if (!profile)
            lc_say_failure(&error);
        else if (json)
            put_entry(json, history.items[i], profile);
        else
            draw_entry(&terminal, history.items[i], profile);
        lc_profile_free(profile);
    }
    if (json) {
        lc_json_close(json, ']');
        lc_json_end(json);
    } else {
        lc_put_line(&terminal, LC_DIM, "%sThe last %d recordings to leave %s.old are kept, up to %d MB in all.",
                    history.count ? "" : "There are none yet. ", LC_HISTORY_COUNT, LC_DEFAULT_PROFILE,
                    LC_HISTORY_BYTES / 1000000);
    }
    lc_history_free(&history);
    return lc_flush_output(&error) ? LC_EXIT_OK : lc_say_failure(&error);
}
