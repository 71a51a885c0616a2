#include "machine/loop_body.h"

#include "arch/arch.h"

enum { LONGEST_ROUND = 600 };

typedef LC_ARRAY(lc_machine_instruction) instruction_list;

static void add_block(const lc_flow_graph *graph, const lc_basic_block *block, instruction_list *list) {
    lc_machine_instruction each;
    for (uint32_t at = block->start; at <= block->last && lc_instruction_at(graph, at, &each); at += each.length)
        LC_PUSH(*list, each);
}

/* Scalar code copies registers and flips signs with instructions for vectors, so those show nothing. */
static bool is_vector_work(const lc_machine_instruction *it) {
    if (!it->vector_size) return false;
    if (it->uses_memory && !it->uses_fixed_memory) return it->memory.size >= it->vector_size;
    return it->operation >= LC_OP_ADD && it->operation <= LC_OP_MIN_MAX;
}

static bool is_scalar_work(const lc_machine_instruction *it) {
    return it->is_float && !it->vector_size && it->operation >= LC_OP_ADD && it->operation <= LC_OP_MIN_MAX;
}

static void measure_width(const instruction_list *all, lc_loop_body *body) {
    size_t vectors = 0, scalars = 0;
    const lc_machine_instruction *widest = NULL;
    for (const lc_machine_instruction *it = all->items; it < all->items + all->count; it++) {
        if (is_scalar_work(it)) {
            scalars++;
            body->element_size = LC_MAX(body->element_size, it->element_size);
            body->is_baseline = it->is_baseline;
        }
        if (!is_vector_work(it)) continue;
        /* A move does not tell the type of what it moves. */
        bool computes = it->operation != LC_OP_MOVE, replaces_move = widest && widest->operation == LC_OP_MOVE;
        vectors += computes;
        if (!widest || (computes && replaces_move) ||
            (computes != replaces_move && it->vector_size > widest->vector_size))
            widest = it;
    }
    body->lanes = 1;
    if (!widest || scalars > vectors) return;
    body->element_size =
        widest->element_size && widest->element_size <= sizeof(double) ? widest->element_size : sizeof(double);
    body->lanes = widest->vector_size / body->element_size;
    body->is_baseline = widest->is_baseline;
}

static void note_calls(const lc_flow_graph *graph, const lc_basic_block *block, bool is_detour, lc_loop_body *body) {
    lc_machine_instruction each;
    for (uint32_t at = block->start; block->has_call && at <= block->last && lc_instruction_at(graph, at, &each);
         at += each.length) {
        if (each.flow != LC_FLOW_CALL) continue;
        if (body->call_count < LC_MOST_LOOP_CALLS)
            body->calls[body->call_count++] = (lc_loop_call){at, is_detour};
        else
            body->has_unvectorisable = true;
    }
}

/* The block in which a round goes on, or NULL if there are two. */
static const lc_basic_block *follow(const lc_flow_graph *graph, const lc_loop_forest *forest,
                                    const lc_basic_block *block, lc_loop_body *body) {
    const lc_basic_block *inside[2];
    size_t count = 0;
    for (size_t way = 0; way < LC_COUNT_OF(block->next); way++) {
        if (block->next[way] == LC_NO_OFFSET) continue;
        if (lc_loop_at(forest, block->next[way]) == block->loop)
            inside[count++] = lc_block_at(forest, block->next[way]);
        else if (body->exit_count < LC_MOST_LOOP_EXITS)
            body->exits[body->exit_count++] = (lc_jump){block->last, block->next[way]};
        else
            return NULL;
    }
    if (count < 2) return count ? inside[0] : NULL;
    if (inside[0]->has_call == inside[1]->has_call) return NULL;
    note_calls(graph, inside[inside[1]->has_call], true, body);
    return inside[inside[0]->has_call];
}

static bool find_round(const lc_flow_graph *graph, const lc_loop_forest *forest, lc_loop_number loop,
                       instruction_list *round, lc_loop_body *body) {
    const lc_basic_block *header = lc_block_at(forest, forest->loops.items[loop].header), *block = header;
    do {
        add_block(graph, block, round);
        note_calls(graph, block, false, body);
        block = follow(graph, forest, block, body);
    } while (block && block != header && round->count < LONGEST_ROUND);
    return block == header;
}

/* A call may change every vector register, so values wait for it on the stack. The places that a round stores to there
   are given the numbers that no register has, and are then followed like registers. */
enum { FIRST_SLOT = LC_FIRST_VECTOR / 2, MOST_SLOTS = LC_FIRST_VECTOR - FIRST_SLOT };

static bool is_spill_or_reload(const lc_machine_instruction *it) {
    return lc_uses_stack(it) && it->flow == LC_FLOW_NEXT && it->operation != LC_OP_OTHER;
}

static size_t find_slot(const lc_memory_operand *slots, size_t count, const lc_memory_operand *place) {
    size_t at = 0;
    while (at < count && (slots[at].base != place->base || slots[at].displacement != place->displacement)) at++;
    return at;
}

static void name_slot(lc_operand *operand, size_t number) {
    if (operand->kind == LC_OPERAND_MEMORY)
        *operand = (lc_operand){LC_OPERAND_REGISTER, operand->size, (uint8_t)number, 0};
}

static void use_slot(lc_machine_instruction *it, size_t number) {
    name_slot(&it->result, number);
    name_slot(&it->left, number);
    name_slot(&it->right, number);
    it->data_registers |= (lc_register_set)it->reads_memory << number;
    it->written_registers |= (lc_register_set)it->writes_memory << number;
    it->uses_memory = it->reads_memory = it->writes_memory = false;
    it->memory = (lc_memory_operand){0};
}

/* Returns false if there are too many. */
static bool number_slots(const instruction_list *round) {
    lc_memory_operand slots[MOST_SLOTS];
    size_t count = 0;
    lc_machine_instruction *end = round->items + round->count;
    for (const lc_machine_instruction *it = round->items; it < end; it++) {
        if (!is_spill_or_reload(it) || !it->writes_memory || find_slot(slots, count, &it->memory) < count) continue;
        if (count == MOST_SLOTS) return false;
        slots[count++] = it->memory;
    }
    for (lc_machine_instruction *it = round->items; it < end; it++) {
        it->lost_registers &= ~(((UINT64_C(1) << MOST_SLOTS) - 1) << FIRST_SLOT);
        size_t slot = is_spill_or_reload(it) ? find_slot(slots, count, &it->memory) : count;
        if (slot < count) use_slot(it, FIRST_SLOT + slot);
    }
    return true;
}

/* The operations that a value has been through. Those that may be reordered with each other share a bit. */
enum { ADDED = 1, MULTIPLIED = 2, COMPARED = 4, ANDED = 8, ORED = 16, XORED = 32, MIXED = 64, IS_THERE = 128 };

static bool is_in(lc_operand operand, lc_register_set set) {
    return operand.kind == LC_OPERAND_REGISTER && set >> operand.number & 1;
}

/* `inputs` are the instruction's registers that hold the value. */
static unsigned effect_of(const lc_machine_instruction *it, lc_register_set inputs) {
    bool is_used_twice = inputs & (inputs - 1) || (is_in(it->left, inputs) && is_in(it->right, inputs));
    if (it->uses_memory && inputs & (it->memory.base | it->memory.index)) return MIXED;
    switch (it->operation) {
    case LC_OP_MOVE:
    case LC_OP_MOVE_SIGNED: return 0;
    case LC_OP_ADDRESS: return is_used_twice || (inputs & it->memory.index && it->memory.scale > 1) ? MIXED : ADDED;
    case LC_OP_ADD: return is_used_twice ? MIXED : ADDED;
    case LC_OP_SUBTRACT: return is_in(it->right, inputs) ? MIXED : ADDED;
    case LC_OP_MULTIPLY_ADD: return is_in(it->left, inputs) && !(inputs & (inputs - 1)) ? ADDED : MIXED;
    case LC_OP_MULTIPLY: return is_used_twice ? MIXED : MULTIPLIED;
    case LC_OP_MIN_MAX:
    case LC_OP_SELECT: return COMPARED;
    case LC_OP_AND: return ANDED;
    case LC_OP_OR: return ORED;
    case LC_OP_XOR: return is_used_twice ? MIXED : XORED;
    default: return MIXED;
    }
}

static void note_reduction(lc_loop_body *body, unsigned effect) {
    lc_reduction_kind kind = effect == ADDED        ? LC_REDUCES_TO_SUM
                             : effect == MULTIPLIED ? LC_REDUCES_TO_PRODUCT
                             : effect == COMPARED   ? LC_REDUCES_TO_EXTREME
                                                    : LC_REDUCES_OTHERWISE;
    body->reduction = LC_MAX(body->reduction, kind);
}

/* Follows the value that one register has at the start of a round. */
static lc_carried_kind follow_register(const instruction_list *round, unsigned number, lc_register_set varying,
                                       lc_loop_body *body) {
    uint8_t history[LC_REGISTER_BITS] = {0};
    history[number] = IS_THERE;
    lc_register_set holders = UINT64_C(1) << number, loaded = 0, arguments = UINT64_C(1) << LC_FIRST_VECTOR;
    bool is_stored = false, is_stored_in_place = false, takes_data = false, adds_variable = false;
    const lc_machine_instruction *scalar_step = NULL;
    unsigned all_effects = 0;
    for (const lc_machine_instruction *it = round->items; it < round->items + round->count; it++) {
        lc_register_set address = it->memory.base | it->memory.index,
                        read = it->data_registers | address | it->lost_registers;
        lc_register_set inputs = read & holders, outputs = it->written_registers | it->lost_registers;
        /* An argument is in the first vector register, or else has been put in place during this round. */
        if (it->flow == LC_FLOW_CALL) inputs &= it->lost_registers & arguments, outputs = it->lost_registers;
        arguments |= it->written_registers;
        unsigned now = inputs ? effect_of(it, inputs) : 0;
        for (lc_register_set rest = inputs; rest; rest &= rest - 1) now |= history[lc_first_register(rest)];
        /* What a call leaves in the other registers is no result. */
        if (it->flow == LC_FLOW_CALL) {
            for (lc_register_set rest = outputs; rest; rest &= rest - 1) history[lc_first_register(rest)] = 0;
            holders &= ~outputs;
            outputs = UINT64_C(1) << LC_FIRST_VECTOR;
        }
        for (lc_register_set rest = outputs; rest; rest &= rest - 1) history[lc_first_register(rest)] = (uint8_t)now;
        holders = now ? holders | outputs : holders & ~outputs;
        if (outputs) all_effects |= now;

        bool has_data = it->data_registers & loaded || (it->reads_memory && address & varying);
        loaded = has_data ? loaded | outputs : loaded & ~outputs;
        takes_data |= has_data && it->data_registers & inputs && outputs >> number & 1;
        adds_variable |= now == (IS_THERE | ADDED) && it->operation != LC_OP_MOVE &&
                         (has_data || it->data_registers & ~inputs & varying);
        if (it->writes_memory && it->data_registers & inputs)
            *(address & varying ? &is_stored : &is_stored_in_place) = true;
        if (inputs && !(now & MIXED) && is_scalar_work(it)) scalar_step = it;
    }
    unsigned effects = history[number] & ~IS_THERE;
    if (!effects) return LC_CARRIES_COUNTERS;
    if (effects & MIXED || effects & (effects - 1)) return LC_CARRIES_RECURRENCE;
    bool is_float = number >= LC_FIRST_VECTOR || scalar_step;
    if (!is_float && !takes_data && effects == ADDED) return LC_CARRIES_COUNTERS;
    if (is_float && !adds_variable && effects == ADDED) {
        body->has_float_counter = true;
        return LC_CARRIES_COUNTERS;
    }
    if (is_stored || all_effects != history[number]) return LC_CARRIES_RECURRENCE;
    if (!is_float) return LC_CARRIES_INTEGER_SUM;
    note_reduction(body, effects);
    body->stores_sum |= is_stored_in_place;
    /* gcc may work out the terms in vectors, and still add them one by one. The additions then set the pace. */
    if (scalar_step && body->lanes > 1) body->lanes = 1, body->element_size = scalar_step->element_size;
    return LC_CARRIES_FLOAT_SUM;
}

/* Whether the loop also loads from the array that this instruction stores to, at another element. */
static bool has_neighbour(const instruction_list *round, const lc_memory_operand *store) {
    for (const lc_machine_instruction *it = round->items; it < round->items + round->count; it++)
        if (it->reads_memory && it->memory.base == store->base && it->memory.index == store->index &&
            it->memory.displacement != store->displacement &&
            llabs(it->memory.displacement - store->displacement) <= LC_CACHE_LINE)
            return true;
    return false;
}

static bool goes_in_order(const instruction_list *round, bool reduces) {
    lc_register_set others = 0;
    int64_t steps[LC_REGISTER_BITS] = {0};
    const lc_machine_instruction *end = round->items + round->count;
    for (const lc_machine_instruction *it = round->items; it < end; it++) {
        bool counts = it->step && it->written_registers && it->read_registers == it->written_registers;
        if (!counts) others |= it->flow == LC_FLOW_CALL ? it->lost_registers : it->written_registers;
        if (counts) steps[lc_first_register(it->written_registers)] += it->step;
    }
    bool has_array = false;
    for (const lc_machine_instruction *it = round->items; it < end; it++) {
        const lc_memory_operand *at = &it->memory;
        if (!it->uses_memory || lc_uses_stack(it)) continue;
        int64_t step = (at->base ? steps[lc_first_register(at->base)] : 0) +
                       (at->index ? steps[lc_first_register(at->index)] * at->scale : 0);
        if ((at->base | at->index) & others || llabs(step) > LC_CACHE_LINE ||
            (it->writes_memory && (!step || has_neighbour(round, at))))
            return false;
        has_array |= step != 0;
    }
    return has_array || reduces;
}

static void examine_round(const instruction_list *round, lc_loop_body *body) {
    if (body->call_count && !number_slots(round)) body->has_unvectorisable = true;
    lc_register_set written = 0, read_first = 0;
    for (const lc_machine_instruction *it = round->items; it < round->items + round->count; it++) {
        lc_register_set argument = (lc_register_set)(it->flow == LC_FLOW_CALL) << LC_FIRST_VECTOR;
        read_first |= (argument | it->data_registers | it->memory.base | it->memory.index) & ~written;
        written |= it->flow == LC_FLOW_CALL ? it->lost_registers : it->written_registers;
        body->has_unvectorisable |= it->latency == LC_LATENCY_LONG && !it->is_float;
    }
    for (lc_register_set rest = read_first & written; rest; rest &= rest - 1) {
        lc_carried_kind kind = follow_register(round, lc_first_register(rest), written, body);
        body->carries = LC_MAX(body->carries, kind);
    }
    body->goes_in_order = goes_in_order(round, body->carries == LC_CARRIES_FLOAT_SUM);
}

lc_loop_body lc_examine_loop(const lc_flow_graph *graph, const lc_loop_forest *forest, lc_loop_number loop) {
    lc_loop_body body = {0};
    const lc_machine_loop *of = &forest->loops.items[loop];
    instruction_list list = {0};
    for (size_t i = 0; i < of->blocks.count && list.count < LONGEST_ROUND; i++)
        add_block(graph, &forest->blocks.items[of->blocks.items[i]], &list);
    measure_width(&list, &body);
    list.count = 0;
    body.is_straight = of->is_innermost && find_round(graph, forest, loop, &list, &body);
    if (body.is_straight) examine_round(&list, &body);
    LC_ARRAY_FREE(list);
    return body;
}
