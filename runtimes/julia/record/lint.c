#include "runtimes/julia/record/lint.h"

#include <stdio.h>
#include <string.h>

#include "os/own_file.h"
#include "query/filter/mine.h"
#include "runtimes/julia/julia.h"

#define SCRIPT "julia/LineCost/src/lint.jl"
/* Of the time in the user's Julia lines. */
#define LEAST_SHARE 0.001

typedef struct {
    lc_frame_id frame;
    double cost;
} frame_cost;

bool lc_julia_lint_request(lc_session *session, lc_error *error) {
    char *script = lc_find_own_file("../" SCRIPT, "../share/linecost/" SCRIPT, error);
    if (!script) return false;
    (void)snprintf(session->lint.script, sizeof session->lint.script, "%s", script);
    free(script);
    return true;
}

/* By frame: the cost of the samples in which it is the innermost of the user's Julia frames. */
static frame_cost *charge_frames(const lc_profile *profile) {
    lc_frame_id *charged = lc_alloc(profile->stacks.count, sizeof *charged);
    for (size_t id = 1; id < profile->stacks.count; id++) {
        lc_stack stack = profile->stacks.items[id];
        bool counts = lc_frame_function(profile, stack.frame)->language == LC_LANGUAGE_JULIA &&
                      lc_frame_is_mine(profile, stack.frame);
        charged[id] = counts ? stack.frame : charged[stack.parent];
    }
    frame_cost *costs = lc_alloc(profile->frames.count, sizeof *costs);
    lc_metric_id cpu;
    const double *weights = lc_profile_find_metric(profile, "cpu", &cpu) ? profile->samples.weights[cpu] : NULL;
    for (size_t row = 0; weights && row < profile->samples.count; row++) {
        lc_frame_id frame = charged[profile->samples.stacks[row]];
        if (frame) costs[frame] = (frame_cost){frame, costs[frame].cost + weights[row]};
    }
    free(charged);
    return costs;
}

static int costliest_first(const void *a, const void *b) {
    double x = ((const frame_cost *)a)->cost, y = ((const frame_cost *)b)->cost;
    return (x < y) - (x > y);
}

static void list_hot_lines(const lc_profile *profile, char *list, size_t room) {
    frame_cost *costs = charge_frames(profile);
    qsort(costs, profile->frames.count, sizeof *costs, costliest_first);
    double total = 0;
    for (size_t i = 0; i < profile->frames.count; i++) total += costs[i].cost;
    size_t used = 0;
    for (size_t i = 0; i < profile->frames.count && costs[i].cost > LEAST_SHARE * total; i++) {
        const lc_frame *frame = &profile->frames.items[costs[i].frame];
        const char *signature = lc_profile_text(profile, profile->functions.items[frame->function].signature);
        const char *file = lc_profile_text(profile, frame->file);
        if (strpbrk(signature, "\t\n") || strchr(file, '\n')) continue;
        size_t length = (size_t)snprintf(list + used, room - used, "%d\t%u\t%s\t%s\n",
                                         (int)(1000 * costs[i].cost / total), frame->line, signature, file);
        if (length >= room - used) break;
        used += length;
    }
    list[used] = '\0';
    free(costs);
}

void lc_julia_lint_answer(lc_session *session, const lc_profile *profile) {
    if (!atomic_load(&session->lint.asked)) return;
    atomic_fetch_add(&session->lint.version, 1);
    list_hot_lines(profile, session->lint.hot_lines, sizeof session->lint.hot_lines);
    atomic_fetch_add(&session->lint.version, 1);
}

void lc_julia_lint_conclude(const lc_session *session, lc_profile *profile) {
    lc_info *info = &profile->info;
    info->duration = LC_MAX(info->duration - session->lint.duration, 0);
    info->cpu_time = LC_MAX(info->cpu_time - session->lint.cpu_time, 0);
    if (!session->lint.script[0] || session->lint.asked) return;
    bool any_julia = false;
    for (size_t id = 1; id < profile->functions.count; id++)
        any_julia |= profile->functions.items[id].language == LC_LANGUAGE_JULIA;
    lc_profile_add_note(profile, "--infer has no findings, because %s.",
                        any_julia ? "Julia did not exit in the ordinary way" : "no Julia code ran");
}
