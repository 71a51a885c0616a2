/* Where signals land. The kernel kills a process whose stack has no room for a signal frame, before any handler could
   decline, and a thread's or a coroutine's stack may be nearly full. The program's alternate stack is no safer: it may
   be small, or long since freed.

   So the kernel only ever knows an alternate stack of ours, and the program's is merely noted. When a handler of the
   program's asks for the alternate stack, we move the kernel's frame to where it would have been, and start the handler
   there. The program's stack is thus written only when it would be without us. */
#ifndef LC_AGENT_SAMPLE_SIGNAL_STACK_H
#define LC_AGENT_SAMPLE_SIGNAL_STACK_H

#include <stdbool.h>

#include "agent/hook/hook.h"
#include "wire/presence.h"

typedef void lc_agent_stopper(lc_agent_state reason);
/* Before the hooks are installed. `stop` is called if the program sets a stack that ours cannot stand in for. */
void lc_signal_stack_prepare(lc_agent_stopper *stop);

/* For the calling thread, whose ordinary stack has this size; 0 if that is not known. False if there is no memory: the
   thread must then get no samples. Not signal-safe. */
bool lc_signal_stack_begin_thread(size_t stack_size);
void lc_signal_stack_end_thread(void);
/* For when the agent stops: the kernel gets the program's own handlers, and the calling thread's own alternate stack.
   Other threads keep ours. */
void lc_signal_stack_give_back(void);

/* Whether the caller runs on an alternate stack, ours or the program's. Signal-safe. */
bool lc_is_on_signal_stack(void);

extern const lc_hook lc_signal_stack_hooks[];

#endif
