#include "agent/sample/signal_stack.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/features.h"
#include "agent/sample/signals.h"
#include "agent/sample/threads.h"
#include "agent/sample/wait_mask.h"
#include "agent/support/channel.h"
#include "agent/support/own_memory.h"
#include "agent/support/probe.h"
#include "agent/support/state.h"
#include "arch/signals.h"
#include "base/memory.h"

/* Where the main thread's stack began. */
extern void *__libc_stack_end;

enum {
    OWN_STACK_BYTES = 128 << 10, /* far more than a sample needs: Go, for one, finds it and runs its handlers on it */
    SMALLEST_STACK_BYTES = 2048, /* that the kernel accepts */
    ROOM_FOR_MAIN_STACK = 128 << 20, /* the kernel maps nothing else this near to its top */
};

typedef struct {
    uintptr_t start, size;
} stack_range;

static _Thread_local struct {
    stack_range own, programs, ordinary; /* each is empty if there is none, or it is not known */
} stacks;

/* The program's handlers that ask for the alternate stack. The kernel has start_handler in their place. */
typedef struct {
    lc_signal_handler *handler;
    uint64_t mask;
    bool may_nest;
} kept_action;

static kept_action kept[NSIG];

/* As the kernel judges it: an empty stack's pointer is at its top. */
static bool is_on(stack_range stack, uintptr_t pointer) {
    return pointer > stack.start && pointer - stack.start <= stack.size;
}

static uintptr_t top_of(stack_range stack) {
    return stack.start + stack.size;
}

/* The kernel's part of a set. sigaddset would refuse our signal. */
static uint64_t bits_of(const sigset_t *set) {
    uint64_t bits;
    memcpy(&bits, set, sizeof bits);
    return bits;
}

static void set_bits(sigset_t *set, uint64_t bits) {
    memcpy(set, &bits, sizeof bits);
}

/* With no alternate stack of the program's, that is the stack that was interrupted. Where a coroutine's stack ends is
   not known, but the kernel would not have known either. */
static lc_signal_frame move_to_programs_stack(lc_signal_frame frame) {
    uintptr_t pointer = lc_interrupted_stack_pointer(frame.context), below = pointer - LC_RED_ZONE_BYTES;
    uintptr_t end = top_of(stacks.own);
    if (!is_on(stacks.own, (uintptr_t)frame.context) || is_on(stacks.own, pointer)) return frame;
    if (stacks.programs.size)
        return lc_signal_frame_copy(frame, end, stacks.programs.start,
                                    is_on(stacks.programs, below) ? below : top_of(stacks.programs));
    return lc_signal_frame_copy(frame, end, is_on(stacks.ordinary, pointer) ? stacks.ordinary.start : 0, below);
}

static bool expects_our_stack(kept_action action) {
    LC_FOR_EACH_FEATURE (i) {
        if (lc_features[i]->needs_kernel_signal_stack && lc_features[i]->needs_kernel_signal_stack(action.mask))
            return true;
    }
    return false;
}

/* It starts with every signal blocked, since another would overwrite the frame on our stack. */
static void start_handler(int signal, siginfo_t *info, void *context) {
    kept_action action = kept[signal];
    /* Someone who read the kernel's table may call it as a function, to pass a signal on. */
    if (context != __builtin_dwarf_cfa()) {
        action.handler(signal, info, context);
        return;
    }
    lc_signal_frame frame = {info, context};
    if (!expects_our_stack(action)) frame = move_to_programs_stack(frame);
    uint64_t blocked = bits_of(lc_mask_at_signal(context)) | action.mask | (uint64_t)!action.may_nest << (signal - 1);
    lc_signal_frame_enter(signal, frame.info, frame.context, action.handler, &blocked);
}

/* A child of vfork has handlers and an alternate stack of its own, but our notes of them are its parent's. What it sets
   therefore goes straight to the kernel. */
static bool may_share_parents_memory(void) {
    return !lc_agent_has_stopped() && lc_channel_image() && !lc_channel_is_own_process();
}

static int hooked_sigaction(int signal, const struct sigaction *action, struct sigaction *before) {
    if (signal < 1 || signal >= NSIG || lc_agent_has_stopped()) return sigaction(signal, action, before);
    kept_action was = kept[signal];
    struct sigaction changed;
    if (action) {
        changed = *action;
        /* A mask that was filled by hand would hold samples back, and charge the handler to what it interrupted. */
        set_bits(&changed.sa_mask, bits_of(&changed.sa_mask) & ~LC_SAMPLE_BIT);
        if ((changed.sa_flags & SA_ONSTACK) && changed.sa_handler != SIG_DFL && changed.sa_handler != SIG_IGN &&
            !may_share_parents_memory()) {
            if (changed.sa_sigaction != start_handler)
                kept[signal] =
                    (kept_action){changed.sa_sigaction, bits_of(&changed.sa_mask), changed.sa_flags & SA_NODEFER};
            changed.sa_sigaction = start_handler;
            set_bits(&changed.sa_mask, UINT64_MAX);
        }
    }
    int result = sigaction(signal, action ? &changed : NULL, before);
    if (result != 0 || !before) return result;
    if (before->sa_sigaction == start_handler) before->sa_sigaction = was.handler;
    /* No mask of the program's has our signal. This one may have outlasted its handler, by SA_RESETHAND. */
    if (was.handler && (before->sa_flags & SA_ONSTACK) && (bits_of(&before->sa_mask) & LC_SAMPLE_BIT))
        set_bits(&before->sa_mask, was.mask);
    return 0;
}

/* These return the handler that was there before. */
#define HANDLER_SETTERS(X) X(signal) X(bsd_signal) X(sysv_signal) X(__sysv_signal) X(sigset)
#define DEFINE_SETTER_HOOK(name)                                                                                       \
    static lc_original original_##name;                                                                                \
    static lc_signal_handler *hooked_##name(int number, lc_signal_handler *handler) {                                  \
        lc_signal_handler *before =                                                                                    \
            ((lc_signal_handler * (*)(int, lc_signal_handler *)) original_##name.function)(number, handler);           \
        return before == start_handler ? kept[number].handler : before;                                                \
    }
HANDLER_SETTERS(DEFINE_SETTER_HOOK)

static void take_over_earlier_handlers(void) {
    static atomic_flag is_done = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&is_done)) return;
    struct sigaction action;
    for (int signal = 1; signal < NSIG; signal++)
        if (sigaction(signal, NULL, &action) == 0 && (action.sa_flags & SA_ONSTACK))
            hooked_sigaction(signal, &action, NULL);
}

static stack_range range_of(const stack_t *stack) {
    return stack->ss_flags & SS_DISABLE ? (stack_range){0} : (stack_range){(uintptr_t)stack->ss_sp, stack->ss_size};
}

static bool has_own_stack(void) {
    void *memory = stacks.own.size ? NULL : lc_map_zeroed(OWN_STACK_BYTES);
    if (memory) stacks.own = (stack_range){(uintptr_t)memory, OWN_STACK_BYTES};
    return stacks.own.size;
}

static int use_own_stack(void) {
    return sigaltstack(&(stack_t){.ss_sp = lc_pointer_to(stacks.own.start), .ss_size = stacks.own.size}, NULL);
}

static bool is_own(const stack_t *stack) {
    return stacks.own.size && range_of(stack).start == stacks.own.start;
}

/* A thread that is older than the agent has no stack of ours until it needs one. */
static bool is_sampled(void) {
    lc_agent_thread *thread = lc_thread_enter(NULL);
    if (thread) lc_thread_leave(thread);
    return thread;
}

static int fail_with(int cause) {
    errno = cause;
    return -1;
}

/* A stack that disarms itself (SS_AUTODISARM) is armed again by sigreturn, which we do not see. It is therefore left to
   the kernel, as are flags that we do not know. */
static bool has_plain_flags(const stack_t *stack) {
    return (unsigned)stack->ss_flags <= SS_DISABLE;
}

static int set_programs_stack(const stack_t *stack, bool is_standing_in) {
    if (!has_plain_flags(stack)) {
        if (sigaltstack(stack, NULL) != 0) return -1;
        if (!(stack->ss_flags & SS_DISABLE)) return 0;
        is_standing_in = false;
    } else if (stack->ss_flags != SS_DISABLE && stack->ss_size < SMALLEST_STACK_BYTES) {
        return fail_with(ENOMEM);
    }
    /* A handler that comes in between must find no half of a stack. */
    stacks.programs.size = 0;
    atomic_signal_fence(memory_order_seq_cst);
    stacks.programs.start = range_of(stack).start;
    atomic_signal_fence(memory_order_seq_cst);
    stacks.programs.size = range_of(stack).size;
    return is_standing_in ? 0 : use_own_stack();
}

static lc_agent_stopper *stop_agent;

void lc_signal_stack_prepare(lc_agent_stopper *stop) {
    stop_agent = stop;
}

/* Samples would land on such a stack, even after it has been freed. */
static void stop_before_disarming_stack(const stack_t *stack) {
    int saved = errno;
    if (stack && !has_plain_flags(stack) && range_of(stack).size && is_sampled() && !may_share_parents_memory())
        stop_agent(LC_STOPPED_BY_DISARMING_STACK);
    errno = saved;
}

static int hooked_sigaltstack(const stack_t *stack, stack_t *before) {
    stop_before_disarming_stack(stack);
    stack_t current;
    if (!(stacks.own.size || (stack && is_sampled() && has_own_stack())) || sigaltstack(NULL, &current) != 0)
        return sigaltstack(stack, before);
    bool is_standing_in = is_own(&current);
    if (is_standing_in) {
        current = (stack_t){.ss_sp = lc_pointer_to(stacks.programs.start), .ss_size = stacks.programs.size};
        if (!current.ss_size) current.ss_flags = SS_DISABLE;
        if (is_on(stacks.programs, (uintptr_t)&current)) current.ss_flags = SS_ONSTACK;
    }
    if (stack && (current.ss_flags & SS_ONSTACK)) return fail_with(EPERM);
    if (stack && (may_share_parents_memory() ? sigaltstack(stack, NULL) : set_programs_stack(stack, is_standing_in)))
        return -1;
    if (before) *before = current;
    return 0;
}

/* A thread's descriptor lies at the top of its stack. */
static stack_range ordinary_stack(size_t size) {
    uintptr_t top = (uintptr_t)pthread_self();
    struct rlimit limit;
    if (!size && syscall(SYS_gettid) == getpid() && getrlimit(RLIMIT_STACK, &limit) == 0) {
        top = (uintptr_t)__libc_stack_end;
        size = LC_MIN(limit.rlim_cur, (rlim_t)ROOM_FOR_MAIN_STACK);
    }
    return (stack_range){top - size, size};
}

bool lc_signal_stack_begin_thread(size_t stack_size) {
    if (stacks.own.size) return true;
    stack_t current;
    if (sigaltstack(NULL, &current) != 0 || !has_own_stack()) return false;
    take_over_earlier_handlers();
    stacks.ordinary = ordinary_stack(stack_size);
    stacks.programs = range_of(&current);
    if (has_plain_flags(&current)) use_own_stack();
    return true;
}

/* The program's stack is not put back, because a last sample may be on its way. */
void lc_signal_stack_end_thread(void) {
    stack_t current;
    if (!stacks.own.size || sigaltstack(NULL, &current) != 0) return;
    if (is_own(&current) && sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) != 0) return;
    stack_range own = stacks.own;
    stacks.own = (stack_range){0};
    lc_unmap(lc_pointer_to(own.start), own.size);
}

void lc_signal_stack_give_back(void) {
    struct sigaction action;
    for (int signal = 1; signal < NSIG; signal++) {
        if (sigaction(signal, NULL, &action) != 0 || action.sa_sigaction != start_handler) continue;
        action.sa_sigaction = kept[signal].handler;
        set_bits(&action.sa_mask, kept[signal].mask);
        sigaction(signal, &action, NULL);
    }
    stack_t current, programs = {.ss_sp = lc_pointer_to(stacks.programs.start), .ss_size = stacks.programs.size};
    if (!programs.ss_size) programs.ss_flags = SS_DISABLE;
    if (sigaltstack(NULL, &current) == 0 && is_own(&current) && sigaltstack(&programs, NULL) == 0)
        stacks.own = (stack_range){0};
}

bool lc_is_on_signal_stack(void) {
    stack_t current;
    if (is_on(stacks.programs, (uintptr_t)&current)) return true;
    return syscall(SYS_sigaltstack, NULL, &current) == 0 && (current.ss_flags & SS_ONSTACK);
}

const lc_hook lc_signal_stack_hooks[] = {
    LC_HOOK(sigaction),
    LC_HOOK(sigaltstack),
    HANDLER_SETTERS(LC_HOOK_ROW){0},
};
