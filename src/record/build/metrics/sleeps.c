#include "record/build/metrics/sleeps.h"

#include "query/filter/mine.h"

static bool may_read_as_spinning(lc_classifier *classifier, const lc_profile *profile, lc_stack_id stack) {
    for (lc_stack_id leaf = stack; stack; stack = profile->stacks.items[stack].parent) {
        lc_frame_id frame = profile->stacks.items[stack].frame;
        if (lc_frame_function(profile, frame)->flags & LC_FUNCTION_KERNEL) leaf = profile->stacks.items[stack].parent;
        if (lc_frame_is_mine(profile, frame)) break;
        const lc_cause_rule *rule = lc_traits_of(classifier, frame)->rule;
        if (rule && rule->cause == LC_CAUSE_SPIN)
            return !rule->idle && (stack == leaf || rule->reach >= LC_REACH_CALLEES);
        if (profile->frames.items[frame].flags & LC_FRAME_CONTINUES) break;
    }
    return false;
}

lc_stack_id lc_mark_sleep(lc_sleeps *sleeps, lc_profile *profile, lc_stack_id stack) {
    if (!stack) return stack;
    if (!sleeps->classifier) lc_classifier_init(sleeps->classifier = lc_alloc(1, sizeof *sleeps->classifier), profile);
    uint32_t *marked = lc_map_at(&sleeps->marked, stack);
    if (*marked) return *marked;
    if (!may_read_as_spinning(sleeps->classifier, profile, stack)) return *marked = stack;
    lc_function asleep = {.name = lc_profile_intern(profile, "[asleep]"), .flags = LC_FUNCTION_ASLEEP};
    lc_frame_id frame = lc_profile_add_frame(profile, (lc_frame){.function = lc_profile_add_function(profile, asleep)});
    return *marked = lc_profile_add_stack(profile, stack, frame);
}

void lc_sleeps_free(lc_sleeps *sleeps) {
    if (sleeps->classifier) lc_classifier_free(sleeps->classifier);
    free(sleeps->classifier);
    lc_map_free(&sleeps->marked);
}
