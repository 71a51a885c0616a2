/* Allocates at awkward moments. Truth: each function that is named for a moment makes 100 allocations when it is
   called. Usage: alloc_moments SCENE */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "keep.h"

/* NOLINTBEGIN(clang-analyzer-*,bugprone-signal-handler,cert-sig30-c): on purpose */

#define MOMENT(name)                                                                                                   \
    NOINLINE void name(void) {                                                                                         \
        CHURN(100, 48);                                                                                                \
        NO_TAIL_CALL();                                                                                                \
    }

__attribute__((constructor)) MOMENT(before_main) __attribute__((destructor)) MOMENT(in_destructor) MOMENT(at_exit)
    MOMENT(in_last_flush) MOMENT(in_handler) MOMENT(in_child) MOMENT(before_end)

        static ssize_t write_last(void *cookie, const char *bytes, size_t size) {
    (void)cookie, (void)bytes;
    in_last_flush();
    return (ssize_t)size;
}

static void on_signal(int number) {
    (void)number;
    in_handler();
}

NOINLINE void in_dlsym(void) {
    REQUIRE(!dlsym(RTLD_DEFAULT, "no_such_name") && dlerror());
    void *(*found)(size_t) = dlsym(RTLD_NEXT, "malloc");
    free(keep(found(1 << 20)));
    NO_TAIL_CALL();
}

static void edges(void) {
    REQUIRE(atexit(at_exit) == 0);
    fputc('x', fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_last}));
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    in_dlsym();
}

static volatile sig_atomic_t alarms;

/* Its size is another than the loop's, so that glibc serves the two from separate lists of its cache. */
static void on_alarm(int number) {
    on_signal(number);
    alarms++;
}

static void storm(void) {
    in_handler();
    CHURN(1, 500);
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    while (alarms < 200) CHURN(1, 500);
    signal(SIGALRM, SIG_IGN);
    printf("%d\n", alarms + 1);
}

static void *churn(void *unused) {
    for (;;) CHURN(1, 64);
    return unused;
}

static void must_succeed(pid_t child) {
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

/* Twenty children of fork, while another thread allocates, and one of vfork. */
static void forks(const char *self) {
    pthread_t thread;
    pthread_create(&thread, NULL, churn, NULL);
    for (int i = 0; i < 20; i++) {
        pid_t child = fork();
        if (!child) in_child(), _exit(0);
        must_succeed(child);
    }
    pid_t child = vfork();
    if (!child) execl(self, self, "exec", NULL), _exit(1);
    must_succeed(child);
}

static void fork_without_handlers(void) {
    void *inherited = keep(malloc(1 << 20));
    pid_t child = _Fork();
    if (!child) free(inherited), in_child(), _exit(0);
    must_succeed(child);
}

/* 2^DEPTH allocations, each with a stack of its own. */
NOINLINE void branch(int depth) {
    if (!depth) {
        CHURN(1, 16);
    } else {
        branch(depth - 1);
        branch(depth - 1);
    }
    NO_TAIL_CALL();
}

static void many_stacks(void) {
    REQUIRE(write(STDOUT_FILENO, "ready\n", 6) == 6 && getchar() == '\n');
    branch(17);
    puts("done");
}

static void own_allocator(void) {
    enum { SIZE = 256 << 20 };
    memset(keep(sbrk(SIZE)), 1, SIZE);
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
#define SCENE(name) if (strcmp(argv[1], name) == 0)
    SCENE("edges") edges();
    SCENE("storm") storm();
    SCENE("forks") forks(argv[0]);
    SCENE("_Fork") fork_without_handlers();
    SCENE("stacks") many_stacks();
    SCENE("sbrk") own_allocator();
    before_end();
    SCENE("exec") execl(argv[0], argv[0], "_exit", NULL);
    SCENE("_exit") _exit(0);
    SCENE("quick_exit") quick_exit(0);
    SCENE("killed") {
        BURN_SECONDS(0.2);
        raise(SIGKILL);
    }
}
/* NOLINTEND(clang-analyzer-*,bugprone-signal-handler,cert-sig30-c) */
