/* Where the sampling signal lands. The kernel kills a process whose stack has no room for a signal frame, before any
   handler could decline, so there must always be room.

   A thread with no alternate stack gets one of ours, which the program is not told of: its own stack, or a coroutine's,
   may be nearly full. Where the program's alternate stack is small, samples wait until its handlers have left it. */
#ifndef LC_AGENT_SIGNAL_STACK_H
#define LC_AGENT_SIGNAL_STACK_H

#include "agent/hook.h"

/* For the calling thread. Not signal-safe. */
void lc_signal_stack_begin_thread(void);
void lc_signal_stack_end_thread(void);

extern const lc_hook lc_signal_stack_hooks[];

#endif
