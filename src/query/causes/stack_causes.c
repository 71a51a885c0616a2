#include "query/causes/stack_causes.h"

#include "query/causes/classifier.h"

static const lc_cause_rule own_work = {LC_CAUSE_NONE, LC_REACH_NONE, .idle = false};
static const lc_cause_rule kernel = {LC_CAUSE_SYSTEM, LC_REACH_SELF, .idle = false};
static const lc_cause_rule native_call = {LC_CAUSE_NATIVE, LC_REACH_RUNTIME, .idle = false};
static const lc_cause_rule asleep = {LC_CAUSE_LOCK, LC_REACH_SELF, .idle = false};
static const lc_cause_rule compilation = {LC_CAUSE_COMPILE, LC_REACH_COMPILER, .idle = false};

typedef struct {
    const lc_function_traits *caller, *callee;
    uint32_t flags; /* of the callee's function */
    bool mine, starts_thread, never_spins;
} call;

/* For a frame that matches no rule: the rule that ends its caller's cause, or NULL if that cause goes on. */
static const lc_cause_rule *unmarked(lc_stack_cause above, call step) {
    lc_code_class kind = step.callee->kind;
    if (above.reach >= LC_REACH_CALLEES) return NULL;
    if (kind == LC_CODE_MANAGED) return &own_work;
    if (above.cause == LC_CAUSE_NATIVE) return NULL;
    if (above.reach == LC_REACH_RUNTIME && (kind == LC_CODE_RUNTIME || kind == LC_CODE_LIBC)) return NULL;
    if (step.callee->is_memory_routine) return &own_work;
    bool leaves_managed_code =
        (step.caller->kind == LC_CODE_MANAGED || above.foreign) && (kind == LC_CODE_NATIVE || kind == LC_CODE_LIBC);
    return leaves_managed_code ? &native_call : &own_work;
}

static const lc_cause_rule *deciding_rule(lc_stack_cause above, call step) {
    if (step.flags & LC_FUNCTION_COMPILED) return &compilation;
    if (step.flags & LC_FUNCTION_KERNEL)
        return above.reach >= LC_REACH_CALLEES || above.cause == LC_CAUSE_SPIN ? NULL : &kernel;
    if (step.flags & LC_FUNCTION_ASLEEP) return above.cause == LC_CAUSE_SPIN ? &asleep : NULL;
    /* My own `read` or `free` is not libc's. */
    if (step.mine) return above.reach > LC_REACH_CALLEES && !above.idle ? NULL : &own_work;
    const lc_cause_rule *rule = step.callee->rule;
    /* A runtime's own work, such as creating a task, unless a spin loop called it. */
    if (step.never_spins && rule && rule->cause == LC_CAUSE_SPIN && above.cause != LC_CAUSE_SPIN) rule = NULL;
    /* Only a signal handler runs other code in the middle of libc's system calls. */
    if (above.cause == LC_CAUSE_SYSTEM && step.caller->kind == LC_CODE_LIBC && step.callee->kind != LC_CODE_LIBC)
        return rule ? rule : &own_work;
    if (!rule && step.starts_thread) rule = step.callee->pool_server;
    if (!rule) return unmarked(above, step);
    return above.reach < LC_REACH_CALLEES || rule->reach > above.reach ? rule : NULL;
}

static void take_rule(lc_stack_cause *state, const lc_cause_rule *rule) {
    state->cause = (uint8_t)rule->cause;
    state->reach = (uint8_t)rule->reach;
    state->idle = rule->idle;
}

/* A scheduler idles on the stack of whichever task ran last, which did not ask for that. The task's wait is its own,
   though, and keeps the cause that it had. A GC thread keeps its origin, for the work that lies below its idle frame.
 */
static void follow_rule(lc_stack_cause *state, const lc_cause_rule *rule, bool counts_waits) {
    if (!rule->idle) {
        take_rule(state, rule);
    } else if (!counts_waits) {
        state->root |= rule->reach == LC_REACH_SCHEDULER;
        take_rule(state, rule);
    } else if (state->reach < LC_REACH_CALLEES) {
        state->cause = LC_CAUSE_LOCK;
        state->reach = LC_REACH_CALLEES;
    }
}

static void leave_host(lc_stack_cause *state, lc_frame_mark caller, lc_frame_mark callee) {
    state->root = state->hosted && (callee.mine || caller.host);
    state->mine |= callee.mine;
    state->hosted = !state->mine && (state->hosted || callee.host);
}

/* All that a step needs of a frame, in one place, since stacks name their frames in no order. */
typedef struct {
    const lc_function_traits *traits; /* NULL until the frame is met */
    uint32_t flags;                   /* of its function */
    lc_frame_mark mark;
    bool continues, never_spins, is_profiler;
    uint8_t stall; /* an lc_stall_kind */
} frame_facts;

static frame_facts facts_of(const lc_frame_mark *marks, lc_classifier *classifier, lc_frame_id frame) {
    const lc_profile *profile = classifier->profile;
    return (frame_facts){lc_traits_of(classifier, frame),
                         lc_frame_function(profile, frame)->flags,
                         marks[frame],
                         (profile->frames.items[frame].flags & LC_FRAME_CONTINUES) != 0,
                         (profile->frames.items[frame].flags & LC_FRAME_NEVER_SPINS) != 0,
                         lc_is_profiler_code(profile, frame),
                         lc_stall_in(profile->frames.items[frame].flags)};
}

/* The profiler's own code may be compiled while it records, and the line that called it is not to blame for that. */
static void disown_profiler_compilation(lc_stack_cause *state, lc_stack_cause above, const frame_facts *callee) {
    state->in_profiler = callee->is_profiler || (above.in_profiler && !callee->mark.mine);
    bool was_disowned = above.in_profiler && above.cause == LC_CAUSE_COMPILE;
    state->root |= state->in_profiler && state->cause == LC_CAUSE_COMPILE && !was_disowned;
}

void lc_extend_stack_causes(const lc_profile *profile, const lc_frame_mark *marks, bool counts_waits,
                            lc_stack_cause *stack_causes, size_t first) {
    lc_classifier classifier;
    lc_classifier_init(&classifier, profile);
    frame_facts *facts = lc_alloc(profile->frames.count, sizeof *facts);
    facts[0] = facts_of(marks, &classifier, 0);
    for (size_t id = LC_MAX(first, (size_t)1); id < profile->stacks.count; id++) {
        __builtin_prefetch(&profile->stacks.items[lc_parent_ahead(profile, id)]);
        __builtin_prefetch(&stack_causes[lc_parent_ahead(profile, id)]);
        lc_stack stack = profile->stacks.items[id];
        frame_facts *caller = &facts[profile->stacks.items[stack.parent].frame], *callee = &facts[stack.frame];
        if (!caller->traits) *caller = facts_of(marks, &classifier, profile->stacks.items[stack.parent].frame);
        if (!callee->traits) *callee = facts_of(marks, &classifier, stack.frame);
        bool continues = callee->continues;
        lc_stack_cause state = stack_causes[stack.parent];
        if (continues) {
            state.foreign = state.cause == LC_CAUSE_NATIVE || caller->traits->kind == LC_CODE_MANAGED;
            take_rule(&state, &own_work);
        }
        state.foreign &=
            !callee->mark.mine && (callee->traits->kind == LC_CODE_NATIVE || callee->traits->kind == LC_CODE_LIBC);
        leave_host(&state, caller->mark, callee->mark);
        call step = {(continues ? facts : caller)->traits,
                     callee->traits,
                     callee->flags,
                     callee->mark.mine,
                     continues,
                     callee->never_spins};
        step.starts_thread |= step.caller->kind == LC_CODE_LIBC;
        const lc_cause_rule *rule = deciding_rule(state, step);
        if (rule) follow_rule(&state, rule, counts_waits);
        if (callee->stall && !state.cause) state.cause = (uint8_t)(LC_CAUSE_MEMORY + callee->stall - LC_STALL_MEMORY);
        disown_profiler_compilation(&state, stack_causes[stack.parent], callee);
        stack_causes[id] = state;
    }
    free(facts);
    lc_classifier_free(&classifier);
}

lc_stack_cause *lc_find_stack_causes(const lc_selection *selection) {
    lc_stack_cause *stack_causes = lc_alloc(selection->profile->stacks.count, sizeof *stack_causes);
    lc_extend_stack_causes(selection->profile, selection->marks, selection->counts_waits, stack_causes, 0);
    return stack_causes;
}
