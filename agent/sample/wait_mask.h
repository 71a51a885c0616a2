/* sigsuspend, pselect, ppoll and epoll_pwait block other signals than usual while they wait. A handler that ends the
   wait runs with that mask, but its context holds only the usual one, which is restored afterwards. So these calls are
   hooked to note theirs. Signal-safe. */
#ifndef LC_AGENT_SAMPLE_WAIT_MASK_H
#define LC_AGENT_SAMPLE_WAIT_MASK_H

#include <signal.h>
#include <ucontext.h>

#include "agent/hook/hook.h"

/* What the calling thread had blocked when the signal with this context came. Ask once for each signal. */
const sigset_t *lc_mask_at_signal(const ucontext_t *context);

extern const lc_hook lc_wait_mask_hooks[];

#endif
