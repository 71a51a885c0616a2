#include "agent/process/restrictions.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/process/children.h"
#include "agent/process/ptracer.h"
#include "agent/process/seccomp_filter.h"
#include "agent/process/shutdown.h"
#include "agent/process/unseen_calls.h"
#include "agent/support/probe.h"
#include "agent/support/state.h"

/* Libraries pass a bad filter on purpose, to learn from the error what the kernel supports. */
static bool would_forbid_agent(uint64_t address) {
    const struct sock_fprog *filter = lc_pointer_to(address);
    return lc_is_readable(address, sizeof *filter) && filter->len &&
           lc_is_readable((uintptr_t)filter->filter, filter->len * sizeof *filter->filter) &&
           !lc_filter_allows_agent(filter);
}

/* Makes a call that turns seccomp on. */
static long restrict_calls(long call, const long words[5], bool is_strict) {
    int saved = errno;
    if (!lc_agent_has_stopped() && (is_strict || would_forbid_agent((uint64_t)words[2])))
        lc_agent_stop(LC_STOPPED_BY_FILTER);
    errno = saved;
    long result = syscall(call, words[0], words[1], words[2], words[3], words[4]);
    if (result >= 0) lc_children_trust_filters();
    return result;
}

/* A program gives up new privileges just before it installs a filter. If it can install one where no hook would see
   it, this is the last chance to stop. */
static void before_giving_up_privileges(void) {
    int saved = errno;
    if (!lc_agent_has_stopped() && lc_could_install_unseen_filter()) lc_agent_stop(LC_STOPPED_BY_UNSEEN_FILTER);
    errno = saved;
}

static bool is_own_pid(pid_t pid) {
    return pid == 0 || pid == getpid();
}

static void before_limit(pid_t pid, int resource, const struct rlimit *limit) {
    if (resource != RLIMIT_SIGPENDING || lc_agent_has_stopped()) return;
    int saved = errno;
    if (lc_is_readable((uintptr_t)limit, sizeof *limit) && limit->rlim_cur < LC_FEWEST_PENDING_SIGNALS &&
        is_own_pid(pid))
        lc_agent_stop(LC_STOPPED_BY_FEW_SIGNALS);
    errno = saved;
}

static int hooked_prctl(int option, long second, long third, long fourth, long fifth) {
    if (option == PR_SET_NO_NEW_PRIVS) before_giving_up_privileges();
    if (option == PR_SET_PTRACER) lc_ptracer_is_programs();
    if (option != PR_SET_SECCOMP) return prctl(option, second, third, fourth, fifth);
    return (int)restrict_calls(SYS_prctl, (long[]){option, second, third, fourth, fifth},
                               second == SECCOMP_MODE_STRICT);
}

static __attribute__((noinline)) long watched_syscall(long call, long first, long second, long third, long fourth,
                                                      long fifth) {
    bool is_strict = (unsigned)first == SECCOMP_SET_MODE_STRICT && !(unsigned)second && !third;
    if (call == SYS_prctl) return hooked_prctl((int)first, second, third, fourth, fifth);
    if (call == SYS_seccomp && (is_strict || (unsigned)first == SECCOMP_SET_MODE_FILTER))
        return restrict_calls(call, (long[]){first, second, third, 0, 0}, is_strict);
    if (call == SYS_setrlimit) before_limit(0, (int)first, lc_pointer_to((uint64_t)second));
    if (call == SYS_prlimit64) before_limit((pid_t)first, (int)second, lc_pointer_to((uint64_t)third));
    return syscall(call, first, second, third, fourth, fifth);
}

/* glibc has no function for seccomp(2), so libseccomp and its like come through here. Both calls are jumps. */
static long hooked_syscall(long call, long first, long second, long third, long fourth, long fifth, long sixth) {
    if (call == SYS_seccomp || call == SYS_prctl || call == SYS_setrlimit || call == SYS_prlimit64)
        return watched_syscall(call, first, second, third, fourth, fifth);
    return syscall(call, first, second, third, fourth, fifth, sixth);
}

static int hooked_setrlimit(int resource, const struct rlimit *limit) {
    before_limit(0, resource, limit);
    return setrlimit((unsigned)resource, limit);
}

static int hooked_prlimit(pid_t pid, int resource, const struct rlimit *limit, struct rlimit *before) {
    before_limit(pid, resource, limit);
    return prlimit(pid, (unsigned)resource, limit, before);
}

const lc_hook lc_restriction_hooks[] = {
    LC_HOOK(prctl),
    LC_HOOK(syscall),
    LC_HOOK(setrlimit),
    LC_HOOK(prlimit),
    {.name = "setrlimit64", .replacement = (lc_any_function *)hooked_setrlimit},
    {.name = "prlimit64", .replacement = (lc_any_function *)hooked_prlimit},
    {0},
};
