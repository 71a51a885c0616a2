#include "record/build/metrics/collector_frames.h"

#include "query/causes/classifier.h"

typedef struct {
    bool collects, finalizes, allocates_small;
} collector_role;

static collector_role role_of(const char *function) {
    collector_role role = {0};
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, collector) {
        const lc_collector_rules *rules = lc_rules_of[id]->collector;
        role.collects |= lc_matches_any(rules->collects, function);
        role.finalizes |= lc_matches_any(rules->finalizes, function);
        role.allocates_small |= lc_matches_any(rules->small_allocators, function);
    }
    return role;
}

static lc_collector_marks step(lc_collector_frames *frames, const lc_profile *profile, lc_stack_id id) {
    lc_stack stack = profile->stacks.items[id];
    bool starts_anew = profile->frames.items[stack.frame].flags & LC_FRAME_CONTINUES;
    lc_collector_marks marks = frames->by_stack.items[starts_anew ? 0 : stack.parent];
    marks.known = true;
    const lc_function *function = lc_frame_function(profile, stack.frame);
    const char *name = lc_profile_text(profile, function->name);
    if (marks.collector) {
        marks.collects = marks.collects || role_of(name).collects;
        return marks;
    }
    const lc_function_traits *traits = lc_traits_of(frames->classifier, stack.frame);
    const lc_cause_rule *rule = traits->rule;
    marks.compiles |= function->flags & LC_FUNCTION_COMPILED || (rule && rule->reach == LC_REACH_COMPILER);
    if (!rule || traits->kind != LC_CODE_RUNTIME) return marks;
    if (rule->reach == LC_REACH_SCHEDULER)
        marks.is_idle = true;
    else if (rule->idle)
        marks.is_gc_thread = true;
    if (rule->cause == LC_CAUSE_ALLOC && !marks.allocator) {
        marks.allocator = id;
        marks.allocates_small = role_of(name).allocates_small;
    }
    if (rule->reach == LC_REACH_COLLECTOR && !role_of(name).finalizes) marks.collector = id;
    return marks;
}

lc_collector_marks lc_collector_marks_of(lc_collector_frames *frames, const lc_profile *profile, lc_stack_id stack) {
    if (!frames->classifier) lc_classifier_init(frames->classifier = lc_alloc(1, sizeof *frames->classifier), profile);
    LC_EXTEND(frames->by_stack, (size_t)stack + 1);
    for (lc_stack_id at = stack; at && !frames->by_stack.items[at].known; at = profile->stacks.items[at].parent)
        LC_PUSH(frames->path, at);
    while (frames->path.count) {
        lc_stack_id at = frames->path.items[--frames->path.count];
        frames->by_stack.items[at] = step(frames, profile, at);
    }
    return frames->by_stack.items[stack];
}

lc_stack_id lc_collector_under(lc_collector_frames *frames, lc_profile *profile, lc_stack_id stack,
                               lc_stack_id caller) {
    lc_stack_id collector = lc_collector_marks_of(frames, profile, stack).collector;
    if (profile->stacks.items[collector].parent == caller) return stack;
    for (; stack != collector; stack = profile->stacks.items[stack].parent) LC_PUSH(frames->path, stack);
    lc_frame first = profile->frames.items[profile->stacks.items[collector].frame];
    first.flags &= ~(uint32_t)LC_FRAME_INLINED;
    stack = lc_profile_add_stack(profile, caller, lc_profile_add_frame(profile, first));
    while (frames->path.count)
        stack =
            lc_profile_add_stack(profile, stack, profile->stacks.items[frames->path.items[--frames->path.count]].frame);
    return stack;
}

void lc_collector_frames_free(lc_collector_frames *frames) {
    if (frames->classifier) lc_classifier_free(frames->classifier);
    free(frames->classifier);
    LC_ARRAY_FREE(frames->by_stack);
    LC_ARRAY_FREE(frames->path);
}
