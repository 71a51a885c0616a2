#include "runtimes/julia/record/lint.h"

#include <stdio.h>
#include <string.h>

#include "os/own_file.h"
#include "runtimes/julia/julia.h"
#include "runtimes/julia/record/advice/hot_lines.h"

#define SCRIPT "julia/LineCost/src/lint.jl"

bool lc_julia_lint_request(lc_session *session, lc_error *error) {
    char *script = lc_find_own_file("../" SCRIPT, "../share/linecost/" SCRIPT, error);
    if (!script) return false;
    (void)snprintf(session->lint.script, sizeof session->lint.script, "%s", script);
    free(script);
    return true;
}

void lc_julia_lint_answer(lc_session *session, const lc_profile *profile) {
    lc_survey survey;
    if (!lc_survey_lines(profile, NULL, &survey)) return;
    atomic_fetch_add(&session->lint.version, 1);
    lc_list_dispatching_processes(&survey, session->lint.due, LC_COUNT_OF(session->lint.due));
    if (session->lint.always || session->lint.due[0])
        lc_list_hot_lines(&survey, session->lint.always, session->lint.hot_lines, sizeof session->lint.hot_lines);
    atomic_fetch_add(&session->lint.version, 1);
    lc_survey_free(&survey);
}

void lc_julia_lint_conclude(const lc_session *session, lc_profile *profile) {
    lc_info *info = &profile->info;
    info->duration = LC_MAX(info->duration - session->lint.duration, 0);
    info->cpu_time = LC_MAX(info->cpu_time - session->lint.cpu_time, 0);
    if (!session->lint.always || session->lint.has_run) return;
    bool any_julia = false;
    for (size_t id = 1; id < profile->functions.count; id++)
        any_julia |= profile->functions.items[id].language == LC_LANGUAGE_JULIA;
    lc_profile_add_note(profile, "--infer has no findings, because %s.",
                        any_julia ? "Julia did not exit in the ordinary way" : "no Julia code ran");
}
