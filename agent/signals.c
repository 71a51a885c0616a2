#include "agent/signals.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "agent/x86_64/kernel_action.h"
#include "unwind/unwind.h"
#include "wire/records.h"

#define SAMPLE_BIT (UINT64_C(1) << (LC_SAMPLE_SIGNAL - 1))

enum {
    AUXV_SIGNAL_FRAME_BYTES = 51, /* AT_MINSIGSTKSZ, which older headers lack */
    USUAL_SIGNAL_FRAME_BYTES = 3584,
    HANDLER_BYTES = LC_UNWIND_STACK_BYTES + 2048,
    ROOMY_STACK_BYTES = 256 << 10,
};

static lc_sample_handler *take_sample;
static lc_signal_handler *_Atomic glibc_handler;
/* We prefer the alternate stack, since a coroutine's own may be tiny. */
static _Atomic int handler_flags = SA_RESTART | SA_ONSTACK;
/* Some alternate stack may lack room for both the program's handler and ours. */
static atomic_bool stacks_are_tight;

static void on_signal(int signal, siginfo_t *info, void *context) {
    if (info->si_code == SI_TIMER || info->si_code == POLL_IN) {
        int saved = errno;
        take_sample(info->si_code == SI_TIMER ? info->si_value.sival_ptr : NULL, context);
        errno = saved;
        return;
    }
    lc_signal_handler *next = glibc_handler;
    if (next) next(signal, info, context);
}

static void set_handler(void) {
    lc_signal_handler *current = lc_kernel_handler_of(LC_SAMPLE_SIGNAL);
    if (current && current != on_signal) glibc_handler = current;
    lc_kernel_set_handler(LC_SAMPLE_SIGNAL, on_signal, handler_flags);
}

void lc_signals_reclaim(void) {
    if (!glibc_handler) set_handler();
}

bool lc_signals_hold(bool held) {
    uint64_t signals = SAMPLE_BIT, before = 0;
    syscall(SYS_rt_sigprocmask, held ? SIG_BLOCK : SIG_UNBLOCK, &signals, &before, sizeof signals);
    return before & SAMPLE_BIT;
}

/* sigaddset refuses our signal too. */
static void set_sample_bit(sigset_t *set, bool wanted) {
    uint64_t bits;
    memcpy(&bits, set, sizeof bits);
    bits = wanted ? bits | SAMPLE_BIT : bits & ~SAMPLE_BIT;
    memcpy(set, &bits, sizeof bits);
}

/* The kernel kills a process whose stack has no room for a signal frame, before any handler could decline. So where
   stacks are tight, a sample waits until the program's handler has returned. */
static int hooked_sigaction(int signal, const struct sigaction *action, struct sigaction *before) {
    struct sigaction guarded;
    if (action && (action->sa_flags & SA_ONSTACK) && stacks_are_tight) {
        guarded = *action;
        set_sample_bit(&guarded.sa_mask, true);
        action = &guarded;
    }
    int result = sigaction(signal, action, before);
    if (result == 0 && before && (before->sa_flags & SA_ONSTACK)) set_sample_bit(&before->sa_mask, false);
    return result;
}

static void make_room_for(const stack_t *stack) {
    if ((stack->ss_flags & SS_DISABLE) || stack->ss_size >= ROOMY_STACK_BYTES) return;
    int saved = errno;
    size_t frame_bytes = getauxval(AUXV_SIGNAL_FRAME_BYTES);
    if (stack->ss_size < (frame_bytes ? frame_bytes : USUAL_SIGNAL_FRAME_BYTES) + HANDLER_BYTES) {
        handler_flags = SA_RESTART;
        set_handler();
    }
    if (!atomic_exchange(&stacks_are_tight, true)) {
        struct sigaction action;
        for (int signal = 1; signal < NSIG; signal++)
            if (sigaction(signal, NULL, &action) == 0 && (action.sa_flags & SA_ONSTACK))
                hooked_sigaction(signal, &action, NULL);
    }
    errno = saved;
}

static int hooked_sigaltstack(const stack_t *stack, stack_t *before) {
    if (stack) make_room_for(stack);
    return sigaltstack(stack, before);
}

/* A timer that notifies by thread may have glibc create the process's first. */
static int hooked_timer_create(clockid_t clock, struct sigevent *event, timer_t *timer) {
    int result = timer_create(clock, event, timer);
    if (result == 0) lc_signals_reclaim();
    return result;
}

const lc_hook lc_signal_hooks[] = {LC_HOOK(sigaction), LC_HOOK(sigaltstack), LC_HOOK(timer_create), {0}};

void lc_signals_install(lc_sample_handler *handler) {
    take_sample = handler;
    set_handler();
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0) make_room_for(&stack);
    /* A parent that blocked everything by system call has passed its mask on to us. */
    lc_signals_hold(false);
}
