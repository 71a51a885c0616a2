#include "agent/signal_stack.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "agent/signals.h"
#include "agent/x86_64/caller.h"
#include "unwind/unwind.h"

enum {
    AUXV_SIGNAL_FRAME_BYTES = 51, /* AT_MINSIGSTKSZ, which older headers lack */
    USUAL_SIGNAL_FRAME_BYTES = 3584,
    HANDLER_BYTES = LC_UNWIND_STACK_BYTES + 2048,
    ROOMY_STACK_BYTES = 256 << 10,
    OWN_STACK_BYTES = 512 << 10, /* the program's handlers that ask for an alternate stack run on it too */
};

/* Some alternate stack may lack room for both the program's handler and ours. */
static atomic_bool stacks_are_tight;
static _Thread_local void *own_stack;
/* The last that the program gave this thread. */
static _Thread_local struct { uintptr_t start, size; } programs_stack;

/* sigaddset refuses our signal too. */
static void set_sample_bit(sigset_t *set, bool wanted) {
    uint64_t bits;
    memcpy(&bits, set, sizeof bits);
    bits = wanted ? bits | LC_SAMPLE_BIT : bits & ~LC_SAMPLE_BIT;
    memcpy(set, &bits, sizeof bits);
}

static int hooked_sigaction(int signal, const struct sigaction *action, struct sigaction *before) {
    struct sigaction guarded;
    /* A mask that was filled by hand would hold samples back, and the handler's time would go to what it interrupted.
     */
    if (action) {
        guarded = *action;
        set_sample_bit(&guarded.sa_mask, (action->sa_flags & SA_ONSTACK) && stacks_are_tight);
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
        lc_signals_avoid_alternate_stacks();
    }
    if (!atomic_exchange(&stacks_are_tight, true)) {
        struct sigaction action;
        for (int signal = 1; signal < NSIG; signal++)
            if (sigaction(signal, NULL, &action) == 0 && (action.sa_flags & SA_ONSTACK))
                hooked_sigaction(signal, &action, NULL);
    }
    errno = saved;
}

static void use_own_stack(void) {
    if (own_stack) sigaltstack(&(stack_t){.ss_sp = own_stack, .ss_size = OWN_STACK_BYTES}, NULL);
}

static void note_programs_stack(const stack_t *stack) {
    programs_stack.start = (uintptr_t)stack->ss_sp;
    programs_stack.size = stack->ss_flags & SS_DISABLE ? 0 : stack->ss_size;
}

static int hooked_sigaltstack(const stack_t *stack, stack_t *before) {
    stack_t wanted = stack ? *stack : (stack_t){0};
    if (stack) make_room_for(&wanted);
    int result = sigaltstack(stack, before);
    if (result != 0) return result;
    if (before && own_stack && before->ss_sp == own_stack) *before = (stack_t){.ss_flags = SS_DISABLE};
    if (stack) note_programs_stack(&wanted);
    if (wanted.ss_flags & SS_DISABLE) use_own_stack();
    return 0;
}

void lc_signal_stack_begin_thread(void) {
    stack_t current;
    if (own_stack || sigaltstack(NULL, &current) != 0) return;
    make_room_for(&current);
    note_programs_stack(&current);
    void *memory = mmap(NULL, OWN_STACK_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    own_stack = memory == MAP_FAILED ? NULL : memory;
    if (current.ss_flags & SS_DISABLE) use_own_stack();
}

void lc_signal_stack_end_thread(void) {
    stack_t current;
    if (!own_stack || sigaltstack(NULL, &current) != 0) return;
    if (current.ss_sp == own_stack && sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) != 0) return;
    munmap(own_stack, OWN_STACK_BYTES);
    own_stack = NULL;
}

/* A handler that leaves by a jump may keep its mask. Our signal must not stay blocked, since setuid needs it too. */
__attribute__((used)) static void before_jump(void) {
    if (stacks_are_tight && (uintptr_t)__builtin_frame_address(0) - programs_stack.start < programs_stack.size)
        lc_signals_discard_and_release();
}

#define JUMPS(X) X(longjmp) X(_longjmp) X(siglongjmp) X(__longjmp_chk)
#define DEFINE_JUMP_HOOK(name) LC_DEFINE_HOOK_BEFORE(name, before_jump)
JUMPS(DEFINE_JUMP_HOOK)

const lc_hook lc_signal_stack_hooks[] = {LC_HOOK(sigaction), LC_HOOK(sigaltstack), JUMPS(LC_HOOK_ROW){0}};
