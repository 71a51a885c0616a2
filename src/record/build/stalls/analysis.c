#include "record/build/stalls/analysis.h"

#include <unistd.h>

#include "arch/registers.h"
#include "os/process_memory.h"
#include "query/filter/mine.h"
#include "record/build/stalls/listing.h"
#include "record/build/stalls/obstacles.h"
#include "record/build/stalls/source_loops.h"

enum { MIB = 1 << 20, SAMPLES_TO_LOOK_CLOSER = 4, DEEPEST_CALLEE = 3 };

/* A large last level is shared by many cores, or is in parts of which a core sees one. */
lc_hot_code lc_hot_code_new(lc_profile *profile) {
    long own = sysconf(_SC_LEVEL2_CACHE_SIZE), shared = sysconf(_SC_LEVEL3_CACHE_SIZE);
    lc_cache_sizes caches = {own > 0 ? (uint64_t)own : MIB, 32 * (uint64_t)MIB};
    if (shared > 0) caches.shared = LC_MIN(caches.shared, (uint64_t)shared);
    return (lc_hot_code){profile, .caches = caches};
}

static bool read_program(void *context, uint64_t address, void *bytes, size_t size) {
    const lc_address_space *space = context;
    return space->pid && lc_read_memory(space->pid, address, bytes, size);
}

/* The user's own code is diagnosed, and library code that was compiled for it. An installed library's is not: the user
   cannot change it, and its time often has another cause. One address may lack a line that the next has. */
static void judge(lc_hot_code *hot, lc_address_space *space, lc_hot_function *function, uint64_t address) {
    const lc_code_range *range = lc_address_space_range_at(space, address);
    lc_binary *binary = range->binary;
    uint64_t in_binary = address - range->bias;
    function->is_diagnosed =
        lc_address_space_has_line(space, address) &&
        (lc_binary_is_jit(binary) || lc_is_own_line(hot, lc_address_space_locate(space, address).frames[0]) ||
         !lc_path_is_installed(hot->profile, lc_binary_path(binary)));
    function->is_unoptimised =
        function->is_diagnosed && lc_is_unoptimised(space->symbols->symbolizer, binary, in_binary);
    function->is_judged = function->is_diagnosed || function->samples >= SAMPLES_TO_LOOK_CLOSER;
    if (function->is_diagnosed) lc_loops_of_function(function);
}

static lc_hot_function *function_at(lc_hot_code *hot, lc_address_space *space, lc_function_code code,
                                    uint64_t address) {
    if (!code.graph || code.holds_stubs || !lc_address_space_range_at(space, address)) return NULL;
    lc_hot_function *function = lc_hot_function_of(hot, code.graph);
    if (!function->is_judged) judge(hot, space, function, address);
    return function;
}

static lc_frame_id own_line_at_level(lc_hot_code *hot, const lc_followed_thread *of, size_t level) {
    const lc_stack_level *levels = of->levels.items;
    return levels[level].is_left_out
               ? 0
               : lc_own_line_of(hot, levels[level].stack, level ? levels[level - 1].stack : of->base);
}

/* The loops around a call are found when a stack first runs through it. */
static void place_callers(lc_hot_code *hot, lc_address_space *space, lc_followed_thread *of, size_t callers) {
    for (size_t level = callers; level-- > 0 && !of->levels.items[level].has_loops;) {
        uint64_t address = of->levels.items[level].address;
        of->levels.items[level].has_loops = true;
        if (!own_line_at_level(hot, of, level)) continue;
        lc_function_code code = lc_address_space_code_at(space, address);
        lc_hot_function *function = function_at(hot, space, code, address);
        if (function && function->is_diagnosed)
            lc_place_loops(hot, space, function, code.start,
                           lc_loop_at(function->evidence.forest, address - code.start));
    }
}

static void examine_loop(lc_hot_code *hot, lc_address_space *space, const lc_hot_spot *spot, uint64_t start,
                         double weight, bool in_kernel) {
    lc_hot_function *function = spot->function;
    lc_loop_number loop = lc_evidence_at(&function->evidence, spot->offset)->loop;
    if (!loop) return;
    function->loops[loop].cost += weight;
    if (in_kernel) function->loops[loop].system_cost += weight;
    lc_place_loops(hot, space, function, start, loop);
    lc_update_width(hot, function, loop);
    if (!function->loops[loop].has_obstacles && function->evidence.loops[loop].samples >= SAMPLES_TO_LOOK_CLOSER)
        lc_find_obstacles(space, function, start, loop);
}

/* The time in a function such as `exp` is at stake for the user's loop that calls it. */
static void charge_call(lc_hot_code *hot, lc_address_space *space, const lc_followed_thread *of, size_t callers,
                        double weight) {
    size_t level = callers;
    lc_frame_id line = 0;
    while (level && callers - level < DEEPEST_CALLEE && !line) line = own_line_at_level(hot, of, --level);
    if (!line || level + 1 >= of->levels.count) return;
    uint64_t address = of->levels.items[level].address;
    lc_function_code code = lc_address_space_code_at(space, address);
    lc_hot_function *function = function_at(hot, space, code, address);
    lc_loop_number loop =
        function && function->is_diagnosed ? lc_loop_at(function->evidence.forest, address - code.start) : 0;
    if (!loop || !function->evidence.forest->loops.items[loop].is_innermost) return;
    lc_machine_instruction call;
    uint32_t offset = lc_call_ending_at(code.graph, address - code.start, &call);
    if (offset == LC_NO_OFFSET) return;
    lc_hot_spot *spot =
        lc_hot_spot_of(hot, function, offset, lc_address_space_location_of(space, code.start + offset), line);
    spot->samples++;
    spot->cost += weight;
    function->loops[loop].cost += weight;
    if (!function->loops[loop].has_obstacles && spot->samples >= SAMPLES_TO_LOOK_CLOSER)
        lc_find_obstacles(space, function, code.start, loop);
    const lc_loop_body *body = lc_body_of(&function->evidence, loop);
    for (uint32_t i = 0; i < body->call_count; i++) {
        const char **name = &function->loops[loop].callees[i];
        if (body->calls[i].offset != offset || *name) continue;
        lc_inline_stack callee = lc_address_space_locate(space, of->levels.items[level + 1].address);
        if (callee.count)
            *name = lc_profile_text(hot->profile, lc_frame_function(hot->profile, callee.frames[0])->name);
    }
}

static lc_stack_id with_stall(lc_profile *profile, lc_stack_id stack, lc_stall_kind stall) {
    lc_stack leaf = profile->stacks.items[stack];
    lc_frame frame = profile->frames.items[leaf.frame];
    frame.flags |= (uint32_t)stall << LC_FRAME_STALL_SHIFT;
    return lc_profile_add_stack(profile, leaf.parent, lc_profile_add_frame(profile, frame));
}

static lc_stall_kind diagnose(const lc_hot_code *hot, lc_image *in, const lc_followed_thread *of,
                              const lc_wire_sample *record, lc_hot_function *function) {
    uint64_t start = of->charged.code.start;
    lc_sampled_state state = {start,
                              (uint32_t)(LC_LAST(of->levels).address - start),
                              record->leaf_flags,
                              record->frames + record->added,
                              LC_MIN(record->register_count, (uint32_t)LC_GENERAL_REGISTERS),
                              {read_program, &in->space},
                              record->register_count == LC_GENERAL_REGISTERS + LC_SAMPLED_VECTORS ? LC_SAMPLED_VECTORS
                                                                                                  : 0};
    lc_stall_sample sample = {of->charged.stall, state,       record->subnormals, of->id,
                              record->time,      &in->stalls, hot->caches};
    return lc_diagnose(&function->evidence, &sample);
}

lc_stack_id lc_analyse_sample(lc_hot_code *hot, lc_image *in, lc_followed_thread *of, const lc_wire_sample *record,
                              lc_stack_id stack, double weight) {
    lc_address_space *space = &in->space;
    const lc_charged_instruction *charged = &of->charged;
    size_t callers = of->levels.count - (record->leaf_flags && of->levels.count);
    place_callers(hot, space, of, callers);
    if (record->head.flags & (LC_SAMPLE_WAIT | LC_SAMPLE_DELAY)) return stack;
    hot->samples++;
    hot->cost += weight;
    lc_hot_function *function = charged->location ? function_at(hot, space, charged->code, charged->address) : NULL;
    bool in_kernel = record->head.flags & LC_SAMPLE_IN_KERNEL;
    if (!in_kernel && !lc_own_line_of(hot, stack, callers ? of->levels.items[callers - 1].stack : of->base))
        charge_call(hot, space, of, callers, weight);
    if (!function) return stack;

    function->samples++;
    lc_hot_spot *spot = lc_hot_spot_of(hot, function, (uint32_t)charged->stall.offset, charged->location,
                                       function->is_diagnosed && !in_kernel ? lc_own_line_of(hot, stack, 0) : 0);
    lc_stall_kind stall =
        function->is_diagnosed && !in_kernel ? diagnose(hot, in, of, record, function) : LC_STALL_NONE;
    spot->is_in_library = stack && hot->profile->stacks.items[stack].frame != spot->line;
    spot->samples++;
    spot->cost += weight;
    if (stall == LC_STALL_MEMORY) spot->memory_cost += weight;
    if (function->is_diagnosed) {
        hot->diagnosed_cost += weight;
        examine_loop(hot, space, spot, charged->code.start, weight, in_kernel);
    }
    if (!hot->omits_instructions) lc_list_if_hot(hot, space, spot, charged->code.start);
    return stall && stack && charged->frames.count ? with_stall(hot->profile, stack, stall) : stack;
}
