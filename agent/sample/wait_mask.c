#include "agent/sample/wait_mask.h"

#include <errno.h>
#include <stdatomic.h>

#include "agent/support/probe.h"
#include "arch/signals.h"

/* More than libc needs between a hook and its system call, and less than a signal frame. */
enum { DEEPEST_CALL_BYTES = 768 };

/* A handler may leave the wait by longjmp, so the note can be stale. The hook's place on the stack shows if it is. */
static _Thread_local struct {
    const sigset_t *mask;
    uintptr_t hook_frame;
} waiting;

const sigset_t *lc_mask_at_signal(const ucontext_t *context) {
    const sigset_t *mask = waiting.mask;
    if (!mask || lc_interrupted_call_result(context) != -EINTR ||
        waiting.hook_frame - lc_interrupted_stack_pointer(context) > DEEPEST_CALL_BYTES)
        return &context->uc_sigmask;
    waiting.mask = NULL;
    return mask;
}

/* None takes more than six words. */
typedef int wait_function(long, long, long, long, long, long);

static __attribute__((noinline)) int wait_with(const sigset_t *mask, wait_function *wait, const long words[6]) {
    waiting.hook_frame = (uintptr_t)__builtin_frame_address(0);
    waiting.mask = mask;
    atomic_signal_fence(memory_order_seq_cst);
    int result = wait(words[0], words[1], words[2], words[3], words[4], words[5]);
    waiting.mask = NULL;
    return result;
}

/* Each with the parameter that points at its mask. */
#define MASKED_WAITS(X)                                                                                                \
    X(sigsuspend, first)                                                                                               \
    X(pselect, sixth) X(ppoll, fourth) X(__ppoll_chk, fourth) X(epoll_pwait, fifth) X(epoll_pwait2, fifth)

#define DEFINE_WAIT_HOOK(name, mask)                                                                                   \
    static lc_original original_##name;                                                                                \
    static int hooked_##name(long first, long second, long third, long fourth, long fifth, long sixth) {               \
        wait_function *wait = (wait_function *)original_##name.function;                                               \
        if (!(mask)) return wait(first, second, third, fourth, fifth, sixth);                                          \
        return wait_with(lc_pointer_to((uint64_t)(mask)), wait, (long[]){first, second, third, fourth, fifth, sixth}); \
    }
MASKED_WAITS(DEFINE_WAIT_HOOK)

#define WAIT_HOOK_ROW(name, mask) LC_HOOK_ROW(name)
const lc_hook lc_wait_mask_hooks[] = {MASKED_WAITS(WAIT_HOOK_ROW){0}};
