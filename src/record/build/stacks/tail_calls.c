#include "record/build/stacks/tail_calls.h"

#include <string.h>

#include "base/hash.h"
#include "record/build/stacks/call_targets.h"
#include "record/build/stacks/runtime_calls.h"

enum { LONGEST_CHAIN = 4, MOST_JUMPS_FOLLOWED = 256, MOST_SEEN_TARGETS = 4 };

/* The tail calls from a call's target on, outermost first. */
typedef struct {
    uint64_t jumps[LONGEST_CHAIN];
    uint32_t count;
    bool last_line_is_unsure; /* its function has other jumps that fit as well */
    bool reaches_goal;        /* and does not just end in a jump to who knows where */
} jump_chain;

typedef struct {
    lc_function_code code; /* with no graph if it is unknown */
    bool is_by_pointer;
} call_target;

/* The functions with tail calls that samples have found under one call through a pointer. */
typedef struct {
    lc_function_code functions[MOST_SEEN_TARGETS];
    uint32_t count;
    bool are_too_many;
} seen_targets;

/* What is known of one address space's calls. */
typedef struct lc_tail_calls {
    LC_ARRAY(call_target) targets;
    lc_map target_by_call; /* an index, plus one */
    LC_ARRAY(seen_targets) seen;
    lc_map seen_by_stack; /* an index, plus one */
    LC_ARRAY(jump_chain) chains;
    lc_map chain_by_ends; /* an index, plus one */
} lc_tail_calls;

static bool holds(lc_function_code code, uint64_t address) {
    return code.graph && address - code.start < code.graph->size;
}

static call_target target_of_call(lc_address_space *space, uint64_t caller) {
    if (!space->tail_calls) space->tail_calls = lc_alloc(1, sizeof *space->tail_calls);
    lc_tail_calls *known = space->tail_calls;
    uint32_t *entry = lc_map_at(&known->target_by_call, caller);
    if (!*entry) {
        lc_function_code code = lc_linked_code_at(space, caller);
        call_target called = {0};
        lc_machine_instruction call;
        uint32_t offset = code.graph ? lc_call_ending_at(code.graph, caller - code.start, &call) : LC_NO_OFFSET;
        if (offset != LC_NO_OFFSET)
            called = (call_target){lc_linked_code_at(space, lc_destination_of(space, &call, code.start + offset)),
                                   call.target_kind == LC_TARGET_COMPUTED};
        LC_PUSH(known->targets, called);
        *entry = (uint32_t)known->targets.count;
    }
    return known->targets.items[*entry - 1];
}

typedef struct {
    lc_address_space *space;
    lc_function_code goal;
    jump_chain path;
    jump_chain sure, possible; /* of jumps that are known to reach the goal; and of those whose target is unknown */
    uint64_t entered[LONGEST_CHAIN];
    unsigned jumps_left;
} chain_search;

static bool is_same_place(lc_address_space *space, uint64_t a, uint64_t b) {
    lc_inline_stack x = lc_address_space_locate(space, a), y = lc_address_space_locate(space, b);
    return x.count == y.count && (!x.count || memcmp(x.frames, y.frames, x.count * sizeof *x.frames) == 0);
}

/* Of two chains that both fit, only the start that they share is certain, and the function in which they part. */
static void add_chain(lc_address_space *space, jump_chain *found, const jump_chain *another) {
    if (!found->count) {
        *found = *another;
        return;
    }
    uint32_t shared = 0, shorter = LC_MIN(found->count, another->count);
    while (shared < shorter && is_same_place(space, found->jumps[shared], another->jumps[shared])) shared++;
    if (shared == found->count) return;
    found->last_line_is_unsure = shared < shorter;
    found->count = shared + found->last_line_is_unsure;
}

static void search_from(chain_search *search, lc_function_code code);

static void follow_jump(chain_search *search, lc_function_code code, uint32_t offset) {
    lc_machine_instruction jump;
    if (!search->jumps_left || !lc_instruction_at(code.graph, offset, &jump)) return;
    search->jumps_left--;
    /* A jump through a table is a `switch`. */
    if (jump.target_kind == LC_TARGET_COMPUTED && jump.uses_memory && !jump.memory.base) return;
    uint64_t destination =
        (search->goal.holds_stubs ? lc_target_of : lc_destination_of)(search->space, &jump, code.start + offset);
    lc_function_code next = lc_linked_code_at(search->space, destination);
    search->path.jumps[search->path.count++] = code.start + offset;
    if (holds(search->goal, destination))
        add_chain(search->space, &search->sure, &search->path);
    else if (!next.graph)
        add_chain(search->space, &search->possible, &search->path);
    else
        search_from(search, next);
    search->path.count--;
}

static void search_from(chain_search *search, lc_function_code code) {
    if (search->path.count == LONGEST_CHAIN) return;
    for (uint32_t i = 0; i < search->path.count; i++)
        if (search->entered[i] == code.start) return;
    search->entered[search->path.count] = code.start;
    lc_flow_graph *graph = code.graph;
    lc_flow_graph_build(graph);
    for (size_t i = 0; i < graph->exits.count; i++) follow_jump(search, code, graph->exits.items[i]);
    for (size_t i = 0; i < graph->computed_jumps.count; i++) follow_jump(search, code, graph->computed_jumps.items[i]);
}

static lc_function_id function_at(lc_address_space *space, uint64_t address) {
    lc_inline_stack location = lc_address_space_locate(space, address);
    return location.count ? space->symbols->profile->frames.items[location.frames[0]].function : 0;
}

/* A compiler also jumps between the parts of one function, such as `solve` and `solve.cold`. Those are no calls. */
static void drop_jumps_within_functions(lc_address_space *space, jump_chain *chain, uint64_t callee) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < chain->count; i++) {
        bool is_last = i + 1 == chain->count;
        if (function_at(space, chain->jumps[i]) != function_at(space, is_last ? callee : chain->jumps[i + 1]))
            chain->jumps[kept++] = chain->jumps[i];
        else if (is_last)
            chain->last_line_is_unsure = false;
    }
    chain->count = kept;
}

static jump_chain find_chain(lc_address_space *space, lc_function_code called, uint64_t callee) {
    if (!lc_address_space_has_line(space, called.start)) return (jump_chain){0};
    chain_search search = {space, lc_address_space_code_at(space, callee), .jumps_left = MOST_JUMPS_FOLLOWED};
    search_from(&search, called);
    /* A sample in a stub may still be on its way to `called`. */
    jump_chain chain = search.sure.count || search.goal.holds_stubs ? search.sure : search.possible;
    chain.reaches_goal = search.sure.count;
    drop_jumps_within_functions(space, &chain, callee);
    return chain;
}

static jump_chain chain_between(lc_address_space *space, lc_function_code called, uint64_t callee) {
    lc_tail_calls *known = space->tail_calls;
    uint32_t *entry = lc_map_at(&known->chain_by_ends, lc_hash_word(called.start) ^ callee);
    if (!*entry) {
        jump_chain found = find_chain(space, called, callee);
        LC_PUSH(known->chains, found);
        *entry = (uint32_t)known->chains.count;
    }
    return known->chains.items[*entry - 1];
}

static void note_target(lc_address_space *space, lc_stack_id stack, uint64_t address) {
    lc_tail_calls *known = space->tail_calls;
    lc_function_code code = lc_linked_code_at(space, address);
    if (!code.graph || !lc_address_space_has_line(space, address)) return;
    lc_flow_graph_build(code.graph);
    if (!code.graph->exits.count) return;
    uint32_t *entry = lc_map_at(&known->seen_by_stack, stack);
    if (!*entry) {
        LC_PUSH(known->seen, (seen_targets){0});
        *entry = (uint32_t)known->seen.count;
    }
    seen_targets *seen = &known->seen.items[*entry - 1];
    for (uint32_t i = 0; i < seen->count; i++)
        if (seen->functions[i].start == code.start) return;
    seen->are_too_many = seen->count == MOST_SEEN_TARGETS;
    if (!seen->are_too_many) seen->functions[seen->count++] = code;
}

/* A loop keeps its pointer in a register that calls preserve, and most functions leave that alone. */
static void note_targets_in(lc_address_space *space, lc_stack_id stack, const lc_wire_sample *sample) {
    const uint64_t *registers = sample->frames + sample->added;
    for (uint32_t i = 0; i < sample->register_count; i++)
        if (lc_linked_code_at(space, registers[i]).start == registers[i]) note_target(space, stack, registers[i]);
}

/* Not a function of the same program as the code at `from`, to which a pointer might just as well lead directly. */
static bool is_in_library(lc_address_space *space, uint64_t callee, uint64_t from) {
    return !lc_address_space_has_line(space, callee) ||
           lc_address_space_range_at(space, callee) != lc_address_space_range_at(space, from);
}

/* Take `sum += f(x)`, where `f` points to a function that ends in `return exp(-x * x)`. The call does not name that
   function, but some samples land in it, or have its address in a register. Those in `exp` under the same stack then
   came through it, unless a second such function has been seen there too. */
static jump_chain chain_through_pointer(lc_address_space *space, lc_stack_id stack, uint64_t caller, uint64_t callee,
                                        const lc_wire_sample *sample) {
    lc_tail_calls *known = space->tail_calls;
    if (sample && lc_address_space_has_line(space, caller) && is_in_library(space, callee, caller))
        note_targets_in(space, stack, sample);
    jump_chain only = {0};
    uint32_t entry = lc_map_get(&known->seen_by_stack, stack);
    const seen_targets *seen = entry ? &known->seen.items[entry - 1] : NULL;
    for (uint32_t i = 0; seen && !seen->are_too_many && i < seen->count; i++) {
        if (!is_in_library(space, callee, seen->functions[i].start)) continue;
        jump_chain chain = chain_between(space, seen->functions[i], callee);
        if (chain.reaches_goal && only.reaches_goal) return (jump_chain){0};
        if (chain.reaches_goal) only = chain;
    }
    if (!only.reaches_goal) note_target(space, stack, callee);
    return only;
}

static lc_stack_id push_function_without_line(lc_address_space *space, lc_stack_id stack, uint64_t address) {
    lc_profile *profile = space->symbols->profile;
    lc_inline_stack location = lc_address_space_locate(space, address);
    if (!location.count) return stack;
    lc_frame frame = profile->frames.items[location.frames[0]];
    frame.line = 0;
    return lc_profile_add_stack(profile, stack, lc_profile_add_frame(profile, frame));
}

lc_stack_id lc_push_tail_calls(lc_address_space *space, lc_stack_id stack, uint64_t caller, uint64_t callee,
                               const lc_wire_sample *sample) {
    call_target called = target_of_call(space, caller);
    if (callee & LC_PLACE_BIT) return stack;
    jump_chain chain = {0};
    if (called.code.graph && !holds(called.code, callee)) chain = chain_between(space, called.code, callee);
    if (called.is_by_pointer) chain = chain_through_pointer(space, stack, caller, callee, sample);
    for (uint32_t i = 0; i < chain.count; i++)
        stack = i + 1 == chain.count && chain.last_line_is_unsure
                    ? push_function_without_line(space, stack, chain.jumps[i])
                    : lc_address_space_push(space, stack, chain.jumps[i], false);
    return lc_push_runtime_entry(space, stack, chain.count ? chain.jumps[chain.count - 1] : caller, callee);
}

void lc_note_callee(lc_address_space *space, lc_stack_id stack, uint64_t caller, uint64_t callee) {
    if (target_of_call(space, caller).is_by_pointer) note_target(space, stack, callee);
}

void lc_forget_tail_calls(lc_address_space *space) {
    lc_tail_calls *known = space->tail_calls;
    if (!known) return;
    LC_ARRAY_FREE(known->targets);
    LC_ARRAY_FREE(known->seen);
    LC_ARRAY_FREE(known->chains);
    lc_map_free(&known->seen_by_stack);
    lc_map_free(&known->target_by_call);
    lc_map_free(&known->chain_by_ends);
    free(known);
    space->tail_calls = NULL;
}
