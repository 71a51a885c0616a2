#include "runtimes/julia/walk/frames.h"

#include "runtimes/julia/place_kinds.h"

enum { KIND_BITS = 3, INTERPRETER_KIND = 2, MOST_GC_FRAMES_IN_A_CALL = 16 };

/* One pass outwards through a stack and its chain of GC frames together. */
typedef struct {
    lc_interleaving *stack;
    lc_julia_walk *walk;
    uint32_t at;
    lc_julia_position statement; /* Julia's current one, as the next eval outwards last left it */
} pass;

/* Moves on to the call whose part of the stack holds an address. */
static bool find_call(pass *in, uint64_t address) {
    const uint64_t *starts = in->stack->stack_pointers;
    while (in->at + 1 < in->stack->count && !(starts[in->at] <= address && address < starts[in->at + 1])) in->at++;
    return in->at + 1 < in->stack->count;
}

/* All tasks share Julia's record of the current statement, so it counts only while it is in this eval's own file. */
static lc_place place_of_eval(pass *in, const lc_julia_marker *found) {
    lc_place place = found->place;
    if (place.kind == LC_PLACE_WHOLE_STATEMENT || (place.file && place.file == in->statement.file)) {
        place.file = in->statement.file;
        place.line = in->statement.line;
    }
    if (in->walk->line_is_unread) place.kind = LC_PLACE_WHOLE_STATEMENT;
    in->walk->line_is_unread = false;
    in->statement = found->before;
    return place;
}

/* The marker's place takes that of the hook's frame. */
static void show_marker(pass *in, uint64_t link) {
    lc_interleaving *stack = in->stack;
    lc_julia_marker found;
    if (!stack->read(stack, link, &found, sizeof found) || found.signature != in->walk->marker_signature) return;
    if (!find_call(in, link) || !in->at || !lc_is_agent_frame(stack, in->at)) return;
    lc_place place = found.is_eval ? place_of_eval(in, &found) : found.place;
    bool is_compilation = place.kind == LC_PLACE_COMPILED;
    uint64_t address = is_compilation || place.file ? stack->announce(stack, LC_RUNTIME_julia, &place) : 0;
    if (!address) return;
    if (!is_compilation) {
        stack->frames[in->at] = address;
        return;
    }
    /* The method that is being compiled goes under the compiler's entry, which the hook has called. */
    lc_drop_frame(stack, in->at);
    lc_insert_frame(stack, in->at - 1, address);
}

static void show_interpreted(pass *in, uint64_t gc_frame) {
    uint64_t address = in->walk->locate_interpreted(in->walk, in->stack, in->at, gc_frame);
    if (address) in->stack->frames[in->at] = address;
}

static void follow_gc_frames(pass *in) {
    lc_julia_gc_frame frame;
    uint64_t link = in->walk->first_gc_frame;
    /* With a copy of the pass, since an exception may have left this marker behind. */
    if (in->walk->unlinked_marker) show_marker((pass[]){*in}, in->walk->unlinked_marker);
    for (uint32_t left = in->stack->count * MOST_GC_FRAMES_IN_A_CALL; link && left; left--, link = frame.previous) {
        if (link % sizeof link || !in->stack->read(in->stack, link, &frame, sizeof frame)) return;
        if (!frame.roots)
            show_marker(in, link);
        else if ((frame.roots & KIND_BITS) == INTERPRETER_KIND && find_call(in, link))
            show_interpreted(in, link);
    }
}

void lc_julia_interleave(lc_interleaving *in, void *state) {
    lc_julia_walk *walk = state;
    pass outwards = {in, walk, .statement = walk->statement};
    if (walk->marker_signature)
        follow_gc_frames(&outwards);
    else
        for (outwards.at = 1; outwards.at + 1 < in->count; outwards.at++) show_interpreted(&outwards, 0);
}
