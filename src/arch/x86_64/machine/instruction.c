#include "machine/instruction.h"

#include <limits.h>
#include <string.h>

#include "arch/x86_64/constants.h"
#include "arch/x86_64/machine/operation.h"
#include "base/memory.h"

/* The low four bits of a conditional jump's opcode name its condition. `jrcxz` and `loop` test a register instead. */
enum { CONDITION_BITS = 0xf, CONDITION_OF_REGISTER = 0x10, FIRST_LOOP_OPCODE = 0xe0 };
enum { RESUME_FLAG = 1 << 16, RELATIVE_TO_RIP = 5 };

static lc_flow flow_of(const ZydisDecodedInstruction *decoded) {
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_CALL: return LC_FLOW_CALL;
    case ZYDIS_MNEMONIC_JMP: return LC_FLOW_JUMP;
    case ZYDIS_MNEMONIC_RET:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_HLT: return LC_FLOW_STOP;
    case ZYDIS_MNEMONIC_XBEGIN: return LC_FLOW_NEXT;
    default: return decoded->raw.imm[0].is_relative ? LC_FLOW_BRANCH : LC_FLOW_NEXT;
    }
}

static void describe_flow(const ZydisDecodedInstruction *decoded, lc_machine_instruction *instruction) {
    *instruction = (lc_machine_instruction){.length = decoded->length,
                                            .flow = flow_of(decoded),
                                            .target_kind = LC_TARGET_COMPUTED,
                                            .is_padding = decoded->mnemonic == ZYDIS_MNEMONIC_NOP,
                                            .is_pause = decoded->mnemonic == ZYDIS_MNEMONIC_PAUSE};
    if (decoded->raw.imm[0].is_relative) {
        instruction->target_kind = LC_TARGET_DIRECT;
        instruction->distance = decoded->length + decoded->raw.imm[0].value.s;
    } else if (decoded->raw.modrm.mod == 0 && decoded->raw.modrm.rm == RELATIVE_TO_RIP) {
        instruction->target_kind = LC_TARGET_SLOT;
        instruction->distance = decoded->length + decoded->raw.disp.value;
    }
}

static ZydisDecoder new_decoder(void) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return decoder;
}

bool lc_decode_flow(const uint8_t *bytes, size_t length, lc_machine_instruction *instruction) {
    ZydisDecoder decoder = new_decoder();
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
    ZydisDecodedInstruction decoded;
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, length, &decoded))) return false;
    describe_flow(&decoded, instruction);
    /* The two encodings of `mov rbp, rsp`. */
    instruction->sets_frame_pointer =
        decoded.length == 3 && (!memcmp(bytes, "\x48\x89\xe5", 3) || !memcmp(bytes, "\x48\x8b\xec", 3));
    return true;
}

static bool is_whole_call(const uint8_t *bytes, size_t length, size_t last, lc_machine_instruction *call) {
    return last <= length && lc_decode_flow(bytes + length - last, last, call) && call->flow == LC_FLOW_CALL &&
           call->length == last;
}

/* Instructions cannot be read backwards, so it tries each length that a call has, the commonest first. Of `call *%r12`
   that finds all but the prefix. */
bool lc_decode_last_call(const uint8_t *bytes, size_t length, lc_machine_instruction *call) {
    static const uint8_t lengths[] = {5, 6, 2, 3, 4, 7};
    for (size_t i = 0; i < sizeof lengths; i++)
        if (is_whole_call(bytes, length, lengths[i], call)) return true;
    return false;
}

static lc_latency latency_of(const ZydisDecodedInstruction *decoded, bool uses_memory) {
    if (decoded->attributes & ZYDIS_ATTRIB_HAS_LOCK || (decoded->mnemonic == ZYDIS_MNEMONIC_XCHG && uses_memory) ||
        lc_mnemonic_has(decoded, "div") || lc_mnemonic_has(decoded, "sqrt") || lc_mnemonic_has(decoded, "gather") ||
        lc_mnemonic_has(decoded, "scatter") || lc_mnemonic_has(decoded, "fence") ||
        decoded->mnemonic == ZYDIS_MNEMONIC_PAUSE)
        return LC_LATENCY_LONG;
    switch (decoded->meta.category) {
    case ZYDIS_CATEGORY_BINARY: return lc_mnemonic_has(decoded, "mul") ? LC_LATENCY_SHORT : LC_LATENCY_QUICK;
    case ZYDIS_CATEGORY_BITBYTE:
    case ZYDIS_CATEGORY_CALL:
    case ZYDIS_CATEGORY_CET:
    case ZYDIS_CATEGORY_CMOV:
    case ZYDIS_CATEGORY_COND_BR:
    case ZYDIS_CATEGORY_DATAXFER:
    case ZYDIS_CATEGORY_LOGICAL:
    case ZYDIS_CATEGORY_LOGICAL_FP:
    case ZYDIS_CATEGORY_NOP:
    case ZYDIS_CATEGORY_POP:
    case ZYDIS_CATEGORY_PUSH:
    case ZYDIS_CATEGORY_ROTATE:
    case ZYDIS_CATEGORY_SETCC:
    case ZYDIS_CATEGORY_SHIFT:
    case ZYDIS_CATEGORY_UNCOND_BR:
    case ZYDIS_CATEGORY_WIDENOP: return LC_LATENCY_QUICK;
    case ZYDIS_CATEGORY_RDRAND:
    case ZYDIS_CATEGORY_RDSEED:
    case ZYDIS_CATEGORY_STRINGOP:
    case ZYDIS_CATEGORY_SYSCALL:
    case ZYDIS_CATEGORY_SYSTEM:
    case ZYDIS_CATEGORY_X87_ALU: return LC_LATENCY_LONG;
    case ZYDIS_CATEGORY_MISC: return decoded->mnemonic == ZYDIS_MNEMONIC_LEA ? LC_LATENCY_QUICK : LC_LATENCY_LONG;
    default: return LC_LATENCY_SHORT;
    }
}

static lc_memory_operand address_of(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operand) {
    bool from_start = operand->mem.base == ZYDIS_REGISTER_RIP;
    bool has_short_indices = lc_mnemonic_has(decoded, "gatherd") || lc_mnemonic_has(decoded, "scatterd");
    return (lc_memory_operand){.base = lc_register_bit(operand->mem.base),
                               .index = lc_register_bit(operand->mem.index),
                               .displacement = operand->mem.disp.value + (from_start ? decoded->length : 0),
                               .scale = operand->mem.scale,
                               .size = (uint8_t)LC_MIN(operand->size / CHAR_BIT, UINT8_MAX),
                               .index_size = has_short_indices ? sizeof(int32_t) : sizeof(int64_t),
                               .from_start = from_start,
                               .is_hidden = operand->mem.segment == ZYDIS_REGISTER_FS ||
                                            operand->mem.segment == ZYDIS_REGISTER_GS};
}

static void add_memory_operand(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operand,
                               lc_machine_instruction *instruction) {
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN) {
        instruction->memory = address_of(decoded, operand);
        return;
    }
    ZydisRegister base = operand->mem.base;
    bool is_fixed = !operand->mem.index && (!base || base == ZYDIS_REGISTER_RIP || base == ZYDIS_REGISTER_RSP);
    if (instruction->uses_memory && is_fixed) return;
    instruction->may_use_frame = !operand->mem.index && base == ZYDIS_REGISTER_RBP;
    instruction->uses_memory = true;
    instruction->writes_memory = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    instruction->uses_fixed_memory = is_fixed;
    instruction->reads_memory = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
    instruction->memory = address_of(decoded, operand);
}

static lc_register_set registers_read(const ZydisDecodedOperand *operand) {
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        return lc_register_bit(operand->mem.base) | lc_register_bit(operand->mem.index);
    bool is_read = operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
    return is_read ? lc_register_bit(operand->reg.value) : 0;
}

static int64_t step_of(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operands) {
    bool has_constant = decoded->operand_count_visible == 2 && operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_INC: return 1;
    case ZYDIS_MNEMONIC_DEC: return -1;
    case ZYDIS_MNEMONIC_ADD: return has_constant ? operands[1].imm.value.s : 0;
    case ZYDIS_MNEMONIC_SUB: return has_constant ? -operands[1].imm.value.s : 0;
    case ZYDIS_MNEMONIC_LEA: return operands[1].mem.index ? 0 : operands[1].mem.disp.value;
    default: return 0;
    }
}

bool lc_decode_instruction(const uint8_t *bytes, size_t length, lc_machine_instruction *instruction) {
    ZydisDecoder decoder = new_decoder();
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, length, &decoded, operands))) return false;
    describe_flow(&decoded, instruction);
    for (const ZydisDecodedOperand *operand = operands; operand < operands + decoded.operand_count; operand++) {
        if (!instruction->is_padding) instruction->read_registers |= registers_read(operand);
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            instruction->written_registers |= lc_register_bit(operand->reg.value);
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && !instruction->is_padding)
            add_memory_operand(&decoded, operand, instruction);
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && !instruction->is_padding)
            instruction->data_registers |= registers_read(operand);
    }
    const ZydisAccessedFlags *flags = decoded.cpu_flags;
    instruction->changes_flags = flags && (flags->modified | flags->set_0 | flags->set_1 | flags->undefined);
    instruction->latency = latency_of(&decoded, instruction->uses_memory);
    instruction->step = step_of(&decoded, operands);
    instruction->is_system_call = decoded.mnemonic == ZYDIS_MNEMONIC_SYSCALL;
    instruction->repeats = decoded.attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
    instruction->condition =
        decoded.opcode >= FIRST_LOOP_OPCODE ? CONDITION_OF_REGISTER : decoded.opcode & CONDITION_BITS;
    lc_describe_operation(&decoded, operands, instruction);
    return true;
}

lc_branch_outcome lc_outcome_of_branch(const lc_machine_instruction *branch, uint32_t flags) {
    if (!flags || branch->condition == CONDITION_OF_REGISTER) return LC_BRANCH_UNKNOWN;
    bool carry = flags & ZYDIS_CPUFLAG_CF, parity = flags & ZYDIS_CPUFLAG_PF, zero = flags & ZYDIS_CPUFLAG_ZF;
    bool sign = flags & ZYDIS_CPUFLAG_SF, overflow = flags & ZYDIS_CPUFLAG_OF;
    /* Conditions come in pairs, of which the odd one is the opposite. */
    const bool holds[] = {
        overflow, carry, zero, carry || zero, sign, parity, sign != overflow, zero || sign != overflow};
    return holds[branch->condition / 2] != branch->condition % 2 ? LC_BRANCH_TAKEN : LC_BRANCH_NOT_TAKEN;
}

bool lc_instruction_had_begun(uint32_t flags) {
    return flags & RESUME_FLAG;
}

unsigned lc_first_argument_register(void) {
    return LC_RDI;
}
