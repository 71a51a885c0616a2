#include "format/common/path_index.h"

#include "base/hash.h"

enum { PROBES_AHEAD = 6 };

static bool has_frames(const lc_stack *stacks, lc_stack_id id, const lc_frame_id *frames, size_t count) {
    for (; id && count && stacks[id].frame == frames[count - 1]; count--) id = stacks[id].parent;
    return !id && !count;
}

static lc_stack_id find(const lc_path_index *index, const lc_profile *profile, const lc_frame_id *frames,
                        size_t count) {
    lc_index_search search = lc_index_start(index->hashes.items[count - 1]);
    for (;;) {
        lc_stack_id id = lc_index_next(&index->stacks, &search);
        if (!id || has_frames(profile->stacks.items, id, frames, count)) return id;
    }
}

lc_stack_id lc_path_index_add(lc_path_index *index, lc_profile *profile, const lc_frame_id *frames, size_t count) {
    LC_RESERVE(index->hashes, count);
    uint64_t *hashes = index->hashes.items, hash = 0;
    for (size_t depth = 0; depth < count; depth++) {
        hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U + frames[depth] + 1;
        hashes[depth] = lc_hash_word(hash);
        if (depth + PROBES_AHEAD >= count && index->stacks.count)
            __builtin_prefetch(&index->stacks.slots[(uint32_t)hashes[depth] & (index->stacks.capacity - 1)]);
    }
    lc_stack_id stack = 0;
    size_t known = count;
    while (known && !(stack = find(index, profile, frames, known))) known--;
    for (; known < count; known++) {
        LC_PUSH(profile->stacks, (lc_stack){stack, frames[known]});
        stack = (lc_stack_id)profile->stacks.count - 1;
        lc_index_add(&index->stacks, hashes[known], stack);
    }
    return stack;
}

void lc_path_index_free(lc_path_index *index) {
    lc_index_free(&index->stacks);
    LC_ARRAY_FREE(index->hashes);
}
