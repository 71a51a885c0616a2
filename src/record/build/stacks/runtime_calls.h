/* Makes sense of the frames in a threading runtime that has been stripped, and of the program's calls into it.

   Such a runtime is entered through a named function that at once jumps to a nameless one. The name is put back from
   the call. Its nameless functions are told apart by their code: one that never pauses is not waiting. */
#ifndef LC_RECORD_BUILD_STACKS_RUNTIME_CALLS_H
#define LC_RECORD_BUILD_STACKS_RUNTIME_CALLS_H

#include "query/stripped_source.h"
#include "record/build/stacks/charged_instruction.h"

/* A call or a tail call in the program's code, which may be one into a threading runtime. */
typedef struct {
    lc_address_space *space;
    lc_function_code code;
    uint32_t offset;
    const char *callee; /* empty if the call leads straight to one of the agent's hooks */
    lc_arena *arena;    /* for the answer */
} lc_runtime_call;

#define LC_CUT_INTO_PIECES "Cut the work into more pieces, and let each thread take the next when it is free."

/* How a line of a fork-join call, or of its body, is shared among the threads. */
typedef struct {
    uint32_t line;          /* of the directive that starts a piece of its own; or 0 */
    uint32_t opener;        /* the line of the directive that opens the region; or 0 */
    const char *for_uneven; /* a sentence, or NULL if no directive holds the line */
    bool is_serial;         /* one thread runs it */
    bool may_overlap;       /* a thread that is done goes on to other work */
} lc_sharing;

typedef struct lc_threading_runtime {
    const char *binaries; /* patterns, as in runtimes/rules.h */
    const char *entries;  /* patterns for the functions that programs call */
    const char *barrier;  /* the one of those that waits for the whole team */
    /* Better frames for the call than its compiler gave it; or none. */
    lc_inline_stack (*frames_of_call)(const lc_runtime_call *call);
    lc_sharing (*sharing_at)(const lc_stripped_source *source, uint32_t line);
} lc_threading_runtime;

/* The name of the function that a call leads to, without the `@plt` of a stub; or 0. */
lc_string lc_callee_of(lc_address_space *space, const lc_machine_instruction *call, uint64_t address);

/* The threading runtime that the file at this path belongs to, or NULL. */
const lc_threading_runtime *lc_threading_runtime_of(const char *path);

/* The frames at a call or a tail call, on the line of the construct that it was compiled from. */
lc_inline_stack lc_frames_of_call(lc_address_space *space, uint64_t address);

/* `stack` ends in the frame of the call or the jump at `caller`, and the next frame is at `callee`. Adds the function
   through which a threading runtime was entered, or the stand-in for its barrier. */
lc_stack_id lc_push_runtime_entry(lc_address_space *space, lc_stack_id stack, uint64_t caller, uint64_t callee);

/* LC_FRAME_NEVER_SPINS or 0, for the frames at an address. */
uint32_t lc_runtime_frame_flags(lc_address_space *space, uint64_t address);

/* Whether the instruction is a system call that a threading runtime makes by itself: one that sleeps or wakes. */
bool lc_is_runtime_system_call(const lc_address_space *space, const lc_charged_instruction *charged);

void lc_forget_runtime_calls(lc_address_space *space);

#endif
