#include "query/quality.h"

#include <string.h>

#include "query/filter/mine.h"
#include "query/runtimes.h"

/* By stack; or NULL, as in most profiles, if none is. */
static bool *truncated_stacks(const lc_profile *profile) {
    uint32_t flags = 0;
    for (size_t id = 0; id < profile->functions.count; id++) flags |= profile->functions.items[id].flags;
    if (!(flags & LC_FUNCTION_TRUNCATED)) return NULL;
    bool *truncated = lc_alloc(profile->stacks.count, sizeof *truncated);
    for (size_t id = 1; id < profile->stacks.count; id++) {
        lc_stack stack = profile->stacks.items[id];
        truncated[id] = stack.parent ? truncated[stack.parent]
                                     : (lc_frame_function(profile, stack.frame)->flags & LC_FUNCTION_TRUNCATED) != 0;
    }
    return truncated;
}

static void measure_cpu(const lc_profile *profile, lc_quality *quality) {
    lc_metric_id cpu;
    if (!lc_profile_find_metric(profile, "cpu", &cpu) ||
        strcmp(lc_profile_text(profile, profile->metrics.items[cpu].unit), "ns") != 0)
        return;
    quality->sampled_cpu = quality->metric_totals[cpu];
    double spent = LC_MAX((double)profile->info.cpu_time, quality->sampled_cpu);
    quality->uncovered_cpu = spent - quality->sampled_cpu;
    if (spent > 0) quality->rate = (double)quality->samples * 1e9 / spent;
}

lc_quality lc_measure_quality(const lc_profile *profile) {
    const lc_samples *samples = &profile->samples;
    lc_quality quality = {0};
    bool *truncated = truncated_stacks(profile);
    lc_metric_id cpu;
    bool has_cpu = lc_profile_find_metric(profile, "cpu", &cpu);
    for (size_t row = 0; row < samples->count; row++) {
        if (has_cpu && (!samples->weights[cpu] || samples->weights[cpu][row] == 0)) continue;
        quality.samples += samples->counts[row];
        if (truncated && truncated[samples->stacks[row]]) quality.truncated += samples->counts[row];
    }
    free(truncated);
    for (lc_metric_id metric = 0; metric < samples->metric_limit; metric++) {
        double total = 0;
        for (size_t row = 0; samples->weights[metric] && row < samples->count; row++)
            total += samples->weights[metric][row];
        quality.metric_totals[metric] = total;
    }
    measure_cpu(profile, &quality);
    return quality;
}

typedef struct {
    bool known, installed;
    double cost;
} binary_tally;

static bool has_binary_without_lines(const lc_profile *profile) {
    for (lc_frame_id id = 1; id < profile->frames.count; id++) {
        const lc_function *function = lc_frame_function(profile, id);
        if (function->binary && (!profile->frames.items[id].file || function->flags & LC_FUNCTION_NO_SYMBOL))
            return true;
    }
    return false;
}

lc_blind_spot lc_find_blind_spot(const lc_selection *selection) {
    const lc_profile *profile = selection->profile;
    if (!has_binary_without_lines(profile)) return (lc_blind_spot){0};
    binary_tally *binaries = lc_alloc(lc_strings_count(&profile->strings), sizeof *binaries);
    /* By node: the innermost binary without lines that is not installed, unless a line of mine lies below it. */
    lc_string *blamed = lc_alloc(selection->node_count, sizeof *blamed);
    lc_blind_spot spot = {0};
    for (uint32_t index = 1; index < selection->node_count; index++) {
        const lc_node *node = &selection->nodes[index];
        const lc_function *function = lc_frame_function(profile, node->frame);
        binary_tally *binary = &binaries[function->binary];
        if (!binary->known) {
            const char *path = lc_profile_text(profile, function->binary);
            *binary = (binary_tally){true, path[0] != '/' || lc_path_is_installed(profile, path), 0};
        }
        /* Every program's entry point lacks lines, so only a frame that has a caller counts. */
        bool blind = !binary->installed && node->parent && !profile->frames.items[node->frame].file &&
                     !lc_is_linked_in_runtime(lc_profile_text(profile, function->name));
        blamed[index] = blind ? function->binary : selection->marks[node->frame].mine ? 0 : blamed[node->parent];
        lc_string culprit = blamed[index];
        if (!culprit && selection->nothing_mine && function->flags & LC_FUNCTION_NO_SYMBOL) culprit = function->binary;
        if (!culprit) continue;
        binaries[culprit].cost += node->self.value;
        if (binaries[culprit].cost > spot.cost)
            spot = (lc_blind_spot){culprit, binaries[culprit].cost, binaries[culprit].installed};
    }
    free(blamed);
    free(binaries);
    return spot;
}
