#include "record/build/stacks/call_targets.h"

#include "os/process_memory.h"

lc_function_code lc_linked_code_at(lc_address_space *space, uint64_t address) {
    const lc_code_range *range = address & LC_PLACE_BIT ? NULL : lc_address_space_range_at(space, address);
    if (!range || lc_binary_is_jit(range->binary) ||
        lc_starts_with(lc_base_name(lc_binary_path(range->binary)), "liblinecost-agent"))
        return (lc_function_code){0};
    return lc_address_space_code_at(space, address);
}

uint64_t lc_target_of(lc_address_space *space, const lc_machine_instruction *instruction, uint64_t address) {
    uint64_t target = address + (uint64_t)instruction->distance;
    if (instruction->target_kind == LC_TARGET_DIRECT) return target;
    bool is_read = instruction->target_kind == LC_TARGET_SLOT && space->pid &&
                   lc_read_memory(space->pid, target, &target, sizeof target);
    return is_read ? target : 0;
}

uint64_t lc_destination_of(lc_address_space *space, const lc_machine_instruction *instruction, uint64_t address) {
    uint64_t target = lc_target_of(space, instruction, address);
    lc_function_code code = lc_linked_code_at(space, target);
    if (!code.holds_stubs || !code.graph) return target;
    lc_flow_graph_build(code.graph);
    lc_machine_instruction each;
    for (uint64_t at = target; lc_instruction_at(code.graph, at - code.start, &each); at += each.length)
        if (each.flow != LC_FLOW_NEXT) return each.target_kind == LC_TARGET_SLOT ? lc_target_of(space, &each, at) : 0;
    return 0;
}

const char *lc_name_of_target(lc_address_space *space, const lc_machine_instruction *instruction, uint64_t address) {
    const lc_code_range *range = lc_address_space_range_at(space, address);
    uint64_t target = range && !lc_binary_is_jit(range->binary) ? lc_target_of(space, instruction, address) : 0;
    if (!target || !lc_address_space_range_at(space, target)) return NULL;
    lc_inline_stack frames = lc_address_space_locate(space, target);
    const lc_profile *profile = space->symbols->profile;
    const lc_function *function = frames.count ? lc_frame_function(profile, frames.frames[0]) : NULL;
    return function && !(function->flags & LC_FUNCTION_NO_SYMBOL) ? lc_profile_text(profile, function->name) : NULL;
}
