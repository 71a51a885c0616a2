#include "record/build/stacks/runtime_calls.h"

#include <string.h>

#include "query/causes/classifier.h"
#include "record/build/stacks/call_targets.h"
#include "runtimes/record.h"

enum { PAUSES = 1, NEVER_PAUSES, MOST_JUMPS_TO_BARRIER = 4 };

typedef struct {
    lc_inline_stack frames;
    lc_string callee; /* or 0 */
} call_site;

typedef struct lc_runtime_calls {
    LC_ARRAY(call_site) sites;
    lc_map site_by_address; /* an index, plus one */
    lc_map pausing;         /* by a function's address */
    lc_map barriers;        /* by a runtime's address: where its barrier lies in its binary, plus one */
    lc_arena arena;
} lc_runtime_calls;

const lc_threading_runtime *lc_threading_runtime_of(const char *path) {
    LC_FOR_RUNTIMES_WITH (id, lc_recorder_of, threading)
        if (lc_matches_any(lc_recorder_of[id]->threading->binaries, lc_base_name(path)))
            return lc_recorder_of[id]->threading;
    return NULL;
}

static lc_runtime_calls *known_of(lc_address_space *space) {
    if (!space->runtime_calls) space->runtime_calls = lc_alloc(1, sizeof *space->runtime_calls);
    return space->runtime_calls;
}

/* NULL unless the address lies in a threading runtime. */
static const lc_code_range *runtime_range_at(const lc_address_space *space, uint64_t address) {
    const lc_code_range *range = space->threading ? lc_address_space_range_at(space, address) : NULL;
    return range && range->threading ? range : NULL;
}

static bool pauses(lc_address_space *space, lc_function_code code) {
    uint32_t *verdict = lc_map_at(&known_of(space)->pausing, code.start);
    if (!*verdict) *verdict = lc_has_pause(code.graph) ? PAUSES : NEVER_PAUSES;
    return *verdict == PAUSES;
}

uint32_t lc_runtime_frame_flags(lc_address_space *space, uint64_t address) {
    if (!runtime_range_at(space, address)) return 0;
    lc_function_code code = lc_address_space_code_at(space, address);
    return code.graph && !pauses(space, code) ? LC_FRAME_NEVER_SPINS : 0;
}

bool lc_is_runtime_system_call(const lc_address_space *space, const lc_charged_instruction *charged) {
    const lc_flow_graph *graph = charged->code.graph;
    uint64_t offset = charged->address - charged->code.start;
    lc_machine_instruction instruction;
    return graph && offset < graph->size && runtime_range_at(space, charged->address) &&
           lc_decode_instruction(graph->bytes + offset, graph->size - offset, &instruction) &&
           instruction.is_system_call;
}

/* A caller's address is the last byte of its call, and that of a tail call is the first of its jump. */
static uint32_t offset_of_call(lc_function_code code, uint64_t address, lc_machine_instruction *call) {
    uint32_t offset = lc_call_ending_at(code.graph, address - code.start, call);
    if (offset != LC_NO_OFFSET) return offset;
    lc_flow_graph_build(code.graph);
    bool jumps = lc_instruction_at(code.graph, address - code.start, call) && call->flow == LC_FLOW_JUMP;
    return jumps ? (uint32_t)(address - code.start) : LC_NO_OFFSET;
}

lc_string lc_callee_of(lc_address_space *space, const lc_machine_instruction *call, uint64_t address) {
    const char *name = lc_name_of_target(space, call, address);
    return name ? lc_intern_bytes(&space->symbols->profile->strings, name, strcspn(name, "@")) : 0;
}

static call_site examine_call(lc_address_space *space, uint64_t address) {
    call_site site = {0};
    lc_runtime_call call = {space, lc_linked_code_at(space, address), .arena = &known_of(space)->arena};
    if (!call.code.graph || runtime_range_at(space, address)) return site;
    lc_machine_instruction instruction;
    call.offset = offset_of_call(call.code, address, &instruction);
    if (call.offset == LC_NO_OFFSET || instruction.target_kind == LC_TARGET_COMPUTED) return site;
    uint64_t start = call.code.start + call.offset;
    bool is_hooked = !lc_linked_code_at(space, lc_target_of(space, &instruction, start)).graph;
    if (!is_hooked) site.callee = lc_callee_of(space, &instruction, start);
    call.callee = lc_profile_text(space->symbols->profile, site.callee);
    if ((site.callee || is_hooked) && lc_address_space_has_line(space, address))
        site.frames = space->threading->frames_of_call(&call);
    return site;
}

static call_site site_at(lc_address_space *space, uint64_t address) {
    lc_runtime_calls *known = known_of(space);
    uint32_t *entry = lc_map_at(&known->site_by_address, address);
    if (!*entry) {
        call_site site = examine_call(space, address);
        LC_PUSH(known->sites, site);
        *entry = (uint32_t)known->sites.count;
    }
    return known->sites.items[*entry - 1];
}

lc_inline_stack lc_frames_of_call(lc_address_space *space, uint64_t address) {
    lc_inline_stack corrected = space->threading ? site_at(space, address).frames : (lc_inline_stack){0};
    return corrected.count ? corrected : lc_address_space_locate(space, address);
}

/* The first function that pauses, of those that the one at `address` jumps on to; or 0. */
static uint64_t waiting_function_from(lc_address_space *space, uint64_t address) {
    for (int jumps = 0; jumps < MOST_JUMPS_TO_BARRIER; jumps++) {
        lc_function_code code = lc_linked_code_at(space, address);
        if (!code.graph) break;
        if (pauses(space, code)) return code.start;
        lc_flow_graph_build(code.graph);
        lc_machine_instruction jump;
        if (!code.graph->exits.count || !lc_instruction_at(code.graph, code.graph->exits.items[0], &jump)) break;
        address = lc_target_of(space, &jump, code.start + code.graph->exits.items[0]);
    }
    return 0;
}

static bool is_barrier(lc_address_space *space, lc_code_range runtime, uint64_t address) {
    uint32_t *place = lc_map_at(&known_of(space)->barriers, runtime.start);
    if (!*place) {
        uint64_t entry = lc_address_of_symbol(space->symbols->symbolizer, runtime.binary, runtime.threading->barrier);
        uint64_t found = entry ? waiting_function_from(space, entry + runtime.bias) : 0;
        *place = (uint32_t)(found ? found - runtime.bias : 0) + 1;
    }
    return lc_address_space_code_at(space, address).start == runtime.bias + *place - 1;
}

lc_stack_id lc_push_runtime_entry(lc_address_space *space, lc_stack_id stack, uint64_t caller, uint64_t callee) {
    const lc_code_range *range = runtime_range_at(space, callee);
    if (!range) return stack;
    lc_profile *profile = space->symbols->profile;
    lc_string name = 0;
    if (!runtime_range_at(space, caller))
        name = site_at(space, caller).callee;
    else if (is_barrier(space, *range, callee))
        name = lc_profile_intern(profile, LC_BARRIER_FRAME);
    lc_inline_stack inside = lc_address_space_locate(space, callee);
    if (!name || !inside.count) return stack;
    const lc_function *reached = lc_frame_function(profile, inside.frames[0]);
    /* A function of another library may be what jumped here. */
    if (reached->name == name || !lc_matches_any(space->threading->entries, lc_profile_text(profile, name)))
        return stack;
    lc_function entry = {.name = name, .module = reached->module, .binary = reached->binary};
    lc_frame frame = {lc_profile_add_function(profile, entry), .flags = LC_FRAME_NEVER_SPINS};
    return lc_profile_add_stack(profile, stack, lc_profile_add_frame(profile, frame));
}

void lc_forget_runtime_calls(lc_address_space *space) {
    lc_runtime_calls *known = space->runtime_calls;
    if (!known) return;
    LC_ARRAY_FREE(known->sites);
    lc_map_free(&known->site_by_address);
    lc_map_free(&known->pausing);
    lc_map_free(&known->barriers);
    lc_arena_free(&known->arena);
    free(known);
    space->runtime_calls = NULL;
}
