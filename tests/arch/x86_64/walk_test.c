/* Walks real stacks. The expected frames come from the compiler, which knows each return address, and from libdw. */
#include <alloca.h>
#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "frames.h"
#include "self.h"
#include "support/unit.h"

#define FRAME __attribute__((noinline)) static
#define MY_CALL_SITE ((uintptr_t)__builtin_return_address(0) - 1)

enum { DEEP = 20000, CAPACITY = DEEP + 100, STACK_BYTES = 1 << 18, PAINT = 0xa5 };

static uint64_t frames[CAPACITY];
static lc_unwind_result result;
static lc_registers registers;
static uint32_t known_registers;
static uint64_t call_site;
static size_t most_stack_used;

static int reset(void **state UNUSED) {
    known_registers = UINT32_MAX;
    result = (lc_unwind_result){0};
    self_survey();
    return 0;
}

/* It measures the stack that it takes, by painting. */
static void walk(void) {
    enum { PAINTED_BYTES = 2 * LC_UNWIND_STACK_BYTES };
    lc_unwind_target target = self_target();
    volatile uint8_t *top;
    __asm__ volatile("mov %%rsp, %0" : "=r"(top));
    volatile uint8_t *lowest = top - PAINTED_BYTES;
    for (volatile uint8_t *byte = lowest; byte < top; byte++) *byte = PAINT;
    result = lc_unwind(&target, &registers, frames, CAPACITY);
    while (*lowest == PAINT) lowest++;
    if ((size_t)(top - lowest) > most_stack_used) most_stack_used = (size_t)(top - lowest);
}

static void walk_from_signal(int number UNUSED, siginfo_t *info UNUSED, void *context) {
    lc_registers_from_signal(&registers, context);
    registers.known &= known_registers;
    for (unsigned i = 0; i < LC_REGISTERS; i++)
        if (!lc_register_is_known(&registers, i)) registers.value[i] = 0;
    walk();
}

static void handle(int number, void (*handler)(int, siginfo_t *, void *), int flags) {
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
    assert_int_equal(sigaction(number, &action, NULL), 0);
}

FRAME void sample(void) {
    self_survey();
    handle(SIGUSR1, walk_from_signal, 0);
    raise(SIGUSR1);
}

static uint32_t place_of(uint64_t address) {
    uint32_t place = 0;
    while (place < result.count && frames[place] != address) place++;
    return place;
}

static void assert_complete_through_call_site(void) {
    assert_true(result.complete);
    assert_true(place_of(call_site) < result.count);
}

FRAME void recurse(unsigned depth, void (*leaf)(void)) {
    if (depth == 1) call_site = MY_CALL_SITE;
    if (depth)
        recurse(depth - 1, leaf);
    else
        leaf();
}

TEST(a_deep_stack_is_whole) {
    recurse(DEEP, sample);
    uint32_t repeats = 0;
    for (uint32_t i = 0; i < result.count; i++) repeats += frames[i] == call_site;
    assert_int_equal(repeats, DEEP);
    assert_true(result.complete);
}

TEST(a_stack_that_does_not_fit_is_not_complete) {
    recurse(CAPACITY, sample);
    assert_int_equal(result.count, CAPACITY);
    assert_false(result.complete);
}

static void *thread_body(void *unused) {
    recurse(3, sample);
    return unused;
}

TEST(a_thread_has_a_root) {
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, thread_body, NULL), 0);
    pthread_join(thread, NULL);
    assert_complete_through_call_site();
}

TEST(an_undefined_return_column_is_a_root) {
    as_task_start(sample);
    assert_true(result.complete);
    assert_in_range(frames[result.count - 1] - (uintptr_t)as_task_start, 1, 16);
}

static ucontext_t home;

FRAME void coroutine(void) {
    call_site = MY_CALL_SITE;
    sample();
    setcontext(&home);
    __asm__("");
}

static void run_on(uint8_t *stack, void (*function)(void)) {
    static ucontext_t away;
    getcontext(&away);
    away.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    away.uc_link = &home;
    makecontext(&away, function, 0);
    swapcontext(&home, &away);
}

TEST(a_coroutine_ends_where_makecontext_began_it) {
    run_on(guarded_memory(STACK_BYTES), coroutine);
    assert_true(result.complete);
    assert_int_equal(frames[result.count - 1], call_site + 1);
}

static void switch_to_bare_stack(void) {
    start_with_null_return(coroutine, guarded_memory(STACK_BYTES) + STACK_BYTES);
}

TEST(a_null_return_address_ends_a_task) {
    run_on(guarded_memory(STACK_BYTES), switch_to_bare_stack);
    assert_true(result.complete);
    assert_in_range(frames[result.count - 1] - (uintptr_t)coroutine, 1, 64);
}

static void sample_in_handler(int number UNUSED, siginfo_t *info UNUSED, void *context UNUSED) {
    sample();
}

static void raise_second_signal(void) {
    call_site = MY_CALL_SITE + 1;
    raise(SIGUSR2);
}

TEST(a_signal_frame_leads_to_a_lower_or_a_higher_stack) {
    uint8_t *stacks = guarded_memory(2 * STACK_BYTES);
    handle(SIGUSR2, sample_in_handler, SA_ONSTACK);
    for (size_t upper = 0; upper < 2; upper++) {
        sigaltstack(&(stack_t){.ss_sp = stacks + upper * STACK_BYTES, .ss_size = STACK_BYTES}, NULL);
        run_on(stacks + !upper * STACK_BYTES, raise_second_signal);
        assert_complete_through_call_site();
    }
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

/* Single-stepping walks the stack at every instruction of a call. */
static struct {
    uint32_t steps, wrong, outer_count;
    uint64_t return_address;
    caller *subject;
} stepping;

static uint64_t entry_of(caller *function) {
    return (uintptr_t)function;
}

/* The true return address is on top of the stack at the first instruction of the subject. */
static void check_step(int number, siginfo_t *info, void *context) {
    const greg_t *saved = ((ucontext_t *)context)->uc_mcontext.gregs;
    uint64_t pc = (uint64_t)saved[REG_RIP];
    if (pc == entry_of(stepping.subject)) stepping.return_address = *(uint64_t *)saved[REG_RSP];
    if (pc == stepping.return_address) stepping.return_address = 0;
    if (!stepping.return_address) return;

    /* First with a cold cache, which takes the most stack, and then with a warm one. */
    lc_rule_cache_forget(self_target().cache);
    for (int pass = 0; pass < 2; pass++) {
        walk_from_signal(number, info, context);
        uint32_t place = place_of(stepping.return_address - 1);
        if (!stepping.outer_count) stepping.outer_count = result.count - place;
        bool in_subject = place > 0 && place < result.count && frames[place - 1] - entry_of(stepping.subject) < 512;
        stepping.wrong += !result.complete || !in_subject || result.count - place != stepping.outer_count;
    }
    stepping.steps++;
}

FRAME void step_through(caller *subject, void (*callee)(void)) {
    memset(&stepping, 0, sizeof stepping);
    stepping.subject = subject;
    uint8_t *stack = guarded_memory(STACK_BYTES);
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = STACK_BYTES}, NULL);
    handle(SIGTRAP, check_step, SA_ONSTACK);
    self_survey();
    /* This frame hangs from rbp, so the walk goes on only if it has restored that register. */
    *(volatile char *)alloca((uintptr_t)stack % 8 + 1) = 0;
    set_trap_flag();
    subject(callee);
    clear_trap_flag();
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    assert_true(stepping.steps > 5);
    assert_int_equal(stepping.wrong, 0);
}

static void nothing(void) {}

TEST(a_blank_table_is_not_believed) {
    step_through(with_blank_table, nothing);
}

TEST(unrecorded_pushes_of_zero_are_no_root) {
    step_through(with_unrecorded_pushes, nothing);
}

TEST(code_with_no_table_is_read) {
    step_through(with_no_table, nothing);
    step_through(with_only_a_frame_pointer, nothing);
}

TEST(unknown_code_is_walked_by_its_frame_pointer) {
    uint8_t *code = guarded_memory(4096);
    memcpy(code, portable_code, (uintptr_t)portable_code_end - (uintptr_t)portable_code);
    assert_int_equal(mprotect(code, 4096, PROT_READ | PROT_EXEC), 0);
    step_through((caller *)code, nothing);
}

static volatile size_t variable_size = 100;

FRAME void realigned(void (*callee)(void)) {
    _Alignas(64) volatile char aligned[64];
    aligned[0] = 0;
    *(volatile char *)alloca(variable_size) = aligned[0];
    callee();
}

static void read_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    time(NULL);
}

TEST(expressions_the_plt_and_the_vdso_are_followed) {
    step_through(with_saved_stack_pointer, nothing);
    step_through(realigned, read_clock);
}

/* The first call goes through the loader's resolver, whose CFA is in rbx. */
TEST(lazy_binding_is_followed) {
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
    assert_non_null(library);
    void (*unbound_function)(void) = (void (*)(void))dlsym(library, "_ZNSt6chrono3_V212system_clock3nowEv");
    assert_non_null(unbound_function);
    step_through(with_only_a_frame_pointer, unbound_function);
    assert_true(stepping.steps > 200);
}

FRAME void walk_from_trap(void) {
    __asm__ volatile("int3");
}

FRAME void fixed_frame(void) {
    call_site = ((uint64_t *)__builtin_frame_address(0))[1] - 1;
    walk_from_trap();
}

TEST(a_fixed_frame_needs_only_rip_and_rsp) {
    known_registers = 1 << LC_RSP | 1 << LC_RIP;
    handle(SIGTRAP, walk_from_signal, 0);
    void (*volatile through_pointer)(void) = fixed_frame;
    through_pointer();
    assert_complete_through_call_site();
}

FRAME void variable_frame(void) {
    call_site = MY_CALL_SITE;
    memset(alloca(variable_size), 0, variable_size);
    walk_from_trap();
}

FRAME void call_variable_frame(void) {
    variable_frame();
}

FRAME void clear_stack(void) {
    char stale[4096];
    explicit_bzero(stale, sizeof stale);
}

static uint64_t stale_call_site;

FRAME void variable_frame_with_stale_call(void) {
    call_site = MY_CALL_SITE;
    volatile uint64_t *words = alloca(variable_size);
    for (size_t i = 0; i < variable_size / 8; i++) words[i] = i == 3 ? stale_call_site + 1 : 0;
    walk_from_trap();
}

FRAME void earlier_caller(void) {
    variable_frame_with_stale_call();
}

TEST(a_stale_return_address_invents_no_caller) {
    known_registers = 1 << LC_RSP | 1 << LC_RIP;
    handle(SIGTRAP, walk_from_signal, 0);
    earlier_caller();
    stale_call_site = call_site;
    void (*volatile through_pointer)(void) = variable_frame_with_stale_call;
    through_pointer();
    assert_int_equal(place_of(stale_call_site), result.count);
    assert_int_equal(result.complete, place_of(call_site) < result.count);
}

TEST(a_variable_frame_is_found_by_its_call) {
    known_registers = 1 << LC_RSP | 1 << LC_RIP;
    handle(SIGTRAP, walk_from_signal, 0);
    clear_stack();
    call_variable_frame();
    assert_complete_through_call_site();
}

/* libdw walks a stopped child. The child is a fork, so its code is ours, and only its stack need be copied. */
static struct {
    uint64_t frames[64];
    uint32_t count;
} theirs;

static int note_frame(Dwfl_Frame *frame, void *unused UNUSED) {
    Dwarf_Addr pc;
    bool activation;
    assert_true(dwfl_frame_pc(frame, &pc, &activation));
    theirs.frames[theirs.count++] = pc - !activation;
    return theirs.count < 64 ? DWARF_CB_OK : DWARF_CB_ABORT;
}

static int compare_slowly(const void *a, const void *b) {
    char text[64];
    snprintf(text, sizeof text, "%g", 1.5 * *(const int *)a);
    return (int)strtod(text, NULL) - *(const int *)b;
}

static void sort_forever(void) {
    for (;;) qsort((int[]){5, 3, 8, 1, 9, 2}, 6, sizeof(int), compare_slowly);
}

static void sort_in_handler(int number UNUSED, siginfo_t *info UNUSED, void *context UNUSED) {
    realigned(sort_forever);
}

static int no_debug_file(Dwfl_Module *module UNUSED, void **data UNUSED, const char *name UNUSED,
                         Dwarf_Addr base UNUSED, const char *file UNUSED, const char *link UNUSED,
                         GElf_Word checksum UNUSED, char **found UNUSED) {
    return -1;
}

static bool stay_in_window(lc_unwind_target *target UNUSED, uint64_t address UNUSED) {
    return false;
}

static bool agrees_with_libdw(Dwfl *session, pid_t child) {
    static uint8_t copy[STACK_BYTES];
    struct user_regs_struct r;
    ptrace(PTRACE_GETREGS, child, NULL, &r);
    registers = (lc_registers){{r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8, r.r9, r.r10, r.r11, r.r12,
                                r.r13, r.r14, r.r15, r.rip},
                               .known = (1 << LC_REGISTERS) - 1};
    ssize_t size = process_vm_readv(child, &(struct iovec){copy, sizeof copy}, 1,
                                    &(struct iovec){(void *)r.rsp, sizeof copy}, 1, 0);
    lc_unwind_target target = self_target();
    target.stack = (lc_memory_window){r.rsp, r.rsp + (uint64_t)(size < 0 ? 0 : size), copy};
    target.reach = stay_in_window;
    result = lc_unwind(&target, &registers, frames, CAPACITY);
    theirs.count = 0;
    dwfl_getthread_frames(session, child, note_frame, NULL);
    return result.complete && result.count == theirs.count && !memcmp(frames, theirs.frames, 8 * theirs.count);
}

TEST(libdw_sees_the_same_stacks) {
    pid_t child = fork();
    if (!child) {
        handle(SIGUSR2, sort_in_handler, 0);
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0) raise(SIGUSR2);
        _exit(1);
    }
    int status;
    waitpid(child, &status, 0);
    if (!WIFSTOPPED(status)) skip(); /* ptrace is forbidden here */
    ptrace(PTRACE_SETOPTIONS, child, NULL, PTRACE_O_EXITKILL);
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf, .find_debuginfo = no_debug_file};
    Dwfl *session = dwfl_begin(&callbacks);
    assert_int_equal(dwfl_linux_proc_report(session, child), 0);
    dwfl_report_end(session, NULL, NULL);
    assert_int_equal(dwfl_linux_proc_attach(session, child, true), 0);
    unsigned differences = 0;
    for (int step = 0; step < 3000; step++) {
        ptrace(PTRACE_SINGLESTEP, child, NULL, step ? 0L : SIGUSR2);
        waitpid(child, &status, 0);
        differences += !agrees_with_libdw(session, child);
    }
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
    dwfl_end(session);
    assert_int_equal(differences, 0);
}

/* The loader calls this from its own entry point, as it does libraries' constructors. */
static lc_unwind_result before_main;

static void walk_before_main(void) {
    reset(NULL);
    sample();
    before_main = result;
}

__attribute__((used, section(".preinit_array"))) static void (*const early)(void) = walk_before_main;

TEST(the_loader_is_a_root) {
    assert_true(before_main.complete);
}

/* Over all the walks before it. Sanitizers make frames larger. */
TEST(a_walk_keeps_to_its_stack_budget) {
    if (SANITIZED) skip(); /* The budget is the agent's, whose frames no sanitizer widens. */
#if defined(__SANITIZE_ADDRESS__) || !defined(__OPTIMIZE__)
    skip();
#endif
    assert_in_range(most_stack_used, 1, LC_UNWIND_STACK_BYTES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_deep_stack_is_whole, reset),
        cmocka_unit_test_setup(a_stack_that_does_not_fit_is_not_complete, reset),
        cmocka_unit_test_setup(a_thread_has_a_root, reset),
        cmocka_unit_test_setup(an_undefined_return_column_is_a_root, reset),
        cmocka_unit_test_setup(a_coroutine_ends_where_makecontext_began_it, reset),
        cmocka_unit_test_setup(a_null_return_address_ends_a_task, reset),
        cmocka_unit_test_setup(a_signal_frame_leads_to_a_lower_or_a_higher_stack, reset),
        cmocka_unit_test_setup(a_blank_table_is_not_believed, reset),
        cmocka_unit_test_setup(unrecorded_pushes_of_zero_are_no_root, reset),
        cmocka_unit_test_setup(code_with_no_table_is_read, reset),
        cmocka_unit_test_setup(unknown_code_is_walked_by_its_frame_pointer, reset),
        cmocka_unit_test_setup(expressions_the_plt_and_the_vdso_are_followed, reset),
        cmocka_unit_test_setup(lazy_binding_is_followed, reset),
        cmocka_unit_test_setup(a_fixed_frame_needs_only_rip_and_rsp, reset),
        cmocka_unit_test_setup(a_stale_return_address_invents_no_caller, reset),
        cmocka_unit_test_setup(a_variable_frame_is_found_by_its_call, reset),
        cmocka_unit_test_setup(libdw_sees_the_same_stacks, reset),
        cmocka_unit_test_setup(the_loader_is_a_root, reset),
        cmocka_unit_test(a_walk_keeps_to_its_stack_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
