#include "query/groups/loop_nest.h"

#include "base/map.h"

static uint32_t line_of(const lc_profile *profile, lc_frame_id frame) {
    return profile->old_lines ? profile->old_lines[frame] : profile->frames.items[frame].line;
}

static uint64_t place_of(const lc_nested_loop *loop) {
    return lc_pair(loop->file, loop->first);
}

static int by_place(const void *left, const void *right) {
    return (place_of(left) > place_of(right)) - (place_of(left) < place_of(right));
}

/* The first that holds the line, of a row and the loops around it; or 0. */
static uint32_t climb(const lc_loop_nest *nest, uint32_t row, lc_string file, uint32_t line) {
    while (row && (nest->items[row].file != file || nest->items[row].last < line)) row = nest->items[row].parent;
    return row;
}

lc_loop_nest lc_nest_loops(const lc_profile *profile) {
    lc_loop_nest nest = {0};
    LC_EXTEND(nest, 1);
    lc_map seen = {0};
    for (size_t i = profile->loops.count; i-- > 0;) {
        lc_loop row = profile->loops.items[i];
        lc_nested_loop loop = {row.header, profile->frames.items[row.header].file, line_of(profile, row.header),
                               .lanes = row.lanes};
        loop.last = LC_MAX(loop.first, row.last_line);
        if (loop.file && loop.first && !(*lc_map_at(&seen, place_of(&loop)))++) LC_PUSH(nest, loop);
    }
    lc_map_free(&seen);
    qsort(nest.items, nest.count, sizeof *nest.items, by_place);
    for (uint32_t row = 1; row < nest.count; row++) {
        lc_nested_loop *loop = &nest.items[row];
        loop->parent = climb(&nest, row - 1, loop->file, loop->first);
        /* An outer loop takes in all of an inner one, even where its own end was not seen. */
        for (uint32_t outer = loop->parent; outer && nest.items[outer].last < loop->last;
             outer = nest.items[outer].parent)
            nest.items[outer].last = loop->last;
    }
    return nest;
}

const lc_nested_loop *lc_loop_of_line(const lc_loop_nest *nest, lc_string file, uint32_t line) {
    size_t before = 0;
    for (size_t after = nest->count; before + 1 < after;) {
        size_t middle = before + (after - before) / 2;
        *(place_of(&nest->items[middle]) <= lc_pair(file, line) ? &before : &after) = middle;
    }
    uint32_t row = climb(nest, (uint32_t)before, file, line);
    return row ? &nest->items[row] : NULL;
}

const lc_nested_loop *lc_loop_starting_at(const lc_loop_nest *nest, lc_string file, uint32_t line) {
    const lc_nested_loop *loop = lc_loop_of_line(nest, file, line);
    return loop && loop->first == line ? loop : NULL;
}

const lc_nested_loop *lc_loop_of_frame(const lc_loop_nest *nest, const lc_profile *profile, lc_frame_id frame) {
    if (lc_frame_function(profile, frame)->flags & LC_FUNCTION_COMPILED) return NULL;
    return lc_loop_of_line(nest, profile->frames.items[frame].file, line_of(profile, frame));
}

const lc_nested_loop *lc_outer_loop(const lc_loop_nest *nest, const lc_nested_loop *loop) {
    return loop->parent ? &nest->items[loop->parent] : NULL;
}
