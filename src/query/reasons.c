#include "query/reasons.h"

#include "query/signs.h"

static const lc_sign own_work = {LC_CAUSE_NONE, LC_REACH_NONE, .idle = false};
static const lc_sign kernel = {LC_CAUSE_SYSTEM, LC_REACH_SELF, .idle = false};
static const lc_sign native_call = {LC_CAUSE_NATIVE, LC_REACH_RUNTIME, .idle = false};
static const lc_sign compilation = {LC_CAUSE_COMPILE, LC_REACH_COMPILER, .idle = false};

typedef struct {
    const lc_function_traits *caller, *callee;
    uint32_t flags; /* of the callee's function */
    bool mine, starts_thread;
} call;

/* A frame that is no sign of anything carries on what its caller was doing, or ends it. NULL carries on. */
static const lc_sign *unmarked(lc_reason above, call step) {
    lc_code_kind kind = step.callee->kind;
    if (above.reach >= LC_REACH_CALLEES) return NULL;
    if (kind == LC_CODE_JULIA) return &own_work;
    if (above.cause == LC_CAUSE_NATIVE) return NULL;
    if (above.reach == LC_REACH_RUNTIME && (kind == LC_CODE_JULIA_RUNTIME || kind == LC_CODE_LIBC)) return NULL;
    bool leaves_julia =
        (step.caller->kind == LC_CODE_JULIA || above.foreign) && (kind == LC_CODE_NATIVE || kind == LC_CODE_LIBC);
    return leaves_julia ? &native_call : &own_work;
}

static const lc_sign *deciding_sign(lc_reason above, call step) {
    if (step.flags & LC_FUNCTION_COMPILED) return &compilation;
    if (step.flags & LC_FUNCTION_KERNEL)
        return above.reach >= LC_REACH_CALLEES || above.cause == LC_CAUSE_SPIN ? NULL : &kernel;
    /* My own `read` or `free` is not libc's. */
    if (step.mine) return above.reach > LC_REACH_CALLEES && !above.idle ? NULL : &own_work;
    const lc_sign *sign = step.callee->sign;
    /* Only a signal handler runs other code in the middle of libc's system calls. */
    if (above.cause == LC_CAUSE_SYSTEM && step.caller->kind == LC_CODE_LIBC && step.callee->kind != LC_CODE_LIBC)
        return sign ? sign : &own_work;
    if (!sign && step.callee->serves_pool && step.starts_thread) sign = &lc_pool_server_sign;
    if (!sign) return unmarked(above, step);
    return above.reach < LC_REACH_CALLEES || sign->reach > above.reach ? sign : NULL;
}

static void take_sign(lc_reason *reason, const lc_sign *sign) {
    reason->cause = (uint8_t)sign->cause;
    reason->reach = (uint8_t)sign->reach;
    reason->idle = sign->idle;
}

/* A scheduler idles on the stack of whichever task ran last, which did not ask for that. The task's wait is its own,
   though, and keeps the cause that it had. A GC thread keeps its origin, for the work that lies below its idle frame.
 */
static void follow_sign(lc_reason *reason, const lc_sign *sign, bool counts_waits) {
    if (!sign->idle) {
        take_sign(reason, sign);
    } else if (!counts_waits) {
        reason->root |= sign->reach == LC_REACH_SCHEDULER;
        take_sign(reason, sign);
    } else if (reason->reach < LC_REACH_CALLEES) {
        reason->cause = LC_CAUSE_LOCK;
        reason->reach = LC_REACH_CALLEES;
    }
}

static void leave_host(lc_reason *reason, lc_frame_mark caller, lc_frame_mark callee) {
    reason->root = reason->hosted && (callee.mine || caller.host);
    reason->mine |= callee.mine;
    reason->hosted = !reason->mine && (reason->hosted || callee.host);
}

/* All that a step needs of a frame, in one place, since stacks name their frames in no order. */
typedef struct {
    const lc_function_traits *traits; /* NULL until the frame is met */
    uint32_t flags;                   /* of its function */
    lc_frame_mark mark;
    bool continues, is_package;
} frame_facts;

static frame_facts facts_of(const lc_selection *selection, lc_sign_finder *finder, lc_frame_id frame) {
    const lc_profile *profile = selection->profile;
    return (frame_facts){lc_traits_of(finder, frame), lc_frame_function(profile, frame)->flags, selection->marks[frame],
                         (profile->frames.items[frame].flags & LC_FRAME_CONTINUES) != 0,
                         lc_is_linecost_package(profile, frame)};
}

/* The profiler's own code may be compiled while it records, and the line that called it is not to blame for that. */
static void disown_package_compilation(lc_reason *reason, lc_reason above, const frame_facts *callee) {
    reason->in_package = callee->is_package || (above.in_package && !callee->mark.mine);
    bool was_disowned = above.in_package && above.cause == LC_CAUSE_COMPILE;
    reason->root |= reason->in_package && reason->cause == LC_CAUSE_COMPILE && !was_disowned;
}

lc_reason *lc_find_reasons(const lc_selection *selection) {
    const lc_profile *profile = selection->profile;
    lc_reason *reasons = lc_alloc(profile->stacks.count, sizeof *reasons);
    lc_sign_finder finder;
    lc_sign_finder_init(&finder, profile);
    frame_facts *facts = lc_alloc(profile->frames.count, sizeof *facts);
    facts[0] = facts_of(selection, &finder, 0);
    for (size_t id = 1; id < profile->stacks.count; id++) {
        __builtin_prefetch(&profile->stacks.items[lc_parent_ahead(profile, id)]);
        __builtin_prefetch(&reasons[lc_parent_ahead(profile, id)]);
        lc_stack stack = profile->stacks.items[id];
        frame_facts *caller = &facts[profile->stacks.items[stack.parent].frame], *callee = &facts[stack.frame];
        if (!callee->traits) *callee = facts_of(selection, &finder, stack.frame);
        bool continues = callee->continues;
        lc_reason reason = reasons[stack.parent];
        if (continues) {
            reason.foreign = reason.cause == LC_CAUSE_NATIVE || caller->traits->kind == LC_CODE_JULIA;
            take_sign(&reason, &own_work);
        }
        reason.foreign &=
            !callee->mark.mine && (callee->traits->kind == LC_CODE_NATIVE || callee->traits->kind == LC_CODE_LIBC);
        leave_host(&reason, caller->mark, callee->mark);
        call step = {(continues ? facts : caller)->traits, callee->traits, callee->flags, callee->mark.mine, continues};
        step.starts_thread |= step.caller->kind == LC_CODE_LIBC;
        const lc_sign *sign = deciding_sign(reason, step);
        if (sign) follow_sign(&reason, sign, selection->counts_waits);
        disown_package_compilation(&reason, reasons[stack.parent], callee);
        reasons[id] = reason;
    }
    free(facts);
    lc_sign_finder_free(&finder);
    return reasons;
}
