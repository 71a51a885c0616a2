/* Puts back the frames that tail calls took off a stack.

   A function that ends by jumping to another leaves no return address. But the call that entered it is still on the
   stack, and names it. So where a frame calls one function and the next frame is in another, the jumps that lead from
   the first to the second are the missing frames. */
#ifndef LC_RECORD_BUILD_STACKS_TAIL_CALLS_H
#define LC_RECORD_BUILD_STACKS_TAIL_CALLS_H

#include "record/build/stacks/address_space.h"

/* `stack` ends in the frame at `caller`, and the next frame is at `callee`. Adds those that belong between the two.
 * `sample` is the one that the stack is from, or NULL. */
lc_stack_id lc_push_tail_calls(lc_address_space *space, lc_stack_id stack, uint64_t caller, uint64_t callee,
                               const lc_wire_sample *sample);
/* For a callee that gets no frame, because its sample is charged to the call. */
void lc_note_callee(lc_address_space *space, lc_stack_id stack, uint64_t caller, uint64_t callee);
void lc_forget_tail_calls(lc_address_space *space);

#endif
