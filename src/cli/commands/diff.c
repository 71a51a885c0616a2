/* `linecost diff`: compares two profiles. */
#include "answer/views.h"
#include "cli/message.h"
#include "cli/reading.h"
#include "query/parallel/elapsed.h"
#include "ui/text/draw_diff.h"

enum { USUAL_ROWS = 20 };

static bool has_samples(const lc_diff *diff) {
    return diff->runs[LC_OLD].costs.cost.samples || diff->runs[LC_NEW].costs.cost.samples;
}

static void show(const lc_arguments *arguments, const lc_diff *diff) {
    lc_reading reading = {.arguments = arguments, .terminal = lc_terminal_for(stdout)};
    const lc_query *query = &arguments->query;
    lc_diff_view view = lc_view_diff(diff, query->by, query->order, lc_reading_limit(&reading, USUAL_ROWS));
    lc_summary summary = lc_summarise_diff(diff);
    if (arguments->json) {
        lc_json_diff(stdout, &view);
        for (size_t i = 0; i < summary.caveats.count; i++) lc_say("%s", summary.caveats.items[i]);
    } else {
        lc_draw_headline(&reading.terminal, &summary);
        if (view.rows.count) lc_draw_diff(&reading.terminal, &view);
        if (view.rows.count && summary.caveats.count) lc_end_line(&reading.terminal);
        lc_draw_caveats(&reading.terminal, &summary);
    }
    lc_summary_free(&summary);
    lc_diff_view_free(&view);
}

/* A guard that has measured nothing must not pass, unless nothing is a result, as it is for leaks. */
static int guard(const lc_arguments *arguments, const lc_diff *diff) {
    if (!has_samples(diff) && !lc_measure_words_for(diff->runs[LC_NEW].costs.measure)->nothing) {
        lc_say("--fail-above has nothing to judge, since neither run has a sample. Check the filters");
        return LC_EXIT_FAILURE;
    }
    char *regression = lc_find_regression(diff, arguments->query.by, arguments->fail_above);
    int status = regression ? LC_EXIT_REGRESSION : LC_EXIT_OK;
    if (regression) lc_say("%s", regression);
    free(regression);
    return status;
}

static int compare(const lc_arguments *arguments, const lc_profile *old, const lc_profile *new) {
    lc_error error;
    lc_join *join = lc_join_runs(old, new);
    lc_diff diff;
    bool fine = lc_select_diff(join, &arguments->query, &diff, &error);
    if (fine) show(arguments, &diff);
    fine = fine && lc_flush_output(&error);
    int status = !fine ? lc_say_failure(&error) : arguments->guards ? guard(arguments, &diff) : LC_EXIT_OK;
    lc_diff_free(&diff);
    lc_join_free(join);
    return status;
}

int lc_command_diff(const lc_arguments *arguments) {
    lc_error error;
    bool totals_only = !arguments->query.by_time && !lc_names_elapsed(arguments->query.metric);
    lc_profile *old = lc_load_with_progress(arguments->operands[0], totals_only, &error);
    lc_profile *new = old ? lc_load_with_progress(arguments->operands[1], totals_only, &error) : NULL;
    if (new &&lc_names_elapsed(arguments->query.metric)) {
        lc_derive_elapsed(old);
        lc_derive_elapsed(new);
    }
    int status = new ? compare(arguments, old, new) : lc_say_failure(&error);
    lc_profile_free(old);
    lc_profile_free(new);
    return status;
}
