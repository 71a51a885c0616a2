/* Truth: works in before(), restricts itself, works in after(), prints "done" and ends with status 0.
   Usage: restricted prctl|seccomp|strict|threads|fork|exec|harmless|signals [MILLIONS OF STEPS]
   `threads` restricts four busy threads at once. `harmless` forbids only `mount`. It and `exec` go on in the program
   that $THEN names, or else in this one. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

static long steps;
static atomic_bool is_restricted;

NOINLINE void before(void) {
    BURN(steps / 2);
}

NOINLINE void after(void) {
    BURN(steps);
}

static const int to_finish[] = {SYS_write, SYS_exit, SYS_exit_group, -1};
static const int for_threads[] = {SYS_futex, SYS_madvise, SYS_rt_sigprocmask, SYS_munmap, -1};
static const int for_fork[] = {SYS_clone, SYS_set_robust_list, SYS_wait4, -1};
static const int for_loader[] = {SYS_execve,
                                 SYS_readlink,
                                 SYS_brk,
                                 SYS_access,
                                 SYS_openat,
                                 SYS_fstat,
                                 SYS_newfstatat,
                                 SYS_mmap,
                                 SYS_close,
                                 SYS_read,
                                 SYS_pread64,
                                 SYS_mprotect,
                                 SYS_munmap,
                                 SYS_arch_prctl,
                                 SYS_rseq,
                                 SYS_prlimit64,
                                 SYS_set_tid_address,
                                 SYS_set_robust_list,
                                 -1};
static const int only_mount[] = {SYS_mount, -1}, none[] = {-1};

/* The calls of both lists get one action, and all others get the other. */
static struct sock_fprog *filter(const int *first, const int *second, bool allows_listed) {
    static struct sock_filter rules[100] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
    static struct sock_fprog program = {1, rules};
    const struct sock_filter actions[] = {BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
                                          BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    for (int list = 0; list < 2; list++)
        for (const int *call = list ? second : first; *call >= 0; call++) {
            rules[program.len++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, *call, 0, 1);
            rules[program.len++] = actions[allows_listed];
        }
    rules[program.len++] = actions[!allows_listed];
    return &program;
}

#ifdef WITHOUT_LIBC
/* Without optimisation, the number of the call is not beside the instruction. */
static inline long call_kernel(long call, long first, long second, void *third) {
    register long fourth __asm__("r10") = 0, fifth __asm__("r8") = 0;
    __asm__ volatile("syscall"
                     : "+a"(call)
                     : "D"(first), "S"(second), "d"(third), "r"(fourth), "r"(fifth)
                     : "rcx", "r11", "memory");
    return call;
}
#else
#define call_kernel(call, first, second, third) syscall(call, first, second, third, 0, 0)
#endif

static void install(struct sock_fprog *program, int flags) {
    REQUIRE(call_kernel(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, program) == 0);
}

static void *work(void *started) {
    pthread_barrier_wait(started);
    while (!is_restricted) BURN(1000);
    after();
    return NULL;
}

static void restrict_threads(void) {
    pthread_t threads[4];
    pthread_barrier_t started;
    pthread_barrier_init(&started, NULL, 5);
    steps /= 4;
    for (int i = 0; i < 4; i++) REQUIRE(pthread_create(&threads[i], NULL, work, &started) == 0);
    pthread_barrier_wait(&started);
    before();
    install(filter(to_finish, for_threads, true), SECCOMP_FILTER_FLAG_TSYNC);
    is_restricted = true;
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
}

static void restrict_and_fork(void) {
    install(filter(to_finish, for_fork, true), 0);
    int status;
    pid_t child = fork();
    if (child == 0) exit(3);
    REQUIRE(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 3);
}

int main(int argc, char **argv) {
    REQUIRE(argc > 1);
    const char *mode = argv[1];
    steps = arg_or(argc, argv, 2, 200) * 1000000;
    if (strcmp(mode, "again") != 0) {
        REQUIRE(call_kernel(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1, NULL) == 0);
        if (getenv("ALSO_BY_LIBC")) REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
        /* As libseccomp asks what the kernel supports. */
        REQUIRE(syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 1, NULL) < 0);
        REQUIRE(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, NULL) < 0);
        before();
    }
    bool is_harmless = strcmp(mode, "harmless") == 0, is_strict = strcmp(mode, "strict") == 0;
    if (strcmp(mode, "prctl") == 0)
        REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, filter(to_finish, none, true)) == 0);
    if (strcmp(mode, "seccomp") == 0) install(filter(to_finish, none, true), 0);
    if (is_strict) REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
    if (strcmp(mode, "threads") == 0) restrict_threads();
    if (strcmp(mode, "fork") == 0) restrict_and_fork();
    if (strcmp(mode, "signals") == 0) REQUIRE(setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){0, 0}) == 0);
    if (is_harmless || strcmp(mode, "exec") == 0) {
        install(is_harmless ? filter(only_mount, none, false) : filter(to_finish, for_loader, true), 0);
        const char *then = getenv("THEN");
        execl(then ? then : argv[0], argv[0], "again", argv[2], NULL);
        return 1;
    }
    after();
    REQUIRE(write(STDOUT_FILENO, "done\n", 5) == 5);
    if (is_strict) syscall(SYS_exit, 0);
}
