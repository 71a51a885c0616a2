#include "runtimes/openmp/record/call_lines.h"

#include "base/hash.h"
#include "query/causes/classifier.h"
#include "record/build/stacks/call_targets.h"
#include "runtimes/openmp/record/directives.h"

enum { MOST_STEPS = 4096, MOST_VOTES = 48 };

#define BARRIERS "GOMP_barrier* GOMP_loop_end GOMP_loop_end_cancel GOMP_sections_end GOMP_sections_end_cancel"

static const struct {
    const char *callees;
    unsigned kinds; /* of construct that it can come from */
} construct_calls[] = {
    {"GOMP_barrier*", LC_CONSTRUCT_LOOP | LC_CONSTRUCT_SINGLE | LC_CONSTRUCT_BLOCK | LC_CONSTRUCT_BARRIER},
    {"GOMP_loop_end* GOMP_loop_*_next", LC_CONSTRUCT_LOOP},
    {"GOMP_sections_end* GOMP_sections_next", LC_CONSTRUCT_SECTIONS},
};

/* A walk against the flow of execution, which comes to the nearest instructions first. */
typedef struct {
    uint32_t offset;
    unsigned wanted; /* a register */
} step;

typedef struct {
    const lc_flow_graph *graph;
    LC_ARRAY(step) steps;
    lc_map seen;
} backward_walk;

static void add_step(backward_walk *walk, uint32_t offset, unsigned wanted) {
    if (offset == LC_NO_OFFSET || walk->steps.count == MOST_STEPS) return;
    if (!(*lc_map_at(&walk->seen, lc_pair(offset, wanted + 1)))++) LC_PUSH(walk->steps, (step){offset, wanted});
}

static void step_back(backward_walk *walk, step from) {
    add_step(walk, lc_falls_from(walk->graph, from.offset), from.wanted);
    size_t count;
    const lc_jump *jumps = lc_jumps_to(walk->graph, from.offset, &count);
    for (size_t i = 0; i < count; i++) add_step(walk, jumps[i].from, from.wanted);
}

static backward_walk walk_back_from(const lc_runtime_call *call, unsigned wanted) {
    lc_flow_graph_build(call->code.graph);
    backward_walk walk = {.graph = call->code.graph};
    step_back(&walk, (step){call->offset, wanted});
    return walk;
}

static void end_walk(backward_walk *walk) {
    LC_ARRAY_FREE(walk->steps);
    lc_map_free(&walk->seen);
}

/* The call's first argument, if the code shows it to be a constant address; or 0. */
static uint64_t first_argument(const lc_runtime_call *call) {
    backward_walk walk = walk_back_from(call, lc_first_argument_register());
    const lc_flow_graph *graph = walk.graph;
    uint64_t found = 0;
    for (size_t i = 0; i < walk.steps.count && !found; i++) {
        step at = walk.steps.items[i];
        lc_machine_instruction each;
        if (!lc_decode_instruction(graph->bytes + at.offset, graph->size - at.offset, &each)) continue;
        bool moves = each.operation == LC_OP_MOVE;
        if (!((each.written_registers | each.lost_registers) >> at.wanted & 1))
            step_back(&walk, at);
        else if (moves && each.right.kind == LC_OPERAND_REGISTER)
            step_back(&walk, (step){at.offset, each.right.number});
        else if (moves && each.right.kind == LC_OPERAND_CONSTANT)
            found = (uint64_t)each.right.constant;
        else if (each.operation == LC_OP_ADDRESS && each.memory.from_start)
            found = call->code.start + at.offset + (uint64_t)each.memory.displacement;
    }
    end_walk(&walk);
    return found;
}

static lc_inline_stack frames_at(const lc_runtime_call *call, uint32_t offset) {
    return lc_address_space_locate(call->space, call->code.start + offset);
}

static lc_frame frame_of(const lc_runtime_call *call, lc_inline_stack frames, uint32_t depth) {
    return call->space->symbols->profile->frames.items[frames.frames[depth]];
}

/* The frames down to that depth, of which the last gets the line. */
static lc_inline_stack with_line(const lc_runtime_call *call, lc_inline_stack frames, uint32_t depth, uint32_t line) {
    lc_frame_id *kept = lc_arena_alloc(call->arena, depth + 1, sizeof *kept);
    memcpy(kept, frames.frames, depth * sizeof *kept);
    lc_frame last = frame_of(call, frames, depth);
    last.line = line;
    kept[depth] = lc_profile_add_frame(call->space->symbols->profile, last);
    return (lc_inline_stack){kept, .count = depth + 1};
}

/* The function that gcc made of a region starts on the directive's line, and has the name of the one it was cut from.
 */
static lc_inline_stack frames_of_opener(const lc_runtime_call *call) {
    uint64_t region = first_argument(call);
    lc_inline_stack own = frames_at(call, call->offset), start = {0};
    if (region && lc_linked_code_at(call->space, region).graph) start = lc_address_space_locate(call->space, region);
    lc_frame first = start.count ? frame_of(call, start, 0) : (lc_frame){0};
    if (!first.line) return (lc_inline_stack){0};
    for (uint32_t depth = own.count; depth-- > 0;)
        if (frame_of(call, own, depth).function == first.function) return with_line(call, own, depth, first.line);
    for (uint32_t depth = own.count; *call->callee && depth-- > 0;)
        if (frame_of(call, own, depth).file == first.file) return with_line(call, own, depth, first.line);
    return (lc_inline_stack){0};
}

/* An instruction that runs shortly before the call, and lies in a construct that the call may belong to. */
typedef struct {
    lc_inline_stack frames;
    uint32_t depth;     /* of the frame that is in the construct */
    uint32_t directive; /* its line; or 0 if there is none */
} vote;

static vote vote_of(const lc_runtime_call *call, uint32_t offset, unsigned kinds) {
    lc_symbol_context *symbols = call->space->symbols;
    lc_inline_stack frames = frames_at(call, offset);
    bool is_barrier = lc_matches_any(BARRIERS, call->callee);
    for (uint32_t depth = 0; depth < frames.count; depth++) {
        lc_frame frame = frame_of(call, frames, depth);
        lc_stripped_source source = lc_stripped_source_of(&symbols->stripped_sources, symbols->profile, frame);
        lc_construct around = lc_construct_around(&source, frame.line, kinds);
        if (around.line && (around.has_barrier || !is_barrier)) return (vote){frames, depth, around.line};
    }
    return (vote){0};
}

static bool calls_barrier(const lc_runtime_call *call, uint32_t offset) {
    lc_machine_instruction each;
    if (!lc_instruction_at(call->code.graph, offset, &each) || each.flow != LC_FLOW_CALL) return false;
    lc_string callee = lc_callee_of(call->space, &each, call->code.start + offset);
    return lc_matches_any(BARRIERS, lc_profile_text(call->space->symbols->profile, callee));
}

/* Whether its line is not just that of the bytes before it. */
static bool has_own_line(const lc_runtime_call *call) {
    if (!call->offset) return false;
    lc_inline_stack own = frames_at(call, call->offset), before = frames_at(call, call->offset - 1);
    return !before.count || before.frames[before.count - 1] != own.frames[own.count - 1];
}

/* Most of the code that runs between the barrier before and this call is that of the call's own construct. But what
   follows a barrier may have no line of its own either, so code on the line of that barrier only breaks a tie. */
static lc_inline_stack frames_by_vote(const lc_runtime_call *call, unsigned kinds) {
    vote own = vote_of(call, call->offset, kinds);
    if (own.directive && has_own_line(call)) return with_line(call, own.frames, own.depth, own.directive);
    backward_walk walk = walk_back_from(call, 0);
    vote votes[MOST_VOTES], best = own;
    size_t count = 0, most = 0;
    lc_map barrier_frames = {0}, tallies = {0};
    for (size_t i = 0; i < walk.steps.count && count < MOST_VOTES; i++) {
        step at = walk.steps.items[i];
        lc_inline_stack frames = frames_at(call, at.offset);
        if (calls_barrier(call, at.offset)) {
            if (frames.count) *lc_map_at(&barrier_frames, frames.frames[frames.count - 1]) = 1;
            continue;
        }
        votes[count] = vote_of(call, at.offset, kinds);
        count += votes[count].directive != 0;
        step_back(&walk, at);
    }
    for (const vote *each = votes; each < votes + count; each++) {
        bool is_doubtful = lc_map_get(&barrier_frames, each->frames.frames[each->frames.count - 1]);
        uint32_t *tally = lc_map_at(&tallies, lc_pair(frame_of(call, each->frames, each->depth).file, each->directive));
        *tally += is_doubtful ? 1 : MOST_VOTES;
        if (*tally > most) most = *tally, best = *each;
    }
    lc_map_free(&barrier_frames);
    lc_map_free(&tallies);
    end_walk(&walk);
    return best.directive ? with_line(call, best.frames, best.depth, best.directive) : (lc_inline_stack){0};
}

lc_inline_stack lc_openmp_frames_of_call(const lc_runtime_call *call) {
    if (!*call->callee || lc_starts_with(call->callee, "GOMP_parallel")) return frames_of_opener(call);
    for (size_t i = 0; i < LC_COUNT_OF(construct_calls); i++) {
        unsigned kinds = construct_calls[i].kinds;
        if (!lc_matches_any(construct_calls[i].callees, call->callee)) continue;
        /* The call of an explicit barrier has the right line. */
        if (kinds & LC_CONSTRUCT_BARRIER && vote_of(call, call->offset, LC_CONSTRUCT_BARRIER).directive) break;
        return frames_by_vote(call, kinds & ~(unsigned)LC_CONSTRUCT_BARRIER);
    }
    return (lc_inline_stack){0};
}
