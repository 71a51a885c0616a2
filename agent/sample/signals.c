#include "agent/sample/signals.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/support/state.h"
#include "arch/signals.h"

static lc_sample_handler *take_sample;
static lc_signal_handler *_Atomic glibc_handler;

static bool is_sample(const siginfo_t *info) {
    return info->si_code == SI_TIMER || info->si_code == POLL_IN;
}

static void on_signal(int signal, siginfo_t *info, void *context) {
    if (is_sample(info)) {
        int saved = errno;
        bool from_timer = info->si_code == SI_TIMER;
        take_sample(from_timer ? info->si_value.sival_ptr : NULL, from_timer ? -1 : info->si_fd, context);
        errno = saved;
        return;
    }
    lc_signal_handler *next = glibc_handler;
    if (next) next(signal, info, context);
}

static void set_handler(void) {
    if (lc_agent_has_stopped()) return;
    lc_signal_handler *current = lc_kernel_handler_of(LC_SAMPLE_SIGNAL);
    if (current && current != on_signal) glibc_handler = current;
    lc_kernel_set_handler(LC_SAMPLE_SIGNAL, on_signal, SA_RESTART | SA_ONSTACK);
}

void lc_signals_reclaim(void) {
    if (!glibc_handler) set_handler();
}

bool lc_signals_hold(bool held) {
    uint64_t signals = LC_SAMPLE_BIT, before = 0;
    syscall(SYS_rt_sigprocmask, held ? SIG_BLOCK : SIG_UNBLOCK, &signals, &before, sizeof signals);
    return before & LC_SAMPLE_BIT;
}

/* In any of these glibc may create the process's first thread. None takes more than four words. */
#define THREAD_STARTERS(X)                                                                                             \
    X(timer_create)                                                                                                    \
    X(mq_notify) X(getaddrinfo_a) X(aio_read) X(aio_read64) X(aio_write) X(aio_write64) X(lio_listio) X(lio_listio64)

#define DEFINE_RECLAIMING_HOOK(name)                                                                                   \
    static lc_original original_##name;                                                                                \
    static int hooked_##name(long first, long second, long third, long fourth) {                                       \
        int result = ((int (*)(long, long, long, long))original_##name.function)(first, second, third, fourth);        \
        lc_signals_reclaim();                                                                                          \
        return result;                                                                                                 \
    }

THREAD_STARTERS(DEFINE_RECLAIMING_HOOK)

const lc_hook lc_signal_hooks[] = {THREAD_STARTERS(LC_HOOK_ROW){0}};

void lc_signals_install(lc_sample_handler *handler) {
    take_sample = handler;
    set_handler();
    /* A parent that blocked everything by system call has passed its mask on to us. */
    lc_signals_hold(false);
}
