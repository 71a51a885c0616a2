#include "machine/skid.h"

#include "arch/arch.h"
#include "machine/loops.h"

enum { FURTHEST_EARLIER_ACCESS = 16 };
/* How much likelier a loop's header is reached from inside the loop than from before it. */
enum { ROUNDS_OF_A_LOOP = 16 };

typedef struct {
    uint32_t offset; /* or LC_NO_OFFSET */
    lc_machine_instruction is;
} step;

static step step_at(const lc_flow_graph *graph, uint64_t offset) {
    step found = {.offset = (uint32_t)offset};
    if (!lc_instruction_at(graph, offset, &found.is)) found.offset = LC_NO_OFFSET;
    return found;
}

static bool exists(const step *found) {
    return found->offset != LC_NO_OFFSET;
}

static bool may_miss_cache(const lc_machine_instruction *instruction) {
    return instruction->uses_memory && !instruction->uses_fixed_memory;
}

static bool may_be_mispredicted(const lc_machine_instruction *instruction) {
    return instruction->flow == LC_FLOW_BRANCH ||
           (instruction->flow == LC_FLOW_JUMP && instruction->target_kind == LC_TARGET_COMPUTED);
}

/* Where several instructions lead to one, a sample most likely comes from the one that can take longest. */
static unsigned odds_of_stalling(const lc_machine_instruction *instruction) {
    if (instruction->flow == LC_FLOW_JUMP || instruction->is_padding) return 1;
    if (instruction->flow == LC_FLOW_BRANCH) return 3;
    if (instruction->latency == LC_LATENCY_LONG) return 12;
    if (may_miss_cache(instruction)) return 8;
    return instruction->latency == LC_LATENCY_SHORT ? 4 : 2;
}

typedef struct {
    uint32_t target, flags;
    bool only_branches;
    step best;
    unsigned best_odds;
} predecessor_search;

static void consider(lc_flow_graph *graph, predecessor_search *search, uint32_t offset, bool jumps, bool has_rivals) {
    step candidate = step_at(graph, offset);
    if (!exists(&candidate) || (search->only_branches && candidate.is.flow != LC_FLOW_BRANCH)) return;
    if (candidate.is.flow == LC_FLOW_BRANCH &&
        lc_outcome_of_branch(&candidate.is, search->flags) == (jumps ? LC_BRANCH_NOT_TAKEN : LC_BRANCH_TAKEN))
        return;
    unsigned odds = odds_of_stalling(&candidate.is);
    if (has_rivals && lc_is_back_edge(graph, offset, search->target)) odds *= ROUNDS_OF_A_LOOP;
    if (odds <= search->best_odds) return;
    search->best = candidate;
    search->best_odds = odds;
}

/* The instruction that ran just before the one at `offset`, given the flags between the two. */
static step predecessor(lc_flow_graph *graph, uint32_t offset, uint32_t flags, bool only_branches) {
    predecessor_search search = {offset, flags, only_branches, .best.offset = LC_NO_OFFSET};
    size_t count;
    const lc_jump *jumps = lc_jumps_to(graph, offset, &count);
    uint32_t before = lc_falls_from(graph, offset);
    bool has_rivals = count + (before != LC_NO_OFFSET) > 1;
    consider(graph, &search, before, false, has_rivals);
    for (size_t i = 0; i < count; i++) consider(graph, &search, jumps[i].from, true, has_rivals);
    /* Code that nothing else leads to is a case of a `switch`. */
    if (offset && !count && before == LC_NO_OFFSET && graph->computed_jumps.count == 1)
        return step_at(graph, graph->computed_jumps.items[0]);
    return search.best;
}

typedef enum {
    CACHED,   /* no memory, or what the condition has just used, as in `if (a[i]) n += a[i]` */
    STREAMED, /* in step with what the condition used, as in `if (a[i]) n += b[i]`, and so prefetched with it */
    ANYWHERE,
} locality;

/* Looks back from `branch`, as far as the registers in the address of `first` keep their values. */
static locality locality_of(const lc_flow_graph *graph, const step *first, const step *branch) {
    if (!may_miss_cache(&first->is)) return CACHED;
    const lc_memory_operand *access = &first->is.memory;
    locality found = ANYWHERE;
    step earlier = *branch;
    for (int i = 0; i < FURTHEST_EARLIER_ACCESS; i++) {
        earlier = step_at(graph, lc_falls_from(graph, earlier.offset));
        if (!exists(&earlier) || earlier.is.flow == LC_FLOW_CALL) break;
        if (earlier.is.written_registers & (access->base | access->index))
            return may_miss_cache(&earlier.is) ? ANYWHERE : found;
        const lc_memory_operand *used = &earlier.is.memory;
        if (!earlier.is.uses_memory || used->index != access->index) continue;
        if (used->base == access->base && used->scale == access->scale &&
            llabs(used->displacement - access->displacement) < LC_CACHE_LINE)
            return CACHED;
        if (used->index) found = STREAMED;
    }
    return found;
}

/* How many samples the first instruction on the branch's other path has had, if nothing but the branch explains them.
 */
static uint32_t evidence_from_other_path(const lc_flow_graph *graph, const step *first, const step *branch) {
    if (branch->is.flow != LC_FLOW_BRANCH) return 0;
    uint64_t taken = branch->offset + (uint64_t)branch->is.distance;
    step other = step_at(graph, first->offset == taken ? branch->offset + branch->is.length : taken);
    if (!exists(&other) || other.is.latency == LC_LATENCY_LONG || locality_of(graph, &other, branch) == ANYWHERE)
        return 0;
    return lc_map_get(&graph->landed, other.offset);
}

/* `first` is the first instruction after `branch`. One that cannot be slow was waiting for the branch. Any other may
   have been slow itself. But a branch that is hard to predict is wrong about as often in both directions, so it gets as
   many samples from this path as it has had from the other. */
static bool waited_for_branch(lc_flow_graph *graph, const step *first, const step *branch) {
    if (first->is.latency == LC_LATENCY_LONG) return false;
    ++*lc_map_at(&graph->landed, first->offset);
    bool is_quick = first->is.latency == LC_LATENCY_QUICK && locality_of(graph, first, branch) == CACHED;
    /* Going round a loop again is what processors predict best. */
    bool loops = lc_is_back_edge(graph, branch->offset, first->offset);
    if (is_quick != loops) return is_quick;
    uint32_t *moved = lc_map_at(&graph->moved, first->offset);
    if (*moved >= evidence_from_other_path(graph, first, branch)) return false;
    ++*moved;
    return true;
}

/* A processor may run a comparison and its branch as one, and a sample then never lands between them. */
static uint32_t comparison_or_branch(const lc_flow_graph *graph, const step *branch) {
    step before = step_at(graph, lc_falls_from(graph, branch->offset));
    bool is_fused = exists(&before) && before.is.changes_flags && may_miss_cache(&before.is);
    return is_fused ? before.offset : branch->offset;
}

static lc_stall after_jump(uint32_t offset, uint32_t from, uint32_t to) {
    return (lc_stall){offset, LC_BLAME_NO_CALL, true, {from, to}};
}

lc_stall lc_undo_skid(lc_flow_graph *graph, lc_interruption at) {
    lc_flow_graph_build(graph);
    lc_stall unmoved = {.offset = at.offset};
    step next = step_at(graph, at.offset);
    if (!exists(&next) || next.is.repeats || lc_instruction_had_begun(at.flags)) return unmoved;
    if (at.in_kernel) {
        step before = step_at(graph, lc_falls_from(graph, next.offset));
        return exists(&before) && before.is.is_system_call ? (lc_stall){.offset = before.offset} : unmoved;
    }
    step last = predecessor(graph, next.offset, at.flags, false);
    if (!exists(&last)) return at.offset ? unmoved : (lc_stall){.call = LC_BLAME_ANY_CALL};
    if (last.is.flow == LC_FLOW_BRANCH) return after_jump(comparison_or_branch(graph, &last), last.offset, next.offset);
    if (may_be_mispredicted(&last.is)) return after_jump(last.offset, last.offset, next.offset);
    /* After a call, it is the callee's return that ran last. */
    if (last.is.flow == LC_FLOW_CALL) return (lc_stall){.offset = last.offset};

    uint32_t path = lc_map_get(&graph->shadows, last.offset);
    step guess = path ? predecessor(graph, path - 1, 0, true) : (step){.offset = LC_NO_OFFSET};
    if (exists(&guess)) return after_jump(guess.offset, guess.offset, path - 1);

    step branch = predecessor(graph, last.offset, last.is.changes_flags ? 0 : at.flags, true);
    if (exists(&branch))
        return waited_for_branch(graph, &last, &branch) ? after_jump(branch.offset, branch.offset, last.offset)
                                                        : (lc_stall){.offset = last.offset};
    bool starts_function = !last.offset && last.is.latency == LC_LATENCY_QUICK && !may_miss_cache(&last.is);
    return (lc_stall){last.offset, .call = starts_function ? LC_BLAME_COMPUTED_CALL : LC_BLAME_NO_CALL};
}
