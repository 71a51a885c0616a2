/* Interleaving the runtimes' frames with the native ones, after a stack has been unwound. The agent and the walker from
   outside both do it with lc_interleave. All of this is signal-safe.

   A runtime with the WALK part defines `lc_NAME_interleave` in its walk/ folder. That may replace a frame by writing to
   `frames`, and insert and drop frames with the functions below. Its state comes from `lc_NAME_walk_state` in the agent
   (agent/features.h), and from `lc_NAME_observer` in the recorder. */
#ifndef LC_RUNTIMES_WALK_H
#define LC_RUNTIMES_WALK_H

#include <stddef.h>
#include <sys/types.h>

#include "runtimes/runtime.h"
#include "unwind/unwind.h"
#include "wire/place.h"

/* A frame that has no machine code. See lc_wire_place. */
typedef struct {
    uint64_t outer, owner;
    uint64_t identity; /* whatever tells the owner from an earlier object at its address */
    uint64_t file;     /* the address of a text in the caller's memory; or 0. In the agent it must never change. */
    uint32_t kind, line;
} lc_place;

typedef struct lc_interleaving lc_interleaving;
struct lc_interleaving {
    /* Innermost first. Frame `i` has the stack from its pointer up to the next frame's. `stack_pointers` may be NULL if
       all states are. */
    uint64_t *frames, *stack_pointers;
    uint32_t count, capacity;
    /* By runtime; NULL for one that is not running here. */
    void *states[LC_RUNTIME_COUNT];
    /* Frames in the agent's code are dropped at the end: the time in a hook belongs to the program's call. */
    uint64_t agent_start, agent_size;
    /* Copies memory of the sampled process, or returns false. */
    bool (*read)(lc_interleaving *in, uint64_t address, void *bytes, size_t size);
    /* The address that stands for a place in stacks, or 0 if the recorder could not be told of it. */
    uint64_t (*announce)(lc_interleaving *in, lc_runtime_id runtime, const lc_place *place);

    /* These start as zero. */
    uint32_t inserted;
    bool is_cut; /* outer frames were given up for want of capacity */
};

/* Edits the frames, and sets `count`. */
void lc_interleave(lc_interleaving *in);

/* Neither changes any frame's index before the runtime's `interleave` returns. */
/* Adds a callee to frame `at`. Insert from the innermost frame outwards. It may lower `count`. */
void lc_insert_frame(lc_interleaving *in, uint32_t at, uint64_t address);
void lc_drop_frame(lc_interleaving *in, uint32_t at);

static inline bool lc_is_agent_frame(const lc_interleaving *in, uint32_t at) {
    return in->frames[at] - in->agent_start < in->agent_size;
}

/* Keeps a runtime's state for the walker from outside, for one program image. It need not be signal-safe. */
typedef struct {
    /* Called when a stack first runs through a library that the runtime claims. */
    void *(*open)(pid_t pid);
    /* Where that library's code lies. It may be told again. */
    void (*set_code)(void *state, uint64_t start, uint64_t end);
    void (*close)(void *state);
} lc_runtime_observer;

#define LC_DECLARE_WALK(name)                                                                                          \
    void lc_##name##_interleave(lc_interleaving *in, void *state);                                                     \
    extern const lc_runtime_observer lc_##name##_observer;
LC_EACH_RUNTIME_WALK(LC_DECLARE_WALK)

#endif
