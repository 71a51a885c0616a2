#include "machine/stalls/lookahead.h"

#include <limits.h>
#include <string.h>

#include "base/hash.h"
#include "machine/stalls/shadow_memory.h"

/* The flags are followed like a register, under a number that none has. */
enum { FLAGS = LC_FIRST_VECTOR - 1, LOAD_CYCLES = 5, FORWARDING_CYCLES = 4, ROUNDS_BEFORE_END = 1 };
enum { ROUNDS_BEFORE_SKIPPING = 4, ENOUGH_ROUNDS = 9, PASSES_OF_A_SHORT_LOOP = 3 };

typedef struct {
    uint64_t value[LC_REGISTER_BITS]; /* of a vector register, its first eight bytes */
    lc_register_set known;
} register_file;

typedef struct {
    const lc_loop_forest *forest;
    lc_loop_number loop;
    uint64_t start;
    uint64_t seed; /* for its guesses, which differ from look to look */
    lc_lookahead *trace;
    register_file now;
    uint32_t flags;
    int64_t difference;                                          /* between the two values that set the flags */
    uint16_t writer[LC_REGISTER_BITS], source[LC_REGISTER_BITS]; /* as a step's `waits_for` and `source` */
    lc_shadow_memory memory;
    uint16_t round, pass;

    register_file at_header[3]; /* in the last three rounds, the latest first */
    uint32_t rounds_in_pass;
    uint64_t rounds_left; /* by the exits of this round, or 0 if they do not tell */
    lc_map earlier;       /* by offset: the latest step of that instruction */
    int64_t differences[LC_MOST_STEPS];
} machine;

const lc_machine_instruction *lc_cached_instruction(lc_instruction_cache *cache, const lc_flow_graph *graph,
                                                    uint32_t offset) {
    uint32_t entry = lc_map_get(&cache->by_offset, offset);
    if (entry) return &cache->instructions.items[entry - 1];
    lc_machine_instruction decoded;
    if (!lc_instruction_at(graph, offset, &decoded)) return NULL;
    LC_PUSH(cache->instructions, decoded);
    *lc_map_at(&cache->by_offset, offset) = (uint32_t)cache->instructions.count;
    return &LC_LAST(cache->instructions);
}

void lc_instruction_cache_free(lc_instruction_cache *cache) {
    LC_ARRAY_FREE(cache->instructions);
    lc_map_free(&cache->by_offset);
}

static uint64_t truncated(uint64_t value, unsigned size) {
    return size < sizeof value ? value & ((UINT64_C(1) << CHAR_BIT * size) - 1) : value;
}

static uint64_t sign_extended(uint64_t value, unsigned size) {
    uint64_t sign = size && size < sizeof value ? UINT64_C(1) << (CHAR_BIT * size - 1) : 0;
    return (truncated(value, size) ^ sign) - sign;
}

static register_file registers_of(const lc_sampled_state *thread) {
    register_file file = {.known = (UINT64_C(1) << thread->register_count) - 1};
    memcpy(file.value, thread->registers, thread->register_count * sizeof *file.value);
    file.known |= ((UINT64_C(1) << thread->vector_count) - 1) << LC_FIRST_VECTOR;
    memcpy(file.value + LC_FIRST_VECTOR, thread->registers + thread->register_count,
           thread->vector_count * sizeof *file.value);
    return file;
}

static bool compute_address(const register_file *file, const lc_memory_operand *operand, uint64_t own,
                            uint64_t *address) {
    if (operand->is_hidden || (operand->base | operand->index) & ~file->known) return false;
    *address = (uint64_t)operand->displacement + (operand->from_start ? own : 0);
    if (operand->base) *address += file->value[lc_first_register(operand->base)];
    if (operand->index)
        *address += sign_extended(file->value[lc_first_register(operand->index)], operand->index_size) * operand->scale;
    return true;
}

uint64_t lc_address_just_used(const lc_machine_instruction *instruction, uint32_t offset,
                              const lc_sampled_state *thread) {
    register_file file = registers_of(thread);
    file.known &= ~instruction->written_registers;
    uint64_t address;
    return instruction->uses_memory && compute_address(&file, &instruction->memory, thread->start + offset, &address)
               ? address
               : 0;
}

/* What one instruction works on. */
typedef struct {
    const lc_machine_instruction *is;
    lc_lookahead_step *step;
    const lc_shadow_store *store; /* that it reads, or NULL */
    uint64_t address;
    bool has_address;
    uint64_t second_result;
} execution;

static bool read_operand(machine *state, const execution *of, lc_operand operand, uint64_t *value) {
    size_t size = LC_MIN((size_t)operand.size, sizeof *value);
    *value = operand.kind == LC_OPERAND_CONSTANT ? (uint64_t)operand.constant
                                                 : truncated(state->now.value[operand.number], operand.size);
    if (operand.kind == LC_OPERAND_REGISTER) return state->now.known >> operand.number & 1;
    if (operand.kind != LC_OPERAND_MEMORY) return operand.kind == LC_OPERAND_CONSTANT;
    if (!of->store) return of->has_address && lc_shadow_read(&state->memory, of->address, size, value);
    *value = truncated(of->store->value, operand.size);
    return of->store->is_known && of->store->address == of->address && of->store->size >= size;
}

static bool apply(lc_operation operation, unsigned size, uint64_t left, uint64_t right, uint64_t *result) {
    unsigned bits = size == sizeof left ? 64 : 32, shift = right % bits;
    switch (operation) {
    case LC_OP_ADD: *result = left + right; break;
    case LC_OP_SUBTRACT: *result = left - right; break;
    case LC_OP_MULTIPLY: *result = left * right; break;
    case LC_OP_AND: *result = left & right; break;
    case LC_OP_OR: *result = left | right; break;
    case LC_OP_XOR: *result = left ^ right; break;
    case LC_OP_SHIFT_LEFT: *result = left << shift; break;
    case LC_OP_SHIFT_RIGHT: *result = left >> shift; break;
    case LC_OP_SHIFT_SIGNED: *result = (uint64_t)((int64_t)sign_extended(left, size) >> shift); break;
    case LC_OP_ROTATE_LEFT: *result = left << shift | left >> (bits - shift) % bits; return size * CHAR_BIT == bits;
    case LC_OP_ROTATE_RIGHT: *result = left >> shift | left << (bits - shift) % bits; return size * CHAR_BIT == bits;
    default: return false;
    }
    return true;
}

/* A shift by a whole lane or more is left unknown, since vectors do not wrap the count. */
static bool apply_to_lanes(const lc_machine_instruction *it, uint64_t left, uint64_t right, uint64_t *result) {
    unsigned size = it->element_size == sizeof(uint32_t) ? sizeof(uint32_t) : sizeof(uint64_t);
    bool shifts = it->lane_operation >= LC_OP_SHIFT_LEFT && it->lane_operation <= LC_OP_SHIFT_SIGNED;
    bool is_shared = shifts || it->right.size == size;
    *result = 0;
    for (unsigned at = 0; at < CHAR_BIT * sizeof left; at += CHAR_BIT * size) {
        uint64_t lane;
        if ((shifts && right >= (uint64_t)CHAR_BIT * size) ||
            !apply(it->lane_operation, size, truncated(left >> at, size), is_shared ? right : right >> at, &lane))
            return false;
        *result |= truncated(lane, size) << at;
    }
    return true;
}

/* For the operations that have two results. A dividend's upper half is taken to be the sign of its lower. */
static bool apply_wide(const lc_machine_instruction *it, uint64_t left, uint64_t right, uint64_t *result,
                       uint64_t *second) {
    unsigned size = it->result.size;
    if (it->is_signed) left = sign_extended(left, size), right = sign_extended(right, size);
    bool is_left_negative = it->is_signed && (int64_t)left < 0, is_right_negative = it->is_signed && (int64_t)right < 0;
    if (it->operation == LC_OP_DIVIDE) {
        uint64_t divisor = is_right_negative ? -right : right;
        if (!divisor) return false;
        uint64_t quotient = (is_left_negative ? -left : left) / divisor;
        *result = is_left_negative != is_right_negative ? -quotient : quotient;
        *second = left - *result * right;
        return true;
    }
    __extension__ unsigned __int128 product = (unsigned __int128)left * right;
    *result = (uint64_t)product;
    *second = (uint64_t)(product >> CHAR_BIT * size);
    if (size == sizeof left) *second -= (is_left_negative ? right : 0) + (is_right_negative ? left : 0);
    return true;
}

/* Returns whether the result is known. It also sets the flags. */
static bool evaluate(machine *state, execution *of, uint64_t *result) {
    const lc_machine_instruction *it = of->is;
    lc_branch_outcome holds = lc_outcome_of_branch(it, state->flags);
    if (it->changes_flags) state->flags = 0;
    if (it->is_float) return false;
    uint64_t left, right;
    if (it->lane_operation || it->second_result.kind)
        return read_operand(state, of, it->left, &left) && read_operand(state, of, it->right, &right) &&
               (it->lane_operation ? apply_to_lanes(it, left, right, result)
                                   : apply_wide(it, left, right, result, &of->second_result));
    switch (it->operation) {
    case LC_OP_OTHER:
    case LC_OP_DIVIDE: return false;
    case LC_OP_ADDRESS: *result = of->address; return of->has_address;
    case LC_OP_MOVE: return read_operand(state, of, it->right, result);
    case LC_OP_MOVE_SIGNED:
        if (it->vector_size || !read_operand(state, of, it->right, result)) return false;
        *result = sign_extended(*result, it->right.size);
        return true;
    case LC_OP_SET: *result = holds == LC_BRANCH_TAKEN; return holds;
    case LC_OP_SELECT: return holds && read_operand(state, of, holds == LC_BRANCH_TAKEN ? it->right : it->left, result);
    default: break;
    }
    /* The operand in memory comes last, so that it is read only if that can be of use. */
    bool is_left_last = it->left.kind == LC_OPERAND_MEMORY;
    if (it->element_size || (is_left_last && !read_operand(state, of, it->right, &right)) ||
        !read_operand(state, of, it->left, &left) || (!is_left_last && !read_operand(state, of, it->right, &right)) ||
        !apply(it->operation, it->result.size, left, right, result))
        return false;
    if (it->changes_flags) {
        state->flags = lc_flags_after(it->operation, left, right, *result, it->result.size);
        state->difference = (int64_t)sign_extended(*result, it->result.size);
    }
    return true;
}

static void wait_for(const machine *state, lc_lookahead_step *step, uint16_t earlier, uint32_t delay) {
    uint32_t ready = earlier ? state->trace->steps[earlier - 1].done_at + delay : 0;
    if (ready <= step->done_at) return;
    step->done_at = ready;
    step->waits_for = earlier;
}

/* Returns the latest source among the registers. */
static uint16_t wait_for_registers(const machine *state, lc_lookahead_step *step, lc_register_set set, uint32_t delay) {
    uint16_t source = 0;
    for (; set; set &= set - 1) {
        wait_for(state, step, state->writer[lc_first_register(set)], delay);
        source = LC_MAX(source, state->source[lc_first_register(set)]);
    }
    return source;
}

/* `earlier` is the instruction's step before this one, or NULL. */
static void follow_dependencies(machine *state, const execution *of, const lc_lookahead_step *earlier) {
    const lc_machine_instruction *it = of->is;
    lc_lookahead_step *step = of->step;
    uint16_t own = (uint16_t)(step - state->trace->steps + 1);
    bool reads_flags = it->flow == LC_FLOW_BRANCH || it->operation == LC_OP_SELECT || it->operation == LC_OP_SET;
    uint16_t source = wait_for_registers(state, step, it->data_registers | (lc_register_set)reads_flags << FLAGS, 0);
    uint16_t of_address =
        wait_for_registers(state, step, it->memory.base | it->memory.index, it->reads_memory ? LOAD_CYCLES : 0);
    step->source = it->uses_memory ? of_address : source;
    source = LC_MAX(source, of_address);
    if (of->store) {
        const lc_lookahead_step *storing = &state->trace->steps[of->store->step - 1];
        wait_for(state, step, of->store->step, FORWARDING_CYCLES);
        step->reads_earlier_round = storing->is_inside && storing->pass == step->pass && storing->round != step->round;
    }
    step->done_at += it->cycles;
    if (it->reads_memory && step->is_inside && earlier && earlier->address != step->address) source = own;
    lc_register_set written = it->flow == LC_FLOW_CALL ? it->lost_registers : it->written_registers;
    for (written |= (lc_register_set)it->changes_flags << FLAGS; written; written &= written - 1) {
        state->writer[lc_first_register(written)] = own;
        state->source[lc_first_register(written)] = source;
    }
}

static void write_result(machine *state, const execution *of, bool is_known, uint64_t result) {
    const lc_machine_instruction *it = of->is;
    if (it->writes_memory && of->has_address && it->flow != LC_FLOW_CALL)
        lc_shadow_write(&state->memory, (lc_shadow_store){of->address, result, it->memory.size,
                                                          (uint16_t)state->trace->count, is_known});
    lc_register_set were_known = state->now.known, bit = UINT64_C(1) << it->result.number;
    state->now.known &= ~(it->flow == LC_FLOW_CALL ? it->lost_registers : it->written_registers);
    if (!is_known || it->result.kind != LC_OPERAND_REGISTER) return;
    /* A result of one or two bytes leaves the rest of its register as it was. */
    uint64_t *value = &state->now.value[it->result.number];
    bool is_partial = it->result.size < sizeof(uint32_t);
    *value = truncated(result, it->result.size) | (is_partial ? *value - truncated(*value, it->result.size) : 0);
    if (!is_partial || were_known & bit) state->now.known |= bit;
    if (!it->second_result.kind) return;
    state->now.value[it->second_result.number] = truncated(of->second_result, it->second_result.size);
    state->now.known |= UINT64_C(1) << it->second_result.number;
}

/* The two values that an exit compares draw closer with each round, which tells when they will meet. */
static void count_rounds_left(machine *state, const lc_lookahead_step *step, const lc_lookahead_step *earlier) {
    int64_t now = state->differences[step - state->trace->steps] = state->difference;
    if (!earlier || !earlier->outcome || !step->outcome || step->source || earlier->round + 1 != step->round) return;
    int64_t change = (int64_t)((uint64_t)now - (uint64_t)state->differences[earlier - state->trace->steps]);
    if (!change || now == INT64_MIN || change == INT64_MIN || (now < 0) == (change < 0)) return;
    uint64_t left = (uint64_t)llabs(now / change);
    if (!state->rounds_left || left < state->rounds_left) state->rounds_left = left;
}

/* Where it is not known which way a branch goes, it stays in its loop. Otherwise it goes both ways in turn. */
static uint32_t take_branch(machine *state, const execution *of, const lc_lookahead_step *earlier) {
    lc_lookahead_step *step = of->step;
    uint32_t onward = step->offset + of->is->length, target = step->offset + (uint32_t)of->is->distance;
    lc_loop_number loop = lc_loop_at(state->forest, step->offset);
    bool onward_stays = lc_loop_holds(state->forest, loop, onward),
         target_stays = lc_loop_holds(state->forest, loop, target);
    step->outcome = lc_outcome_of_branch(of->is, state->flags);
    if (step->is_inside && onward_stays != target_stays) count_rounds_left(state, step, earlier);
    if (step->outcome) return step->outcome == LC_BRANCH_TAKEN ? target : onward;
    /* A short search, as in a hash table, would seem to go on for ever once no more data can be read. */
    if (onward_stays != target_stays && state->pass >= PASSES_OF_A_SHORT_LOOP &&
        state->memory.block_count == LC_SHADOW_BLOCKS)
        return LC_NO_OFFSET;
    if (step->is_inside && onward_stays == target_stays)
        state->trace->sure_count = LC_MIN(state->trace->sure_count, state->trace->count);
    return (onward_stays == target_stays ? lc_hash_word(state->seed + state->trace->count) & 1 : target_stays) ? target
                                                                                                               : onward;
}

/* Returns the offset of the next instruction, or LC_NO_OFFSET. */
static uint32_t execute(machine *state, const lc_machine_instruction *it, lc_lookahead_step *step) {
    uint32_t *latest = lc_map_at(&state->earlier, step->offset);
    const lc_lookahead_step *earlier = *latest ? &state->trace->steps[*latest - 1] : NULL;
    *latest = state->trace->count;
    execution of = {it, step, .has_address = false};
    of.has_address = compute_address(&state->now, &it->memory, state->start + step->offset, &of.address);
    if (it->uses_memory && of.has_address) step->address = of.address;
    if (it->reads_memory && of.has_address)
        of.store = lc_shadow_last_store(&state->memory, of.address, it->memory.size);
    follow_dependencies(state, &of, earlier);
    uint64_t result = 0;
    switch (it->flow) {
    case LC_FLOW_STOP: return LC_NO_OFFSET;
    case LC_FLOW_BRANCH: return take_branch(state, &of, earlier);
    case LC_FLOW_JUMP:
        if (it->target_kind == LC_TARGET_DIRECT) return step->offset + (uint32_t)it->distance;
        if (!read_operand(state, &of, it->right, &result)) return LC_NO_OFFSET;
        return (uint32_t)LC_MIN(result - state->start, (uint64_t)LC_NO_OFFSET);
    case LC_FLOW_CALL:
        state->flags = 0;
        state->trace->has_call |= step->is_inside;
        write_result(state, &of, false, 0);
        break;
    case LC_FLOW_NEXT: {
        bool is_known = evaluate(state, &of, &result);
        write_result(state, &of, is_known, result);
    }
    }
    return step->offset + it->length;
}

/* A register that moves by equal steps is moved on, and one that changes in another way is forgotten. */
static void skip_rounds(machine *state, uint64_t rounds) {
    const register_file *at = state->at_header;
    state->now.known &= at[1].known & at[2].known;
    for (unsigned i = 0; i < LC_REGISTER_BITS; i++) {
        uint64_t step = at[0].value[i] - at[1].value[i];
        if (step != at[1].value[i] - at[2].value[i]) state->now.known &= ~(UINT64_C(1) << i);
        state->now.value[i] += step * rounds;
    }
    state->trace->skipped_rounds = rounds;
}

static void begin_round(machine *state) {
    lc_lookahead *trace = state->trace;
    state->round++;
    memmove(state->at_header + 1, state->at_header, 2 * sizeof *state->at_header);
    state->at_header[0] = state->now;
    bool may_skip = ++state->rounds_in_pass >= ROUNDS_BEFORE_SKIPPING && !state->pass && !trace->close_count;
    if (may_skip && trace->count >= LC_CLOSE_STEPS && state->rounds_left > ROUNDS_BEFORE_END) {
        trace->close_count = trace->count;
        skip_rounds(state, state->rounds_left - ROUNDS_BEFORE_END);
    }
    state->rounds_left = 0;
}

void lc_look_ahead(const lc_flow_graph *graph, const lc_loop_forest *forest, lc_instruction_cache *cache,
                   lc_loop_number loop, const lc_sampled_state *thread, uint32_t most_steps, lc_lookahead *trace) {
    machine *state = lc_alloc(1, sizeof *state);
    state->forest = forest;
    state->loop = loop;
    state->start = thread->start;
    state->seed = lc_hash_bytes(thread->registers, thread->register_count * sizeof *thread->registers);
    state->trace = trace;
    state->now = registers_of(thread);
    state->flags = thread->flags;
    state->memory.reader = thread->memory;
    trace->count = trace->close_count = trace->skipped_rounds = trace->has_call = 0;
    trace->sure_count = LC_MOST_STEPS;
    bool was_within = false;
    for (uint32_t offset = thread->offset;
         trace->count < (state->round < ENOUGH_ROUNDS ? most_steps : LC_MIN(most_steps, (uint32_t)LC_USUAL_STEPS));) {
        lc_loop_number innermost = lc_loop_at(forest, offset);
        const lc_machine_instruction *it = innermost ? lc_cached_instruction(cache, graph, offset) : NULL;
        bool is_within = innermost == loop || lc_loop_holds(forest, loop, offset);
        if (was_within && !is_within) state->pass++;
        was_within = is_within;
        if (!it) break;
        if (offset == forest->loops.items[loop].header) begin_round(state);
        lc_lookahead_step *step = &trace->steps[trace->count++];
        *step = (lc_lookahead_step){.offset = offset,
                                    .instruction = (uint32_t)(it - cache->instructions.items),
                                    .round = state->round,
                                    .pass = state->pass,
                                    .is_inside = innermost == loop};
        offset = execute(state, it, step);
    }
    if (!trace->close_count) trace->close_count = trace->count;
    lc_map_free(&state->earlier);
    free(state);
}
