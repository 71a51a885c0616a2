#include "unwind/expression.h"

/* DWARF 5, section 7.7.1. */
enum {
    ADDR = 0x03,
    DEREF = 0x06,
    CONST1U = 0x08,
    CONST8S = 0x0f,
    CONSTU,
    CONSTS,
    DUP,
    DROP,
    OVER,
    PICK,
    SWAP,
    ROT,
    ABS = 0x19,
    AND,
    DIV,
    MINUS,
    MOD,
    MUL,
    NEG,
    NOT,
    OR,
    PLUS,
    PLUS_UCONST,
    SHL,
    SHR,
    SHRA,
    XOR,
    BRA,
    EQ,
    GE,
    GT,
    LE,
    LT,
    NE,
    SKIP,
    LIT0,
    LIT31 = 0x4f,
    BREG0 = 0x70,
    BREG31 = 0x8f,
    BREGX = 0x92,
    DEREF_SIZE = 0x94,
    NOP = 0x96,
};

enum { MAX_DEPTH = 12, MAX_STEPS = 256 };

/* Any failure is recorded in the cursor, which also ends the program. */
typedef struct {
    lc_byte_cursor program;
    unsigned depth;
    uint64_t stack[MAX_DEPTH];
} machine;

static void push(machine *m, uint64_t value) {
    if (m->depth < MAX_DEPTH)
        m->stack[m->depth++] = value;
    else
        lc_byte_cursor_fail(&m->program);
}

static uint64_t pop(machine *m) {
    return m->depth ? m->stack[--m->depth] : lc_byte_cursor_fail(&m->program);
}

static uint64_t peek(machine *m, unsigned below) {
    return below < m->depth ? m->stack[m->depth - 1 - below] : lc_byte_cursor_fail(&m->program);
}

/* Moves the top of the stack under the `count` values below it. */
static void sink(machine *m, unsigned count) {
    uint64_t top = peek(m, 0);
    peek(m, count);
    if (m->program.failed) return;
    for (unsigned i = 1; i <= count; i++) m->stack[m->depth - i] = m->stack[m->depth - i - 1];
    m->stack[m->depth - 1 - count] = top;
}

static uint64_t combine(machine *m, uint8_t op) {
    uint64_t b = pop(m);
    uint64_t a = pop(m);
    switch (op) {
    case AND: return a & b;
    case OR: return a | b;
    case XOR: return a ^ b;
    case PLUS: return a + b;
    case MINUS: return a - b;
    case MUL: return a * b;
    case DIV:
        if (b == UINT64_MAX) return -a; /* the one division that can overflow */
        return b ? (uint64_t)((int64_t)a / (int64_t)b) : lc_byte_cursor_fail(&m->program);
    case MOD: return b ? a % b : lc_byte_cursor_fail(&m->program);
    case SHL: return b < 64 ? a << b : 0;
    case SHR: return b < 64 ? a >> b : 0;
    case SHRA: return (uint64_t)((int64_t)a >> (b < 64 ? b : 63));
    case EQ: return a == b;
    case NE: return a != b;
    case GE: return (int64_t)a >= (int64_t)b;
    case GT: return (int64_t)a > (int64_t)b;
    case LE: return (int64_t)a <= (int64_t)b;
    case LT: return (int64_t)a < (int64_t)b;
    default: return lc_byte_cursor_fail(&m->program);
    }
}

static uint64_t load(machine *m, lc_unwind_target *target, unsigned size) {
    uint64_t word = 0;
    if (!size || size > 8 || !lc_stack_read(target, pop(m), &word)) return lc_byte_cursor_fail(&m->program);
    return word & UINT64_MAX >> (64 - 8 * size);
}

/* The value that an operation leaves on the stack, in place of its operands. */
static uint64_t compute(machine *m, uint8_t op, lc_unwind_target *target, const lc_registers *registers) {
    lc_byte_cursor *program = &m->program;
    if (op >= LIT0 && op <= LIT31) return op - LIT0;
    if (op >= CONST1U && op <= CONST8S) {
        unsigned size = 1U << (op - CONST1U) / 2;
        return op & 1 ? (uint64_t)lc_byte_cursor_signed(program, size) : lc_byte_cursor_unsigned(program, size);
    }
    if ((op >= BREG0 && op <= BREG31) || op == BREGX) {
        uint64_t number = op == BREGX ? lc_byte_cursor_leb(program, false) : (uint64_t)(op - BREG0);
        if (!lc_register_is_known(registers, number)) return lc_byte_cursor_fail(program);
        return registers->value[number] + lc_byte_cursor_leb(program, true);
    }
    switch (op) {
    case ADDR: return lc_byte_cursor_unsigned(program, 8);
    case CONSTU:
    case CONSTS: return lc_byte_cursor_leb(program, op == CONSTS);
    case DEREF: return load(m, target, 8);
    case DEREF_SIZE: return load(m, target, lc_byte_cursor_byte(program));
    case DUP: return peek(m, 0);
    case OVER: return peek(m, 1);
    case PICK: return peek(m, lc_byte_cursor_byte(program));
    case ABS: return (int64_t)peek(m, 0) < 0 ? -pop(m) : pop(m);
    case NEG: return -pop(m);
    case NOT: return ~pop(m);
    case PLUS_UCONST: return pop(m) + lc_byte_cursor_leb(program, false);
    default: return combine(m, op);
    }
}

static void jump(machine *m, lc_byte_cursor whole, bool taken) {
    uint64_t distance = (uint64_t)lc_byte_cursor_signed(&m->program, 2);
    if (!taken || m->program.failed) return;
    lc_byte_cursor_skip(&whole, m->program.address - whole.address + distance);
    m->program = whole;
}

bool lc_expression_evaluate(lc_byte_cursor block, lc_unwind_target *target, const lc_registers *registers,
                            uint64_t *value) {
    lc_byte_cursor whole = lc_byte_cursor_take(&block, lc_byte_cursor_leb(&block, false));
    machine m = {whole, 1, {*value}};
    for (unsigned steps = 0; m.program.left; steps++) {
        if (steps == MAX_STEPS) return false;
        uint8_t op = lc_byte_cursor_byte(&m.program);
        switch (op) {
        case NOP: break;
        case DROP: pop(&m); break;
        case SWAP: sink(&m, 1); break;
        case ROT: sink(&m, 2); break;
        case SKIP:
        case BRA: jump(&m, whole, op == SKIP || pop(&m)); break;
        default: push(&m, compute(&m, op, target, registers));
        }
    }
    *value = pop(&m);
    return !m.program.failed;
}
