/* Truth: each mode does its work in spin(), and ends with status 0.
   Usage: alternate_stacks freed|disarming|returned|thread|handlers|overflow|roomy|coroutine|waits|vfork|switching */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "burn.h"

enum { BYTES = 65536, AUTODISARM = INT32_MIN };

static char stack[BYTES];
static int stack_flags;
static sigjmp_buf recovery;

NOINLINE void spin(void) {
#ifdef WITHOUT_LIBC
    BURN_SECONDS(0.3); /* long enough to be found from outside */
#endif
    BURN(100000000);
}

static void use_stack(void *start) {
    stack_t wanted = {.ss_sp = start, .ss_size = BYTES, .ss_flags = stack_flags};
#ifdef WITHOUT_LIBC
    long call = SYS_sigaltstack;
    __asm__ volatile("syscall" : "+a"(call) : "D"(&wanted), "S"(NULL) : "rcx", "r11", "memory");
    REQUIRE(call == 0);
#else
    REQUIRE(sigaltstack(&wanted, NULL) == 0);
#endif
}

static void handle(int number, void (*handler)(int), int flags) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK | flags}, found;
    sigaddset(&action.sa_mask, SIGHUP);
    REQUIRE(sigaction(number, &action, NULL) == 0 && sigaction(number, NULL, &found) == 0);
    REQUIRE(found.sa_handler == handler && sigismember(&found.sa_mask, SIGHUP) && !sigismember(&found.sa_mask, SIGINT));
}

static void spin_beside(volatile char *data) {
    for (int i = 0; i < BYTES; i++) data[i] = 1;
    spin();
    for (int i = 0; i < BYTES; i++) REQUIRE(data[i] == 1);
}

/* Memory that was an alternate stack is used again, which is harmless while no handler runs. */
static void *freed(void *unused) {
    handle(SIGSEGV, exit, 0);
    void *memory = malloc(BYTES);
    use_stack(memory);
    free(memory);
    spin_beside(malloc(BYTES));
    return unused;
}

static NOINLINE void use_local_memory(int as_stack) {
    char memory[BYTES];
    if (as_stack) use_stack(memory);
    if (!as_stack) spin_beside(memory);
}

static int is_blocked(int number) {
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    return sigismember(&blocked, number);
}

static int is_on_stack(void) {
    stack_t now;
    REQUIRE(sigaltstack(NULL, &now) == 0 && now.ss_sp == stack && now.ss_size == BYTES);
    REQUIRE(((uintptr_t)&now - (uintptr_t)stack < BYTES) == (now.ss_flags == SS_ONSTACK));
    return now.ss_flags;
}

static volatile int handled;

static void inner(int number) {
    REQUIRE(is_on_stack() && !is_blocked(number) && is_blocked(SIGUSR1));
    handled++;
}

static void outer(int number) {
    volatile int mine = number;
    REQUIRE(is_on_stack() && is_blocked(number) && is_blocked(SIGHUP) && !is_blocked(SIGINT));
    REQUIRE(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == -1 && errno == EPERM);
    raise(SIGUSR2);
    spin();
    REQUIRE(mine == number);
}

static void handlers(void) {
    REQUIRE(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = 100}, NULL) == -1 && errno == ENOMEM);
    use_stack(stack);
    handle(SIGUSR1, outer, 0);
    handle(SIGUSR2, inner, SA_NODEFER);
    raise(SIGUSR1);
    REQUIRE(handled == 1 && !is_on_stack() && !is_blocked(SIGUSR1) && signal(SIGUSR1, SIG_DFL) == outer);
}

static void recover(int number) {
    REQUIRE(is_on_stack());
    siglongjmp(recovery, number);
}

static NOINLINE int descend(volatile int depth) {
    volatile char room[500];
    room[0] = 0;
    return depth < 0 ? 0 : descend(depth + 1) + room[0];
}

static void *overflow(void *unused) {
    use_stack(stack);
    handle(SIGSEGV, recover, 0);
    for (volatile int i = 0; i < 3; i++)
        if (!sigsetjmp(recovery, 1)) descend(0);
    spin();
    return unused;
}

static void use_a_megabyte(int number) {
    volatile char room[1 << 20];
    for (size_t i = sizeof room; i--;) room[i] = (char)number;
    spin();
}

/* With no alternate stack, a handler that asks for one has the whole of the thread's. */
static void *roomy(void *unused) {
    handle(SIGUSR1, use_a_megabyte, 0);
    raise(SIGUSR1);
    return unused;
}

static jmp_buf coroutine;

static void start_coroutine(int number) {
    (void)number;
    if (!_setjmp(coroutine)) return;
    spin();
    siglongjmp(recovery, 1);
}

static void expect_mask_of_wait(int number) {
    REQUIRE(is_blocked(number) && is_blocked(SIGTERM) && !is_blocked(SIGINT));
    handled++;
}

static void expect_usual_mask(int number) {
    REQUIRE(is_blocked(number) && is_blocked(SIGINT) && !is_blocked(SIGTERM));
    handled++;
}

static void waits(void) {
    sigset_t usual, waiting;
    sigemptyset(&usual), sigaddset(&usual, SIGUSR1), sigaddset(&usual, SIGINT);
    sigemptyset(&waiting), sigaddset(&waiting, SIGTERM);
    sigprocmask(SIG_SETMASK, &usual, NULL);
    handle(SIGUSR1, expect_mask_of_wait, 0);
    handle(SIGUSR2, expect_usual_mask, 0);
    raise(SIGUSR1), sigsuspend(&waiting);
    raise(SIGUSR1), pselect(0, NULL, NULL, NULL, NULL, &waiting);
    raise(SIGUSR1), ppoll(NULL, 0, NULL, &waiting);
    raise(SIGUSR1), epoll_pwait(epoll_create1(0), &(struct epoll_event){0}, 1, -1, &waiting);
    raise(SIGUSR2);
    REQUIRE(handled == 5 && is_blocked(SIGINT) && !is_blocked(SIGTERM));
    spin();
}

static void count_on_stack(int number) {
    handled += number && is_on_stack();
}

/* Linux lets the child make these calls, though POSIX does not promise it. */
static void change_both_in_child(void) {
    use_stack(stack);
    handle(SIGUSR1, count_on_stack, 0);
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    if (!vfork()) {
        handle(SIGUSR1, exit, 0);
        _exit(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL));
    }
    // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    raise(SIGUSR1);
    REQUIRE(handled == 1);
    spin();
}

static ucontext_t scheduler, task;

static void yield(int number) {
    volatile int mine = number;
    REQUIRE(swapcontext(&task, &scheduler) == 0 && mine == number);
}

static void run_task(void) {
    raise(SIGUSR1);
    handled++;
}

/* As preemptive coroutines do: the handler's frame waits on the task's stack while other code runs. */
static void switch_in_handler(void) {
    handle(SIGUSR1, yield, 0);
    REQUIRE(getcontext(&task) == 0);
    task.uc_stack = (stack_t){.ss_sp = stack, .ss_size = BYTES};
    task.uc_link = &scheduler;
    makecontext(&task, run_task, 0);
    REQUIRE(swapcontext(&scheduler, &task) == 0);
    spin();
    REQUIRE(swapcontext(&scheduler, &task) == 0 && handled == 1);
}

static void in_thread(void *(*work)(void *)) {
    pthread_t thread;
    pthread_attr_t attributes;
    REQUIRE(pthread_attr_init(&attributes) == 0 && pthread_attr_setstacksize(&attributes, 2 << 20) == 0);
    REQUIRE(pthread_create(&thread, &attributes, work, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    if (!strcmp(argv[1], "freed")) freed(NULL);
    if (!strcmp(argv[1], "disarming")) stack_flags = AUTODISARM, freed(NULL);
    if (!strcmp(argv[1], "returned")) use_local_memory(1), use_local_memory(0);
    if (!strcmp(argv[1], "thread")) in_thread(freed);
    if (!strcmp(argv[1], "handlers")) handlers();
    if (!strcmp(argv[1], "overflow")) in_thread(overflow);
    if (!strcmp(argv[1], "roomy")) roomy(NULL), in_thread(roomy);
    if (!strcmp(argv[1], "waits")) waits();
    if (!strcmp(argv[1], "vfork")) change_both_in_child();
    if (!strcmp(argv[1], "switching")) switch_in_handler();
    /* As GNU Pth and QEMU make one: a handler's stack becomes the coroutine's. */
    if (!strcmp(argv[1], "coroutine") && !sigsetjmp(recovery, 1)) {
        use_stack(stack);
        handle(SIGUSR1, start_coroutine, 0);
        raise(SIGUSR1);
        REQUIRE(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
        _longjmp(coroutine, 1);
    }
}
