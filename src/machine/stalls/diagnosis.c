#include "machine/stalls/diagnosis.h"

#include "machine/stalls/patterns.h"

enum {
    FIRST_LOOKS = 12,
    LOOKS_FOR_A_DOUBLING = 6,
    FEWEST_SAMPLES = 6,
    THREAD_GONE = 20 * 1000 * 1000,
    MOST_STREAMS = 32
};
/* A probe sees two rounds only of a short loop. In a longer one, a shared line is a small part of the work. */
enum { PROBE_STEPS = 96, MOST_STORES = 4, BETWEEN_PROBES = 500 * 1000 };
enum { SHADOW_OF_A_JUMP = 6, LANDINGS_FOR_A_CHECK = 4 };
/* Bytes a cycle that prefetching brings to one core without holding it up: from memory, and from the shared cache. */
#define FROM_MEMORY 2.0
#define FROM_SHARED_CACHE 10.0
#define STANDING_OUT 2.5

void lc_process_evidence_free(lc_process_evidence *process) {
    free(process->written.lines);
    LC_ARRAY_FREE(process->streamed.addresses);
}

bool lc_stands_out(const lc_function_evidence *function, lc_loop_number loop, uint32_t samples, double factor) {
    const lc_loop_evidence *of = &function->loops[loop];
    if (samples < FEWEST_SAMPLES) return false;
    return of->sampled_instructions < 2 ||
           samples >= factor * ((double)of->samples - samples) / (of->sampled_instructions - 1);
}

/* The copies of a slow instruction in an unrolled loop do not stand out from each other. But a quick one seldom has as
   many samples as an eighth of its loop. */
static bool is_hot(const lc_function_evidence *function, const lc_instruction_evidence *it) {
    return lc_stands_out(function, it->loop, it->samples, STANDING_OUT) ||
           (it->loop && it->samples >= FEWEST_SAMPLES && 8 * it->samples >= function->loops[it->loop].samples);
}

/* Adds up the arrays of a loop's instructions. An array that several use counts once. */
typedef struct {
    lc_footprint arrays[MOST_STREAMS];
    size_t count;
    double bytes, bytes_per_round;
} array_sum;

static void add_array(array_sum *sum, lc_footprint array, int64_t step) {
    for (size_t i = 0; i < sum->count; i++)
        if (array.middle >= sum->arrays[i].low && array.middle <= sum->arrays[i].high) return;
    if (sum->count < MOST_STREAMS) sum->arrays[sum->count++] = array;
    sum->bytes += (double)array.bytes;
    sum->bytes_per_round += step < 0 ? -(double)step : (double)step;
}

/* Arrays that would fit the shared cache are not there if other loops have been through more in between. */
static bool is_too_slow(const array_sum *sum, const lc_loop_evidence *loop, lc_cache_sizes caches) {
    bool is_in_memory = sum->bytes >= (double)caches.shared || loop->working_set >= 2 * caches.shared;
    return sum->bytes >= 2.0 * (double)caches.own &&
           sum->bytes_per_round >= (is_in_memory ? FROM_MEMORY : FROM_SHARED_CACHE) * loop->cycles_per_round;
}

lc_streams lc_streams_of(lc_function_evidence *function, lc_loop_number loop, lc_cache_sizes caches) {
    const lc_loop_evidence *of = &function->loops[loop];
    array_sum sure = {.count = 0}, all = {.count = 0};
    for (size_t i = 0; i < of->accesses.count; i++) {
        lc_instruction_evidence *access = lc_evidence_at(function, of->accesses.items[i]);
        lc_access_kind kind = lc_access_of(access);
        lc_footprint array = lc_footprint_of(&access->addresses);
        if (!array.bytes || !access->step_lead || (kind != LC_ACCESS_DENSE && kind != LC_ACCESS_NEARBY)) continue;
        add_array(&all, array, access->step);
        if (lc_most_agree(access->streams)) add_array(&sure, array, access->step);
    }
    return (lc_streams){(uint64_t)LC_MIN(sure.bytes, 0x1p62), is_too_slow(&sure, of, caches),
                        is_too_slow(&all, of, caches)};
}

static bool misses_cache(const lc_function_evidence *function, lc_instruction_evidence *evidence,
                         lc_cache_sizes caches) {
    uint64_t bytes = lc_footprint_of(&evidence->addresses).bytes;
    switch (lc_access_of(evidence)) {
    case LC_ACCESS_FIXED: return false;
    case LC_ACCESS_DENSE:
    case LC_ACCESS_NEARBY: return function->loops[evidence->loop].is_streaming;
    case LC_ACCESS_STRIDED:
    case LC_ACCESS_SCATTERED: return bytes > caches.own;
    default: return bytes > 4 * caches.own && is_hot(function, evidence);
    }
}

static bool has_access_that_misses(lc_function_evidence *function, const lc_loop_evidence *loop,
                                   lc_cache_sizes caches) {
    for (size_t i = 0; i < loop->accesses.count; i++)
        if (misses_cache(function, lc_evidence_at(function, loop->accesses.items[i]), caches)) return true;
    return false;
}

/* The addresses, off the stack, to which the first rounds of a look store again and again. Returns their number. */
static size_t find_stores_in_place(const lc_function_evidence *function, const lc_lookahead *look,
                                   uint64_t found[MOST_STORES]) {
    const lc_lookahead_step *end = look->steps + LC_MIN(look->close_count, (uint32_t)PROBE_STEPS);
    size_t count = 0;
    for (const lc_lookahead_step *step = look->steps; step < end && count < MOST_STORES; step++) {
        const lc_machine_instruction *it = &function->cache.instructions.items[step->instruction];
        if (!step->is_inside || !step->address || !it->writes_memory || lc_uses_stack(it)) continue;
        const lc_lookahead_step *next = step + 1;
        while (next < end && next->offset != step->offset) next++;
        bool is_new = next < end && next->address == step->address;
        for (size_t i = 0; i < count; i++) is_new &= found[i] != step->address;
        if (is_new) found[count++] = step->address;
    }
    return count;
}

/* A plain store does not wait for its cache line, so samples land anywhere in its loop. A short look tells where the
   sampled thread stores. */
static void probe_if_due(lc_function_evidence *function, lc_loop_number loop, const lc_stall_sample *sample) {
    lc_loop_evidence *of = &function->loops[loop];
    lc_process_evidence *process = sample->process;
    if (process->last_thread && process->last_thread != sample->thread) process->switched_at = sample->time;
    process->last_thread = sample->thread;
    bool has_company = process->switched_at && sample->time - process->switched_at < THREAD_GONE;
    if (!has_company) of->is_contended = false;
    if (!has_company || !of->stores_in_place || llabs(sample->time - of->probed_at) < BETWEEN_PROBES) return;
    of->probed_at = sample->time;
    lc_lookahead *look = lc_resize(NULL, 1, sizeof *look);
    lc_look_ahead(function->graph, function->forest, &function->cache, loop, &sample->state, PROBE_STEPS, look);
    uint64_t addresses[MOST_STORES];
    size_t count = find_stores_in_place(function, look, addresses);
    if (count) of->is_contended = false;
    for (size_t i = 0; i < count; i++)
        of->is_contended |= lc_note_write(&process->written, addresses[i], sample->thread, sample->time);
    free(look);
}

/* Looks get rarer as samples come, so their cost grows only with the logarithm of the run's length. */
static bool look_if_due(lc_function_evidence *function, lc_loop_number loop, const lc_stall_sample *sample) {
    lc_loop_evidence *of = &function->loops[loop];
    if (!loop || ++of->own_samples < of->next_look) return false;
    of->next_look = of->own_samples + 1 + (++of->looks < FIRST_LOOKS ? 0 : of->own_samples / LOOKS_FOR_A_DOUBLING);
    lc_lookahead *look = lc_resize(NULL, 1, sizeof *look);
    lc_look_ahead(function->graph, function->forest, &function->cache, loop, &sample->state, LC_MOST_STEPS, look);
    lc_add_patterns(function, loop, look, sample->caches);
    of->stores_in_place |= find_stores_in_place(function, look, (uint64_t[MOST_STORES]){0}) > 0;
    free(look);
    of->working_set = lc_footprint_of(&sample->process->streamed).bytes;
    of->is_streaming = lc_streams_of(function, loop, sample->caches).is_too_slow;
    of->misses_cache = has_access_that_misses(function, of, sample->caches);
    return true;
}

/* Additions take no longer for them. One that stands out is waiting for something else. */
static bool has_subnormal(const lc_machine_instruction *it, uint32_t subnormals) {
    enum { BITS_FOR_A_TYPE = 16 };
    if (!it->is_float ||
        (it->operation != LC_OP_MULTIPLY && it->operation != LC_OP_MULTIPLY_ADD && it->operation != LC_OP_DIVIDE))
        return false;
    uint32_t holders = (uint16_t)(it->element_size == sizeof(double) ? subnormals >> BITS_FOR_A_TYPE : subnormals);
    return (it->data_registers | it->written_registers) >> LC_FIRST_VECTOR & holders;
}

/* Returns whether the sample met a falsely shared line. */
static bool add_sample(lc_function_evidence *function, lc_instruction_evidence *evidence,
                       const lc_machine_instruction *it, const lc_stall_sample *sample) {
    lc_loop_evidence *loop = &function->loops[evidence->loop];
    loop->samples++;
    loop->sampled_instructions += !evidence->samples++;
    bool is_subnormal = has_subnormal(it, sample->subnormals);
    evidence->subnormal_samples += is_subnormal;
    loop->subnormal_samples += is_subnormal;
    if (!sample->state.register_count) return false;
    if (sample->time - function->thread_seen_at > THREAD_GONE || !function->thread) function->thread = sample->thread;
    uint64_t address = lc_address_just_used(it, evidence->offset, &sample->state);
    if (function->thread == sample->thread) {
        function->thread_seen_at = sample->time;
        bool has_looked = look_if_due(function, evidence->loop, sample) && evidence->from_load.all;
        if (address && !has_looked && !it->uses_fixed_memory) {
            lc_address_sample_add(&evidence->addresses, address);
            lc_add_move(&evidence->moves, address, sample->time, lc_footprint_of(&evidence->addresses).bytes);
        }
    }
    if (address && lc_most_agree(evidence->streams)) lc_address_sample_add(&sample->process->streamed, address);
    bool is_contended = address && (it->writes_memory || evidence->is_written) &&
                        lc_note_write(&sample->process->written, address, sample->thread, sample->time);
    probe_if_due(function, evidence->loop, sample);
    is_contended |= loop->is_contended;
    loop->contended_samples += is_contended;
    evidence->contended_samples += is_contended;
    return is_contended;
}

static lc_instruction_evidence *add_landing(lc_function_evidence *function, lc_jump jump) {
    lc_instruction_evidence *of = lc_evidence_at(function, jump.from);
    if (!of->landings++) of->first_target = jump.to;
    of->landings_on_first += of->first_target == jump.to;
    return of;
}

/* A jump that is easy to predict has samples too, like any instruction, and most go one way. */
static bool is_mispredicted(const lc_function_evidence *function, const lc_instruction_evidence *of) {
    uint32_t rarer = LC_MIN(of->landings_on_first, of->landings - of->landings_on_first);
    bool goes_both_ways = rarer >= 2 && 10 * rarer >= of->landings;
    return (of->erratic.all ? lc_most_agree(of->erratic) : goes_both_ways) &&
           lc_stands_out(function, of->loop, of->landings, of->erratic.all ? 1 : STANDING_OUT);
}

static bool is_quick(lc_function_evidence *function, const lc_machine_instruction *it, uint32_t offset,
                     lc_cache_sizes caches) {
    lc_instruction_evidence *evidence = lc_evidence_at(function, offset);
    if (it->latency == LC_LATENCY_LONG || lc_most_agree(evidence->on_chain) || evidence->contended_samples)
        return false;
    if (evidence->fed_by && misses_cache(function, lc_evidence_at(function, evidence->fed_by - 1), caches))
        return false;
    return !it->uses_memory || it->uses_fixed_memory ||
           (lc_access_of(evidence) && !misses_cache(function, evidence, caches));
}

/* After a wrong guess nothing has been started ahead, so even a cached load on the right path is waited for. The first
   instructions there are marked, and later samples of theirs go to the jump. */
static void mark_shadow(lc_function_evidence *function, lc_jump jump, bool is_wrong, lc_cache_sizes caches) {
    lc_flow_graph *graph = function->graph;
    uint32_t offset = jump.to;
    for (int i = 0; i < SHADOW_OF_A_JUMP; i++) {
        const lc_machine_instruction *it = lc_cached_instruction(&function->cache, graph, offset);
        if (!it || it->flow != LC_FLOW_NEXT) return;
        size_t ways_in;
        lc_jumps_to(graph, offset, &ways_in);
        if (ways_in + (lc_falls_from(graph, offset) != LC_NO_OFFSET) > 1) return;
        is_wrong = is_wrong && is_quick(function, it, offset, caches);
        *lc_map_at(&graph->shadows, offset) = is_wrong ? jump.to + 1 : 0;
        offset += it->length;
    }
}

/* After a wrong guess the next condition has not been worked out ahead, so the wait for it is part of the price. */
static bool waits_for_jump(lc_function_evidence *function, const lc_machine_instruction *it,
                           const lc_stall_sample *sample) {
    lc_stall stall = sample->stall;
    if (stall.follows_jump) {
        lc_instruction_evidence *jump = add_landing(function, stall.jump);
        bool is_wrong = is_mispredicted(function, jump);
        if (is_wrong && jump->fed_by) lc_evidence_at(function, jump->fed_by - 1)->decides = jump->offset + 1;
        if (jump->loop && jump->landings % LANDINGS_FOR_A_CHECK == 0)
            mark_shadow(function, stall.jump, is_wrong, sample->caches);
        return is_wrong;
    }
    uint32_t decides = lc_evidence_at(function, (uint32_t)stall.offset)->decides;
    if (!decides && it->changes_flags) decides = (uint32_t)stall.offset + it->length + 1;
    uint32_t entry = decides ? lc_map_get(&function->by_offset, decides - 1) : 0;
    return entry && is_mispredicted(function, function->instructions.items[entry - 1]);
}

lc_stall_kind lc_diagnose(lc_function_evidence *function, const lc_stall_sample *sample) {
    const lc_machine_instruction *cached =
        lc_cached_instruction(&function->cache, function->graph, (uint32_t)sample->stall.offset);
    if (!cached) return LC_STALL_NONE;
    lc_machine_instruction it = *cached;
    lc_instruction_evidence *evidence = lc_evidence_at(function, (uint32_t)sample->stall.offset);
    bool is_contended = add_sample(function, evidence, &it, sample);
    bool is_jump_wrong = waits_for_jump(function, &it, sample);
    if (it.is_atomic) return LC_STALL_ATOMIC;
    bool is_late = it.uses_memory && !it.uses_fixed_memory && misses_cache(function, evidence, sample->caches);
    if (!evidence->loop && it.reads_memory) *lc_map_at(&function->graph->late_loads, evidence->offset) = is_late;
    if (is_contended || is_late) return LC_STALL_MEMORY;
    /* A gather makes a load for each lane, so it is slow wherever its data lies. */
    if (it.memory.index >> LC_FIRST_VECTOR && is_hot(function, evidence)) return LC_STALL_MEMORY;
    if (it.operation == LC_OP_DIVIDE) return LC_STALL_DIVIDE;
    if (is_jump_wrong) return LC_STALL_BRANCH;
    /* When a load's data comes late, the work that has queued up behind it is late too. */
    if (evidence->fed_by && misses_cache(function, lc_evidence_at(function, evidence->fed_by - 1), sample->caches))
        return LC_STALL_MEMORY;
    const lc_loop_evidence *loop = &function->loops[evidence->loop];
    if (!lc_most_agree(loop->waits_for_chain) || loop->misses_cache) return LC_STALL_NONE;
    /* Instructions finish in groups, so the wait for a chain lands on any of a loop's. */
    if (!lc_most_agree(loop->chain_divides)) return LC_STALL_CHAIN;
    return lc_most_agree(evidence->on_chain) ? LC_STALL_DIVIDE : LC_STALL_NONE;
}
