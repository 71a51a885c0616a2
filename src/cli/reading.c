#include "cli/reading.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/message.h"
#include "format/format.h"
#include "os/heap.h"
#include "os/progress.h"
#include "query/parallel/elapsed.h"
#include "symbol/imported.h"

lc_profile *lc_load_with_progress(const char *path, bool totals_only, lc_error *error) {
    bool is_being_pasted = strcmp(path, "-") == 0 && isatty(STDIN_FILENO);
    lc_progress *progress = is_being_pasted ? NULL : lc_progress_begin("Reading the profile");
    lc_profile *profile = lc_open_profile(path, totals_only, error);
    lc_progress_end(progress);
    return profile;
}

static bool can_read_twice(const char *path) {
    struct stat status;
    return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* What a command shows that totals cannot give, where the profile has it. */
typedef enum { NOTHING_IN_TIME, HEAP_CHART, HEAP_CHART_AND_ELAPSED } timed_parts;

static lc_profile *reload(const lc_profile *totals, const char *path, timed_parts parts) {
    lc_error ignored; /* the totals still serve for all else */
    bool lacks_elapsed =
        parts == HEAP_CHART_AND_ELAPSED && lc_is_parallel(totals) && !lc_profile_measures(totals, LC_MEASURE_ELAPSED);
    bool wanted = totals->samples.totals_only && (lacks_elapsed || lc_profile_measures(totals, LC_MEASURE_LEAKED));
    return wanted && can_read_twice(path) ? lc_load_with_progress(path, false, &ignored) : NULL;
}

lc_profile *lc_reload_for_report(const lc_profile *totals, const char *path) {
    lc_profile *timed = reload(totals, path, HEAP_CHART_AND_ELAPSED);
    lc_offer_elapsed(timed, NULL);
    return timed;
}

/* Totals are far smaller, and serve for most profiles. */
static lc_profile *load_totals_first(const char *path, timed_parts parts, lc_error *error) {
    lc_profile *profile = lc_load_with_progress(path, can_read_twice(path), error);
    lc_profile *timed = profile ? reload(profile, path, parts) : NULL;
    if (timed) lc_profile_free(profile);
    return timed ? timed : profile;
}

const char *lc_profile_path(const lc_arguments *arguments, lc_error *error) {
    if (arguments->operand_count) return arguments->operands[0];
    if (access(LC_DEFAULT_PROFILE, F_OK) == 0) return LC_DEFAULT_PROFILE;
    lc_error_set(error,
                 "there is no " LC_DEFAULT_PROFILE " here. Name a profile, or record one with: linecost run COMMAND");
    return NULL;
}

static lc_profile *load(const lc_arguments *arguments, timed_parts parts, lc_error *error) {
    const char *path = lc_profile_path(arguments, error);
    if (!path) return NULL;
    bool timed = arguments->query.by_time || arguments->needs_times || lc_names_elapsed(arguments->query.metric);
    /* The tables of a query then take the room of the file. Columns of all samples grow best in their own mappings. */
    if (!timed && !parts) lc_prepare_heap_for_queries();
    lc_profile *profile =
        parts && !timed ? load_totals_first(path, parts, error) : lc_load_with_progress(path, !timed, error);
    if (parts == HEAP_CHART_AND_ELAPSED || lc_names_elapsed(arguments->query.metric))
        lc_offer_elapsed(profile, arguments->query.metric);
    return profile;
}

bool lc_flush_output(lc_error *error) {
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           lc_fail(error, "cannot write to standard output: %s", strerror(errno));
}

static int read_and_show(const lc_arguments *arguments, timed_parts parts,
                         bool (*show)(lc_reading *reading, lc_error *error)) {
    lc_error error;
    lc_reading reading = {.arguments = arguments, .terminal = lc_terminal_for(stdout)};
    lc_profile *profile = load(arguments, parts, &error);
    if (profile) lc_lint_attach(&arguments->lint, profile);
    bool fine = profile && lc_select(profile, &arguments->query, &reading.selection, &error);
    if (fine) {
        for (size_t i = 0; i < reading.selection.warnings.count; i++) lc_say("%s", reading.selection.warnings.items[i]);
        reading.summary = lc_summarise(&reading.selection);
        fine = show(&reading, &error);
        lc_summary_free(&reading.summary);
        lc_selection_free(&reading.selection);
    }
    lc_profile_free(profile);
    return fine && lc_flush_output(&error) ? LC_EXIT_OK : lc_say_failure(&error);
}

int lc_read_and_show(const lc_arguments *arguments, bool (*show)(lc_reading *reading, lc_error *error)) {
    return read_and_show(arguments, NOTHING_IN_TIME, show);
}

int lc_read_and_chart(const lc_arguments *arguments, bool (*show)(lc_reading *reading, lc_error *error)) {
    return read_and_show(arguments, HEAP_CHART, show);
}

int lc_read_and_report(const lc_arguments *arguments, bool (*show)(lc_reading *reading, lc_error *error)) {
    return read_and_show(arguments, HEAP_CHART_AND_ELAPSED, show);
}

size_t lc_reading_limit(const lc_reading *reading, size_t usual) {
    const lc_arguments *arguments = reading->arguments;
    return arguments->limit_given || arguments->json ? arguments->query.limit : usual;
}

bool lc_reading_start_text(lc_reading *reading) {
    if (!reading->selection.cost.samples) return false;
    lc_draw_headline(&reading->terminal, &reading->summary);
    return true;
}

void lc_reading_finish(lc_reading *reading) {
    const lc_profile *profile = reading->selection.profile;
    if (reading->arguments->json || reading->arguments->quickfix || reading->arguments->format) {
        for (size_t i = 0; i < profile->notes.count; i++)
            lc_say("%s", lc_profile_text(profile, profile->notes.items[i]));
        return;
    }
    lc_advice advice = lc_advise(&reading->selection, reading->shows_findings);
    if ((advice.tips.count || reading->summary.caveats.count) && reading->selection.cost.samples)
        lc_end_line(&reading->terminal);
    lc_draw_advice(&reading->terminal, &advice);
    lc_advice_free(&advice);
    lc_draw_caveats(&reading->terminal, &reading->summary);
}
