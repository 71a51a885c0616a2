#include "wire/locks.h"

static void add_held(lc_lock_state *state, uint64_t lock) {
    if (state->count < LC_MOST_HELD_LOCKS) state->held[state->count++] = lock;
}

static void add_task_locks(const lc_task_locks *where, lc_note_reader *read, void *context, lc_lock_state *state) {
    int32_t depth;
    uint64_t task, contended[LC_CONTENDED_LOCKS];
    if (!where->depth || !read(context, where->depth, &depth, sizeof depth) || depth <= 0 ||
        !read(context, where->task, &task, sizeof task) ||
        !read(context, where->contended, contended, sizeof contended))
        return;
    for (size_t i = 0; i < LC_CONTENDED_LOCKS && depth; i++) {
        uint64_t owner;
        if (!contended[i] || !read(context, contended[i], &owner, sizeof owner) || owner != task - where->task_offset)
            continue;
        add_held(state, lc_task_lock_name(contended[i]));
        depth--;
    }
    if (depth) add_held(state, LC_UNNAMED_LOCK);
}

void lc_list_held_locks(const lc_thread_note *note, lc_note_reader *read, void *context, lc_lock_state *state) {
    state->count = 0;
    for (uint32_t i = 0; i < note->count && i < LC_MOST_HELD_LOCKS; i++) add_held(state, note->held[i]);
    add_task_locks(&note->task_locks, read, context, state);
}
