#include "support/unit.h"

#include <linux/seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/process/seccomp_filter.h"
#include "arch/arch.h"
#include "base/hash.h"
#include "base/memory.h"

#include LC_ARCH_HEADER(system_calls.h)

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define IF(test, value, yes, no) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, yes, no)
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_##action)
#define FILTER(rules) (&(struct sock_fprog){LC_COUNT_OF(rules), rules})

TEST(a_list_of_forbidden_calls_allows_the_agent_unless_it_has_one_of_ours) {
    struct sock_filter rules[] = {LOAD(arch),    IF(BPF_JEQ, LC_AUDIT_ARCH, 0, 3),
                                  LOAD(nr),      IF(BPF_JEQ, SYS_mount, 1, 0),
                                  RETURN(ALLOW), RETURN(KILL)};
    assert_true(lc_filter_allows_agent(FILTER(rules)));
    rules[3].k = SYS_timer_create;
    assert_false(lc_filter_allows_agent(FILTER(rules)));
}

TEST(a_call_that_depends_on_its_arguments_is_not_sure) {
    struct sock_filter rules[] = {LOAD(nr),      IF(BPF_JEQ, SYS_prctl, 0, 2),
                                  LOAD(args),    IF(BPF_JEQ, PR_GET_NAME, 0, 1),
                                  RETURN(ALLOW), RETURN(ERRNO)};
    assert_false(lc_filter_allows(FILTER(rules), SYS_prctl));
    assert_true(lc_filter_allows(FILTER(rules), SYS_read));
}

TEST(a_filter_that_runs_past_its_end_allows_nothing) {
    struct sock_filter rules[] = {BPF_STMT(BPF_JMP | BPF_JA, UINT32_MAX), RETURN(ALLOW)};
    assert_false(lc_filter_allows(FILTER(rules), SYS_read));
}

static bool kernel_allows(const struct sock_fprog *filter, int call) {
    pid_t child = fork();
    if (child == 0) {
        if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, filter))
            (void)raise(SIGKILL);
        syscall(SYS_exit_group, syscall(call) < 0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status) == 0;
}

TEST(random_filters_are_read_as_the_kernel_runs_them) {
    static const int calls[] = {SYS_getpid, SYS_gettid, SYS_getppid, SYS_sched_yield};
    static const uint16_t tests[] = {BPF_JEQ, BPF_JGT, BPF_JGE, BPF_JSET};
    enum { FIRST = 2, LAST = 9 };
    for (uint64_t seed = 1, random; seed <= 100; seed++) {
        struct sock_filter rules[] = {LOAD(nr), IF(BPF_JEQ, SYS_exit_group, LAST - FIRST, 0), [LAST] = RETURN(ALLOW),
                                      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | 1)};
        random = seed;
        for (unsigned i = FIRST; i < LAST; i++) {
            random = lc_hash_word(random);
            rules[i] = (struct sock_filter)IF(tests[random % 4], calls[(random >> 8) % 4],
                                              (random >> 16) % (LAST + 1 - i), (random >> 32) % (LAST + 1 - i));
        }
        int call = calls[seed % 4];
        assert_int_equal(lc_filter_allows(FILTER(rules), call), kernel_allows(FILTER(rules), call));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_list_of_forbidden_calls_allows_the_agent_unless_it_has_one_of_ours),
        cmocka_unit_test(a_call_that_depends_on_its_arguments_is_not_sure),
        cmocka_unit_test(a_filter_that_runs_past_its_end_allows_nothing),
        cmocka_unit_test(random_filters_are_read_as_the_kernel_runs_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
