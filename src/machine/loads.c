#include "machine/loads.h"

#include "machine/loops.h"

enum { LONGEST_ROUND = 128, FURTHEST_USE = 32 };
/* In bytes. An unrolled loop over whole vectors steps by less. */
enum { LONG_STRIDE = 1024 };

/* One round of the loop around a load, from the instruction before it backwards, and ending with the load itself. */
typedef struct {
    uint32_t offsets[LONGEST_ROUND];
    lc_machine_instruction instructions[LONGEST_ROUND];
    size_t count;
    lc_register_set written_registers;
} loop_round;

static uint32_t previous_in_loop(lc_flow_graph *graph, uint32_t offset, uint32_t load) {
    size_t count;
    const lc_jump *jumps = lc_jumps_to(graph, offset, &count);
    for (size_t i = 0; i < count; i++)
        if (jumps[i].from > load && lc_is_back_edge(graph, jumps[i].from, offset)) return jumps[i].from;
    uint32_t before = lc_falls_from(graph, offset);
    return before == LC_NO_OFFSET && count ? jumps->from : before;
}

static bool find_round(lc_flow_graph *graph, uint32_t load, loop_round *round) {
    for (uint32_t offset = load; round->count < LONGEST_ROUND;) {
        offset = round->offsets[round->count] = previous_in_loop(graph, offset, load);
        lc_machine_instruction *instruction = &round->instructions[round->count++];
        if (!lc_instruction_at(graph, offset, instruction)) return false;
        round->written_registers |= instruction->written_registers;
        if (offset == load) return true;
    }
    return false;
}

static bool is_short_step(const lc_machine_instruction *instruction, const lc_memory_operand *access) {
    int64_t scale = instruction->written_registers & access->index ? access->scale : 1;
    return instruction->step && llabs(instruction->step * scale) < LONG_STRIDE;
}

/* Follows the registers of the address back through two rounds, since an unrolled loop passes them from one copy of
   its body to the next. */
static void find_pattern(const loop_round *round, const lc_memory_operand *access, lc_load *load) {
    lc_register_set wanted = access->base | access->index, strided = 0;
    for (size_t step = 0; step < 2 * round->count; step++) {
        size_t i = step % round->count;
        const lc_machine_instruction *writer = &round->instructions[i];
        lc_register_set written = writer->written_registers & wanted;
        if (!written) continue;
        bool scatters = (writer->uses_memory && !writer->uses_fixed_memory) || writer->latency != LC_LATENCY_QUICK;
        if (scatters && writer->read_registers & round->written_registers) {
            load->pattern = i + 1 == round->count ? LC_ADDRESS_CHASED : LC_ADDRESS_SCATTERED;
            load->address_source = round->offsets[i];
            return;
        }
        /* A register that the round sets afresh does not carry a stride from the last one. */
        if (!(writer->read_registers & written))
            strided &= ~written;
        else if (!is_short_step(writer, access))
            strided |= written;
        wanted = (wanted & ~written) | writer->read_registers;
    }
    load->pattern = strided ? LC_ADDRESS_SCATTERED : LC_ADDRESS_REGULAR;
}

/* A branch is taken to go round its loop again, or else straight on. */
static void find_uses(const lc_flow_graph *graph, uint32_t offset, lc_machine_instruction at, lc_load *load) {
    lc_register_set holders = at.written_registers;
    for (int i = 0; i < FURTHEST_USE && holders && load->use_count < LC_MOST_USES; i++) {
        if (at.flow == LC_FLOW_STOP || at.flow == LC_FLOW_CALL) return;
        bool jumps = at.flow == LC_FLOW_JUMP || (at.flow == LC_FLOW_BRANCH && at.distance < 0);
        if (jumps && at.target_kind != LC_TARGET_DIRECT) return;
        offset += (uint32_t)(jumps ? at.distance : at.length);
        if (!lc_instruction_at(graph, offset, &at)) return;
        bool is_use = at.read_registers & holders;
        if (is_use) load->uses[load->use_count++] = offset;
        holders = is_use ? holders | at.written_registers : holders & ~at.written_registers;
    }
}

lc_load lc_examine_load(lc_flow_graph *graph, uint32_t offset) {
    lc_flow_graph_build(graph);
    lc_machine_instruction instruction;
    if (!lc_instruction_at(graph, offset, &instruction) || !instruction.uses_memory || instruction.uses_fixed_memory ||
        instruction.writes_memory || instruction.flow != LC_FLOW_NEXT || instruction.latency == LC_LATENCY_LONG)
        return (lc_load){0};
    lc_load load = {.is_load = true,
                    .is_quick = instruction.latency == LC_LATENCY_QUICK,
                    .is_indexed = instruction.memory.index != 0,
                    .address_source = LC_NO_OFFSET};
    loop_round round = {0};
    if (find_round(graph, offset, &round)) find_pattern(&round, &instruction.memory, &load);
    find_uses(graph, offset, instruction, &load);
    return load;
}
