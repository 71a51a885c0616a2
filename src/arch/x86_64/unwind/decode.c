#include "decode.h"

#include "unwind/memory.h"

/* What follows each opcode, sixteen to a line.
     .  nothing          m  ModRM               p  it is a prefix      x  invalid or unsupported
     b  a byte           B  ModRM, a byte       w  two bytes
     z  2 or 4 bytes     Z  ModRM, the same     d  four bytes          v  2, 4 or 8 bytes
     a  an address       t  ModRM, and for `test` an immediate */
static const char one_byte_forms[] = "mmmmbzxxmmmmbzxx"
                                     "mmmmbzxxmmmmbzxx"
                                     "mmmmbzpxmmmmbzpx"
                                     "mmmmbzpxmmmmbzpx"
                                     "pppppppppppppppp"
                                     "................"
                                     "xxxmppppzZbB...."
                                     "bbbbbbbbbbbbbbbb"
                                     "BZxBmmmmmmmmmmmm"
                                     "..........x....."
                                     "aaaa....bz......"
                                     "bbbbbbbbvvvvvvvv"
                                     "BBw.xxBZx.xx.bxx"
                                     "mmmmxxx.mmmmmmmm"
                                     "bbbbbbbbddxb...."
                                     "pxpp..tt......mm";
static const char two_byte_forms[] = "mmmmx.....x.xm.B"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmxxxxmmmmmmmm"
                                     "......x.xxxxxxxx"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "BBBBmmm.mmmmmmmm"
                                     "dddddddddddddddd"
                                     "mmmmmmmmmmmmmmmm"
                                     "xx.mBmxxxx.mBmmm"
                                     "mmmmmmmmmmBmmmmm"
                                     "mmBmBBBm........"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm";

enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8, LONGEST_INSTRUCTION = 15 };

typedef struct {
    uint8_t rex, map, opcode;
    bool vector, short_operand, short_address, global;
    uint8_t extension; /* ModRM's middle field, which extends some opcodes */
    uint8_t reg, rm;   /* `rm` where the operand is a register */
    uint8_t base;      /* where it is memory at a register plus `displacement` */
    int32_t displacement, immediate;
} fields;

static uint8_t dwarf_number(unsigned low_bits, bool high) {
    static const uint8_t numbers[] = {LC_RAX, LC_RCX, LC_RDX, LC_RBX, LC_RSP, LC_RBP, LC_RSI, LC_RDI};
    return high ? (uint8_t)(LC_R8 + (low_bits & 7)) : numbers[low_bits & 7];
}

static char read_opcode(lc_byte_cursor *bytes, fields *f) {
    uint8_t byte;
    while (one_byte_forms[byte = lc_byte_cursor_byte(bytes)] == 'p') {
        f->rex = (byte & 0xf0) == 0x40 ? byte : 0;
        f->short_operand |= byte == 0x66;
        f->short_address |= byte == 0x67;
    }
    bool xop = byte == 0x8f && bytes->left && (*bytes->bytes & 0x1f) >= 8;
    f->vector = byte == 0xc4 || byte == 0xc5 || byte == 0x62 || xop;
    if (f->vector) {
        f->map = byte == 0xc5 ? 1 : lc_byte_cursor_byte(bytes) & (byte == 0x62 ? 7 : 0x1f);
        lc_byte_cursor_skip(bytes, byte == 0x62 ? 2 : 1);
        byte = lc_byte_cursor_byte(bytes);
    } else if (byte == 0x0f) {
        byte = lc_byte_cursor_byte(bytes);
        f->map = byte == 0x38 ? 2 : byte == 0x3a ? 3 : 1;
        if (f->map > 1) byte = lc_byte_cursor_byte(bytes);
    }
    f->opcode = byte;
    switch (f->map) {
    case 0: return one_byte_forms[byte];
    case 1: return two_byte_forms[byte];
    case 3:
    case 8: return 'B';
    case 10: return 'Z';
    default: return 'm';
    }
}

static void read_modrm(lc_byte_cursor *bytes, fields *f) {
    uint8_t modrm = lc_byte_cursor_byte(bytes);
    unsigned mode = modrm >> 6;
    unsigned base = modrm & 7;
    f->extension = modrm >> 3 & 7;
    f->reg = dwarf_number(f->extension, f->rex & REX_R);
    if (mode == 3) {
        f->rm = dwarf_number(base, f->rex & REX_B);
        return;
    }
    f->global = mode == 0 && base == 5;
    bool indexed = false;
    if (base == 4) {
        uint8_t sib = lc_byte_cursor_byte(bytes);
        indexed = (sib >> 3 & 7) != 4 || f->rex & REX_X;
        base = sib & 7;
    }
    bool absolute = mode == 0 && base == 5;
    if (!absolute && !indexed) f->base = dwarf_number(base, f->rex & REX_B);
    f->displacement = (int32_t)lc_byte_cursor_signed(bytes, absolute || mode == 2 ? 4 : mode);
}

static unsigned immediate_size(char form, const fields *f) {
    unsigned full = f->short_operand && !(f->rex & REX_W) ? 2 : 4;
    switch (form) {
    case 'b':
    case 'B': return 1;
    case 'w': return 2;
    case 'd': return 4;
    case 'z':
    case 'Z': return full;
    case 'v': return f->rex & REX_W ? 8 : full;
    case 'a': return f->short_address ? 4 : 8;
    case 't': return f->extension > 1 ? 0 : f->opcode & 1 ? full : 1;
    default: return 0;
    }
}

static lc_stack_instruction does(lc_effect effect, uint8_t to, uint8_t from, int32_t number) {
    return (lc_stack_instruction){.effect = (uint8_t)effect, .to = to, .from = from, .number = number};
}

static lc_stack_instruction only(lc_effect effect) {
    return does(effect, LC_NO_REGISTER, LC_NO_REGISTER, 0);
}

static lc_stack_instruction clobbers(uint8_t number) {
    return does(LC_CLOBBERS, number, LC_NO_REGISTER, 0);
}

static lc_stack_instruction move(const fields *f) {
    bool to_reg = f->opcode != 0x89;
    if (!(f->rex & REX_W)) return clobbers(to_reg ? f->reg : f->rm);
    if (f->rm != LC_NO_REGISTER) return to_reg ? does(LC_COPIES, f->reg, f->rm, 0) : does(LC_COPIES, f->rm, f->reg, 0);
    if (!to_reg) return does(LC_STORES, f->base, f->reg, f->displacement);
    return does(f->opcode == 0x8d ? LC_COPIES : LC_LOADS, f->reg, f->base, f->displacement);
}

static lc_stack_instruction with_immediate(const fields *f) {
    enum { ADD = 0, SUB = 5, CMP = 7 };
    if (f->extension == CMP) return only(LC_NO_EFFECT);
    if (!(f->rex & REX_W) || (f->extension != ADD && f->extension != SUB) || f->immediate == INT32_MIN)
        return clobbers(f->rm);
    return does(LC_COPIES, f->rm, f->rm, f->extension == ADD ? f->immediate : -f->immediate);
}

static lc_stack_instruction opcode_ff(const fields *f) {
    switch (f->extension) {
    case 0:
    case 1: return clobbers(f->rm);
    case 2: return does(LC_CALLS, LC_NO_REGISTER, f->base, 0);
    case 4: return only(f->global ? LC_JUMPS_OUT : LC_JUMPS_ANYWHERE);
    case 6: return does(LC_PUSHES, LC_NO_REGISTER, f->rm, 0);
    default: return only(LC_TRAPS);
    }
}

static lc_stack_instruction one_byte_effect(const fields *f) {
    uint8_t op = f->opcode;
    uint8_t in_opcode = dwarf_number(op, f->rex & REX_B);
    if (op < 0x38 && (op & 5) == 1) return clobbers(op & 2 ? f->reg : f->rm);
    if ((op & 0xf8) == 0x50) return does(LC_PUSHES, LC_NO_REGISTER, in_opcode, 0);
    if ((op & 0xf8) == 0x58) return does(LC_POPS, in_opcode, LC_NO_REGISTER, 0);
    if ((op & 0xf8) == 0xb8) return clobbers(in_opcode);
    if ((op & 0xf0) == 0x70 || (op & 0xfc) == 0xe0) return does(LC_BRANCHES, 0, 0, f->immediate);
    switch (op) {
    case 0x89:
    case 0x8b:
    case 0x8d: return move(f);
    case 0x81:
    case 0x83: return with_immediate(f);
    case 0x63:
    case 0x69:
    case 0x6b:
    case 0x87: return clobbers(f->reg);
    case 0xc1:
    case 0xc7:
    case 0xd1:
    case 0xd3: return clobbers(f->rm);
    case 0x68:
    case 0x6a:
    case 0x9c: return only(LC_PUSHES);
    case 0x8f:
    case 0x9d: return only(LC_POPS);
    case 0xc2:
    case 0xc3: return only(LC_RETURNS);
    case 0xc9: return only(LC_LEAVES);
    case 0xcc:
    case 0xf4: return only(LC_TRAPS);
    case 0xe8: return only(LC_CALLS);
    case 0xe9:
    case 0xeb: return does(LC_JUMPS, 0, 0, f->immediate);
    case 0xff: return opcode_ff(f);
    default: return only(LC_NO_EFFECT);
    }
}

static lc_stack_instruction two_byte_effect(const fields *f) {
    uint8_t op = f->opcode;
    if ((op & 0xf0) == 0x80) return does(LC_BRANCHES, 0, 0, f->immediate);
    if ((op & 0xf0) == 0x40 || (op & 0xf6) == 0xb6 || op == 0xaf) return clobbers(f->reg);
    return only(op == 0x0b ? LC_TRAPS : LC_NO_EFFECT);
}

bool lc_decode(const lc_memory_window *text, uint64_t address, lc_stack_instruction *instruction) {
    lc_byte_cursor bytes = lc_byte_cursor_at(text, address);
    if (bytes.left > LONGEST_INSTRUCTION) bytes.left = LONGEST_INSTRUCTION;
    fields f = {.reg = LC_NO_REGISTER, .rm = LC_NO_REGISTER, .base = LC_NO_REGISTER};
    char form = read_opcode(&bytes, &f);
    if (form == 'm' || form == 'B' || form == 'Z' || form == 't') read_modrm(&bytes, &f);
    uint64_t operands_end = bytes.address - address;
    f.immediate = (int32_t)lc_byte_cursor_signed(&bytes, immediate_size(form, &f));
    if (form == 'x' || bytes.failed) return false;
    if (f.vector || f.map > 1)
        *instruction = only(LC_NO_EFFECT);
    else
        *instruction = f.map ? two_byte_effect(&f) : one_byte_effect(&f);
    instruction->size = (bytes.address - address) & LONGEST_INSTRUCTION;
    instruction->relative_at = f.global ? (operands_end - sizeof f.displacement) & LONGEST_INSTRUCTION : 0;
    return true;
}
