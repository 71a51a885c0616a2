#include "runtimes/walk.h"

#include <string.h>

#define DROPPED LC_PLACE_BIT

void lc_drop_frame(lc_interleaving *in, uint32_t at) {
    in->frames[at] = DROPPED;
}

/* An inserted frame waits at the far end of the arrays, with its index in the place of a stack pointer. Moving the
   outer frames for each would take quadratic time. It needs room there, and room to be merged into. */
void lc_insert_frame(lc_interleaving *in, uint32_t at, uint64_t address) {
    uint32_t needed = in->count + 2 * (in->inserted + 1);
    if (at >= in->count) return;
    if (needed > in->capacity) {
        uint32_t excess = needed - in->capacity;
        in->is_cut = true;
        in->count = in->count - at > excess ? in->count - excess : at;
        if (in->count == at) return;
    }
    uint32_t slot = in->capacity - ++in->inserted;
    in->frames[slot] = address;
    in->stack_pointers[slot] = at;
}

/* An inserted frame gets its caller's stack pointer, and so has no stack of its own. */
static void merge_inserted(lc_interleaving *in) {
    uint32_t end = in->count;
    in->count += in->inserted;
    for (; in->inserted; in->inserted--) {
        uint32_t slot = in->capacity - in->inserted, at = (uint32_t)in->stack_pointers[slot], to = at + in->inserted;
        memmove(in->frames + to, in->frames + at, (end - at) * sizeof *in->frames);
        memmove(in->stack_pointers + to, in->stack_pointers + at, (end - at) * sizeof *in->stack_pointers);
        in->frames[to - 1] = in->frames[slot];
        in->stack_pointers[to - 1] = in->stack_pointers[at];
        end = at;
    }
}

static void remove_dropped(lc_interleaving *in) {
    uint64_t *frames = in->frames, *stack_pointers = in->stack_pointers;
    uint64_t agent_start = in->agent_start, agent_size = in->agent_size;
    uint32_t kept = 0;
    for (uint32_t i = 0, count = in->count; i < count; i++) {
        if (frames[i] - agent_start < agent_size || frames[i] == DROPPED) continue;
        if (stack_pointers) stack_pointers[kept] = stack_pointers[i];
        frames[kept++] = frames[i];
    }
    in->count = kept;
}

#define INTERLEAVE(name)                                                                                               \
    if (in->states[LC_RUNTIME_##name]) lc_##name##_interleave(in, in->states[LC_RUNTIME_##name]);                      \
    merge_inserted(in);

void lc_interleave(lc_interleaving *in) {
    LC_EACH_RUNTIME_WALK(INTERLEAVE)
    remove_dropped(in);
}
