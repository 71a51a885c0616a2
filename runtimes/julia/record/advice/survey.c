#include "runtimes/julia/record/advice/survey.h"

#include <string.h>

#include "runtimes/julia/julia.h"

bool lc_is_at_top_level(const lc_profile *profile, lc_stack_id stack) {
    for (; stack; stack = profile->stacks.items[stack].parent) {
        const char *name = lc_profile_text(profile, lc_stack_function(profile, stack)->name);
        if (strcmp(name, LC_MACRO_BODY) != 0) return strcmp(name, LC_JULIA_TOP_LEVEL) == 0;
    }
    return false;
}

static bool has_julia_code(const lc_profile *profile) {
    for (size_t id = 1; id < profile->functions.count; id++)
        if (profile->functions.items[id].language == LC_LANGUAGE_JULIA) return true;
    return false;
}

static void survey_stacks(lc_survey *survey) {
    const lc_profile *profile = survey->profile;
    lc_frame_roles *roles = lc_alloc(profile->frames.count, sizeof *roles);
    survey->stacks = lc_alloc(profile->stacks.count, sizeof *survey->stacks);
    for (lc_stack_id id = 1; id < profile->stacks.count; id++) {
        lc_stack stack = profile->stacks.items[id];
        lc_stack_survey state = survey->stacks[stack.parent];
        bool is_julia = lc_frame_function(profile, stack.frame)->language == LC_LANGUAGE_JULIA;
        if (is_julia && survey->selection.marks[stack.frame].mine) {
            state = (lc_stack_survey){id, id, LC_OWN_WORK, state.in_threads};
        } else if (state.payer && lc_is_running(survey, id)) {
            lc_frame_roles *role = &roles[stack.frame];
            if (!role->is_known) *role = lc_roles_of(profile, stack.frame);
            state.in_threads |= role->starts_threads;
            lc_line_operation next = lc_operation_below(state.operation, *role, state.in_threads);
            if (next != state.operation) state.witness = id;
            state.operation = (uint8_t)next;
        }
        survey->stacks[id] = state;
    }
    free(roles);
}

static lc_line_survey *line_of(lc_survey *survey, lc_stack_id payer) {
    lc_frame_id id = survey->profile->stacks.items[payer].frame;
    lc_frame frame = survey->profile->frames.items[id];
    uint32_t *entry = lc_map_at(&survey->by_line, lc_pair(frame.file, frame.line));
    if (!*entry) {
        LC_PUSH(survey->lines, (lc_line_survey){.frame = id});
        *entry = (uint32_t)survey->lines.count;
    }
    return &survey->lines.items[*entry - 1];
}

static void add_cost(lc_operation_cost *sum, const lc_survey *survey, size_t row) {
    lc_stack_id stack = survey->profile->samples.stacks[row];
    lc_cause cause = survey->causes[stack].cause;
    double cost = survey->weights[row], samples = survey->profile->samples.counts[row];
    sum->cost += cost;
    sum->samples += samples;
    if (cause == LC_CAUSE_ALLOC || cause == LC_CAUSE_GC || cause == LC_CAUSE_SYSTEM) sum->allocating += cost;
    if (cause == LC_CAUSE_MEMORY) sum->waiting += cost;
    if (cause == LC_CAUSE_DISPATCH) sum->dispatching += cost, sum->dispatch_samples += samples;
    if (cost <= sum->witness_cost) return;
    sum->deepest = stack;
    sum->witness = survey->stacks[stack].witness;
    sum->witness_cost = cost;
}

static void add_samples(lc_survey *survey) {
    const lc_samples *samples = &survey->profile->samples;
    for (size_t row = 0; row < samples->count; row++) {
        lc_stack_id stack = samples->stacks[row];
        double cost = survey->weights[row];
        if (cost <= 0 || !lc_is_running(survey, stack)) continue;
        survey->running += cost;
        lc_stack_survey state = survey->stacks[stack];
        if (!state.payer) continue;
        lc_line_survey *line = line_of(survey, state.payer);
        add_cost(&line->whole, survey, row);
        add_cost(&line->of[state.operation], survey, row);
    }
}

static void add_blocks(lc_survey *survey, const lc_block_sizes *sizes) {
    for (size_t i = 0; i < sizes->stacks.count; i++) {
        lc_stack_blocks each = sizes->stacks.items[i];
        lc_stack_survey state = survey->stacks[each.stack];
        if (state.payer && lc_is_running(survey, each.stack))
            lc_blocks_add(&line_of(survey, state.payer)->of[state.operation].blocks, each.blocks);
    }
}

bool lc_survey_lines(const lc_profile *profile, const lc_block_sizes *sizes, lc_survey *survey) {
    *survey = (lc_survey){.profile = profile};
    lc_metric_id cpu;
    if (!has_julia_code(profile) || !lc_profile_find_metric(profile, "cpu", &cpu) || !profile->samples.weights[cpu] ||
        !lc_select(profile, &(lc_query){.metric = "cpu"}, &survey->selection, &(lc_error){0}))
        return false;
    survey->weights = profile->samples.weights[cpu];
    survey->causes = lc_find_stack_causes(&survey->selection);
    survey_stacks(survey);
    add_samples(survey);
    if (sizes) add_blocks(survey, sizes);
    return true;
}

void lc_survey_free(lc_survey *survey) {
    lc_selection_free(&survey->selection);
    free(survey->causes);
    free(survey->stacks);
    LC_ARRAY_FREE(survey->lines);
    lc_map_free(&survey->by_line);
}
