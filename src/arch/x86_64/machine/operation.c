#include "arch/x86_64/machine/operation.h"

#include <limits.h>
#include <string.h>

#include "arch/registers.h"
#include "base/strings.h"

enum { SSE_BYTES = 16, AVX_BYTES = 32 };
/* All but rbx, rbp, rsp and r12 to r15. */
#define CALLER_SAVED                                                                                                   \
    (~(UINT64_C(1) << LC_RBX | UINT64_C(1) << LC_RBP | UINT64_C(1) << LC_RSP | UINT64_C(0xf) << LC_R12))

lc_register_set lc_register_bit(ZydisRegister part) {
    static const uint8_t numbers[] = {LC_RAX, LC_RCX, LC_RDX, LC_RBX, LC_RSP, LC_RBP, LC_RSI, LC_RDI};
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
    if (ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_ZMM)
        return UINT64_C(1) << (LC_FIRST_VECTOR + whole - ZYDIS_REGISTER_ZMM0);
    if (ZydisRegisterGetClass(whole) != ZYDIS_REGCLASS_GPR64) return 0;
    unsigned code = whole - ZYDIS_REGISTER_RAX;
    return UINT64_C(1) << (code < sizeof numbers ? numbers[code] : code);
}

bool lc_mnemonic_has(const ZydisDecodedInstruction *decoded, const char *stem) {
    return strstr(ZydisMnemonicGetString(decoded->mnemonic), stem) != NULL;
}

/* False for an operand that lc_operand cannot express, such as `ah` or a register of the x87. */
static bool translate(const ZydisDecodedOperand *from, lc_operand *to) {
    *to = (lc_operand){.size = (uint8_t)LC_MIN(from->size / CHAR_BIT, UINT8_MAX)};
    if (from->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        to->kind = LC_OPERAND_MEMORY;
    } else if (from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        *to = (lc_operand){LC_OPERAND_CONSTANT, sizeof(int64_t), .constant = from->imm.value.s};
    } else if (from->type == ZYDIS_OPERAND_TYPE_REGISTER && lc_register_bit(from->reg.value) &&
               (from->reg.value < ZYDIS_REGISTER_AH || from->reg.value > ZYDIS_REGISTER_BH)) {
        to->kind = LC_OPERAND_REGISTER;
        to->number = (uint8_t)lc_first_register(lc_register_bit(from->reg.value));
    }
    return to->kind != LC_OPERAND_NONE;
}

static lc_operand constant(int64_t value) {
    return (lc_operand){LC_OPERAND_CONSTANT, sizeof value, .constant = value};
}

static lc_operation integer_operation(const ZydisDecodedInstruction *decoded) {
    if (decoded->meta.category == ZYDIS_CATEGORY_CMOV) return LC_OP_SELECT;
    if (decoded->meta.category == ZYDIS_CATEGORY_SETCC) return LC_OP_SET;
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVZX: return LC_OP_MOVE;
    case ZYDIS_MNEMONIC_MOVSX:
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_CDQE: return LC_OP_MOVE_SIGNED;
    case ZYDIS_MNEMONIC_LEA: return LC_OP_ADDRESS;
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_INC: return LC_OP_ADD;
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_DEC:
    case ZYDIS_MNEMONIC_NEG:
    case ZYDIS_MNEMONIC_CMP: return LC_OP_SUBTRACT;
    case ZYDIS_MNEMONIC_IMUL: return decoded->operand_count_visible > 1 ? LC_OP_MULTIPLY : LC_OP_MULTIPLY_WIDE;
    case ZYDIS_MNEMONIC_MUL:
    case ZYDIS_MNEMONIC_MULX: return LC_OP_MULTIPLY_WIDE;
    case ZYDIS_MNEMONIC_ROL: return LC_OP_ROTATE_LEFT;
    case ZYDIS_MNEMONIC_ROR:
    case ZYDIS_MNEMONIC_RORX: return LC_OP_ROTATE_RIGHT;
    case ZYDIS_MNEMONIC_AND:
    case ZYDIS_MNEMONIC_TEST: return LC_OP_AND;
    case ZYDIS_MNEMONIC_OR: return LC_OP_OR;
    case ZYDIS_MNEMONIC_XOR:
    case ZYDIS_MNEMONIC_NOT: return LC_OP_XOR;
    case ZYDIS_MNEMONIC_SHL:
    case ZYDIS_MNEMONIC_SHLX: return LC_OP_SHIFT_LEFT;
    case ZYDIS_MNEMONIC_SHR:
    case ZYDIS_MNEMONIC_SHRX: return LC_OP_SHIFT_RIGHT;
    case ZYDIS_MNEMONIC_SAR:
    case ZYDIS_MNEMONIC_SARX: return LC_OP_SHIFT_SIGNED;
    default: return lc_mnemonic_has(decoded, "div") || lc_mnemonic_has(decoded, "sqrt") ? LC_OP_DIVIDE : LC_OP_OTHER;
    }
}

/* `name` is without the `v` of the newer encodings. */
static lc_operation vector_operation(const char *name) {
    static const struct {
        const char *start;
        lc_operation operation;
    } stems[] = {{"mov", LC_OP_MOVE},     {"add", LC_OP_ADD},          {"sub", LC_OP_SUBTRACT},
                 {"mul", LC_OP_MULTIPLY}, {"fm", LC_OP_MULTIPLY_ADD},  {"fnm", LC_OP_MULTIPLY_ADD},
                 {"div", LC_OP_DIVIDE},   {"sqrt", LC_OP_DIVIDE},      {"min", LC_OP_MIN_MAX},
                 {"max", LC_OP_MIN_MAX},  {"and", LC_OP_AND},          {"or", LC_OP_OR},
                 {"xor", LC_OP_XOR},      {"movsx", LC_OP_MOVE_SIGNED}};
    lc_operation found = LC_OP_OTHER;
    for (size_t i = 0; i < LC_COUNT_OF(stems); i++)
        if (lc_starts_with(name + (*name == 'p'), stems[i].start)) found = stems[i].operation;
    return found;
}

/* It leaves out the likes of `pandn`, `pmuludq` and `psrldq`. The last letter of a name is the size of a lane. */
static void describe_lanes(const char *name, lc_machine_instruction *instruction) {
    static const struct {
        const char *stem;
        lc_operation operation;
    } plain[] = {{"padd", LC_OP_ADD},        {"psub", LC_OP_SUBTRACT},    {"pmull", LC_OP_MULTIPLY},
                 {"pand", LC_OP_AND},        {"por", LC_OP_OR},           {"pxor", LC_OP_XOR},
                 {"psll", LC_OP_SHIFT_LEFT}, {"psrl", LC_OP_SHIFT_RIGHT}, {"psra", LC_OP_SHIFT_SIGNED}};
    for (size_t i = 0; i < LC_COUNT_OF(plain); i++) {
        if (!lc_starts_with(name, plain[i].stem)) continue;
        const char *size = name + strlen(plain[i].stem);
        if (*size && (!strchr("dq", *size) || size[1])) return;
        instruction->lane_operation = plain[i].operation;
        if (*size) instruction->element_size = *size == 'd' ? sizeof(uint32_t) : sizeof(uint64_t);
    }
}

/* The end of a name tells the type: `ps` is packed singles, and `sd` a scalar double. Integers have a `p` in front. */
static void describe_vector(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operands,
                            lc_machine_instruction *instruction) {
    const char *name = ZydisMnemonicGetString(decoded->mnemonic);
    name += *name == 'v';
    const char *type = name + strlen(name) - 2;
    bool is_integer = *name == 'p' && !lc_starts_with(name, "perm");
    instruction->operation = vector_operation(name);
    instruction->is_baseline = decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY;
    instruction->is_float = !is_integer && strchr("ps", type[0]) && strchr("sd", type[1]);
    unsigned size = 0;
    for (size_t i = 0; i < decoded->operand_count_visible; i++)
        size = LC_MAX(size, operands[i].size / (unsigned)CHAR_BIT);
    bool is_scalar = (instruction->is_float && type[0] == 's') || lc_starts_with(name, "cvts") ||
                     lc_starts_with(name, "cvtts") || lc_starts_with(name, "cvtus") || size < SSE_BYTES;
    instruction->vector_size = is_scalar ? 0 : (uint8_t)size;
    instruction->element_size = instruction->is_float ? (type[1] == 's' ? sizeof(float) : sizeof(double))
                                                      : (uint8_t)(operands[0].element_size / CHAR_BIT);
    describe_lanes(name, instruction);
}

/* The inputs are the last two operands. With only two in all, the first is also the result. */
static bool find_operands(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operands,
                          lc_machine_instruction *instruction) {
    size_t count = decoded->mnemonic == ZYDIS_MNEMONIC_CDQE ? 2 : decoded->operand_count_visible;
    /* AVX-512 has a mask after the result, which is no input. */
    bool has_mask = count == 3 && operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                    ZydisRegisterGetClass(operands[1].reg.value) == ZYDIS_REGCLASS_MASK;
    if (!count || !translate(&operands[0], &instruction->result) ||
        !translate(&operands[count - 1], &instruction->right) ||
        !translate(&operands[count > 1 && !has_mask ? count - 2 : 0], &instruction->left))
        return false;
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC: instruction->right = constant(1); break;
    case ZYDIS_MNEMONIC_NEG: instruction->left = constant(0); break;
    case ZYDIS_MNEMONIC_NOT: instruction->right = constant(-1); break;
    case ZYDIS_MNEMONIC_CMP:
    case ZYDIS_MNEMONIC_TEST: instruction->result.kind = LC_OPERAND_NONE; break;
    default: break;
    }
    /* In `fmadd231`, operands 2 and 3 are multiplied, and operand 1 is added. */
    if (lc_mnemonic_has(decoded, "231")) instruction->left = instruction->result;
    if (lc_mnemonic_has(decoded, "213")) instruction->left = instruction->right;
    return true;
}

/* `div`, and `mul` with one operand, work on rax and rdx. `mulx` multiplies rdx, and names both of its results. */
static void find_wide_operands(const ZydisDecodedInstruction *decoded, lc_machine_instruction *instruction) {
    lc_operand rax = {LC_OPERAND_REGISTER, instruction->right.size, LC_RAX, 0}, rdx = rax;
    rdx.number = LC_RDX;
    bool names_results = decoded->mnemonic == ZYDIS_MNEMONIC_MULX;
    instruction->is_signed = decoded->mnemonic == ZYDIS_MNEMONIC_IDIV || decoded->mnemonic == ZYDIS_MNEMONIC_IMUL;
    if (rax.size < sizeof(uint32_t)) {
        instruction->result = instruction->left = (lc_operand){0};
        return;
    }
    instruction->second_result = names_results ? instruction->result : rdx;
    instruction->result = names_results ? instruction->left : rax;
    instruction->left = names_results ? rdx : rax;
}

/* `xor eax, eax` is how compilers write `eax = 0`. It waits for nothing. */
static bool clears_register(const lc_machine_instruction *it) {
    return (it->operation == LC_OP_XOR || (it->operation == LC_OP_SUBTRACT && !it->is_float)) &&
           it->result.kind == LC_OPERAND_REGISTER && it->left.kind == LC_OPERAND_REGISTER &&
           it->right.kind == LC_OPERAND_REGISTER && it->left.number == it->right.number;
}

static uint8_t cycles_of(const lc_machine_instruction *instruction) {
    if (instruction->operation == LC_OP_MOVE) return 0;
    if (instruction->latency == LC_LATENCY_LONG) return 14;
    if (instruction->latency == LC_LATENCY_QUICK) return 1;
    bool multiplies = instruction->operation == LC_OP_MULTIPLY || instruction->operation == LC_OP_MULTIPLY_ADD;
    if (instruction->is_float) return multiplies ? 4 : 3;
    return multiplies || instruction->operation == LC_OP_MULTIPLY_WIDE ? 3 : 1;
}

void lc_describe_operation(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operands,
                           lc_machine_instruction *instruction) {
    if (instruction->is_padding) return;
    if ((instruction->read_registers | instruction->written_registers) >> LC_FIRST_VECTOR &&
        decoded->operand_count_visible)
        describe_vector(decoded, operands, instruction);
    else
        instruction->operation = integer_operation(decoded);
    if (!find_operands(decoded, operands, instruction) && instruction->operation != LC_OP_DIVIDE) {
        instruction->operation = LC_OP_OTHER;
        instruction->result = instruction->left = instruction->right = (lc_operand){0};
    }
    if (instruction->operation == LC_OP_MULTIPLY_WIDE || decoded->mnemonic == ZYDIS_MNEMONIC_DIV ||
        decoded->mnemonic == ZYDIS_MNEMONIC_IDIV)
        find_wide_operands(decoded, instruction);
    if (clears_register(instruction)) {
        instruction->operation = LC_OP_MOVE;
        instruction->lane_operation = LC_OP_OTHER;
        instruction->right = constant(0);
        instruction->data_registers = instruction->vector_size = 0;
    }
    if (instruction->flow == LC_FLOW_CALL) instruction->lost_registers = CALLER_SAVED;
    instruction->is_atomic = decoded->attributes & ZYDIS_ATTRIB_HAS_LOCK ||
                             decoded->mnemonic == ZYDIS_MNEMONIC_MFENCE ||
                             (decoded->mnemonic == ZYDIS_MNEMONIC_XCHG && instruction->uses_memory);
    instruction->cycles = cycles_of(instruction);
}

uint32_t lc_flags_after(lc_operation operation, uint64_t left, uint64_t right, uint64_t result, unsigned size) {
    enum { ALWAYS_SET = 2 };
    unsigned unused = 64 - CHAR_BIT * size;
    left <<= unused, right <<= unused, result <<= unused;
    bool carry = false, overflow = false;
    if (operation == LC_OP_ADD) {
        carry = result < left;
        overflow = (~(left ^ right) & (left ^ result)) >> 63;
    } else if (operation == LC_OP_SUBTRACT) {
        carry = left < right;
        overflow = ((left ^ right) & (left ^ result)) >> 63;
    } else if (operation != LC_OP_AND && operation != LC_OP_OR && operation != LC_OP_XOR) {
        return 0;
    }
    return ALWAYS_SET | (carry ? ZYDIS_CPUFLAG_CF : 0) | (overflow ? ZYDIS_CPUFLAG_OF : 0) |
           (result ? 0 : ZYDIS_CPUFLAG_ZF) | (result >> 63 ? ZYDIS_CPUFLAG_SF : 0) |
           (__builtin_parity((uint8_t)(result >> unused)) ? 0 : ZYDIS_CPUFLAG_PF);
}

/* Compilers keep to 256 bits on most processors that have 512. */
unsigned lc_native_vector_size(void) {
    return __builtin_cpu_supports("avx2") ? AVX_BYTES : SSE_BYTES;
}

unsigned lc_baseline_vector_size(void) {
    return SSE_BYTES;
}
