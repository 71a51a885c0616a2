#include "unwind/cfi.h"

/* DWARF 5, section 7.24. The last three carry an operand in their low six bits. */
enum {
    NOP,
    SET_LOC,
    ADVANCE_LOC1,
    ADVANCE_LOC2,
    ADVANCE_LOC4,
    OFFSET_EXTENDED,
    RESTORE_EXTENDED,
    UNDEFINED,
    SAME_VALUE,
    REGISTER,
    REMEMBER_STATE,
    RESTORE_STATE,
    DEF_CFA,
    DEF_CFA_REGISTER,
    DEF_CFA_OFFSET,
    DEF_CFA_EXPRESSION,
    EXPRESSION,
    OFFSET_EXTENDED_SF,
    DEF_CFA_SF,
    DEF_CFA_OFFSET_SF,
    VAL_OFFSET,
    VAL_OFFSET_SF,
    VAL_EXPRESSION,
    GNU_ARGS_SIZE = 0x2e,
    GNU_NEGATIVE_OFFSET_EXTENDED,
    ADVANCE_LOC = 0x40,
    OFFSET = 0x80,
    RESTORE = 0xc0,
};

enum { MAX_NESTED_STATES = 16 };

typedef struct {
    lc_byte_cursor program;
    uint64_t location;
    lc_cfi_row row;
} progress;

static uint64_t operand(progress *now) {
    return lc_byte_cursor_leb(&now->program, false);
}

static int32_t factored(const lc_fde *fde, progress *now, bool is_signed) {
    return (int32_t)(lc_byte_cursor_leb(&now->program, is_signed) * (uint64_t)fde->data_factor);
}

static int32_t expression(const lc_fde *fde, progress *now) {
    uint64_t address = now->program.address;
    lc_byte_cursor_skip(&now->program, operand(now));
    return (int32_t)(address - fde->program.address);
}

static void set(progress *now, uint64_t column, lc_cfi_how how, int32_t number) {
    now->row.how[column] = (uint8_t)how;
    now->row.number[column] = number;
}

static void define_register(const lc_fde *fde, const lc_cfi_row *initial, progress *now, uint8_t op, uint64_t column) {
    lc_cfi_how how = LC_CFI_AT_OFFSET;
    int32_t number = 0;
    switch (op) {
    case VAL_OFFSET:
    case VAL_OFFSET_SF: how = LC_CFI_OFFSET; /* fall through */
    case OFFSET_EXTENDED:
    case OFFSET_EXTENDED_SF: number = factored(fde, now, op == OFFSET_EXTENDED_SF || op == VAL_OFFSET_SF); break;
    case GNU_NEGATIVE_OFFSET_EXTENDED: number = (int32_t)(0U - (uint32_t)factored(fde, now, false)); break;
    case UNDEFINED: how = LC_CFI_UNDEFINED; break;
    case SAME_VALUE: how = LC_CFI_SAME; break;
    case REGISTER:
        how = LC_CFI_REGISTER;
        number = (int32_t)operand(now);
        break;
    case EXPRESSION:
    case VAL_EXPRESSION:
        how = op == EXPRESSION ? LC_CFI_AT_EXPRESSION : LC_CFI_EXPRESSION;
        number = expression(fde, now);
        break;
    case RESTORE_EXTENDED:
        if (column < LC_REGISTERS) set(now, column, initial->how[column], initial->number[column]);
        return;
    default: lc_byte_cursor_fail(&now->program); return;
    }
    if (column < LC_REGISTERS) set(now, column, how, number);
}

static void execute(const lc_fde *fde, const lc_cfi_row *initial, progress *now, uint8_t op) {
    uint64_t code_factor = (uint64_t)fde->code_factor;
    switch (op >= ADVANCE_LOC ? op & 0xc0 : op) {
    case NOP: break;
    case GNU_ARGS_SIZE: operand(now); break;
    case SET_LOC: now->location = lc_byte_cursor_pointer(&now->program, fde->encoding, 0); break;
    case ADVANCE_LOC: now->location += (op & 0x3fU) * code_factor; break;
    case ADVANCE_LOC1:
    case ADVANCE_LOC2:
    case ADVANCE_LOC4:
        now->location += lc_byte_cursor_unsigned(&now->program, 1U << (op - ADVANCE_LOC1)) * code_factor;
        break;
    case DEF_CFA:
    case DEF_CFA_SF:
    case DEF_CFA_REGISTER:
        set(now, LC_CFA, LC_CFI_REGISTER, (int32_t)operand(now));
        if (op != DEF_CFA_REGISTER)
            now->row.cfa_offset = op == DEF_CFA ? (int32_t)operand(now) : factored(fde, now, true);
        break;
    case DEF_CFA_OFFSET: now->row.cfa_offset = (int32_t)operand(now); break;
    case DEF_CFA_OFFSET_SF: now->row.cfa_offset = factored(fde, now, true); break;
    case DEF_CFA_EXPRESSION: set(now, LC_CFA, LC_CFI_EXPRESSION, expression(fde, now)); break;
    case OFFSET: define_register(fde, initial, now, OFFSET_EXTENDED, op & 0x3fU); break;
    case RESTORE: define_register(fde, initial, now, RESTORE_EXTENDED, op & 0x3fU); break;
    default: define_register(fde, initial, now, op, operand(now));
    }
}

/* There is no room for a stack of remembered rows, so only the outermost is kept. If the address comes before that is
   restored, remembering it had no effect: go back there, and keep the next one in. */
static bool run(const lc_fde *fde, const lc_cfi_row *initial, progress *now, uint64_t address) {
    progress remembered = *now;
    for (unsigned rewinds = 0; rewinds <= MAX_NESTED_STATES; rewinds++) {
        unsigned depth = 0;
        bool nested = false;
        while (now->program.left && now->location <= address) {
            uint8_t op = lc_byte_cursor_byte(&now->program);
            if (op == REMEMBER_STATE) {
                nested = depth++ > 0;
                if (!nested) remembered = *now;
            } else if (op == RESTORE_STATE) {
                if (!depth) return false;
                if (!--depth) now->row = remembered.row;
            } else {
                execute(fde, initial, now, op);
            }
        }
        if (!depth || !nested) return !now->program.failed;
        *now = remembered;
    }
    return false;
}

bool lc_cfi_row_at(const lc_fde *fde, uint64_t address, lc_cfi_row *row) {
    *row = (lc_cfi_row){.how = {[LC_CFA] = LC_CFI_UNDEFINED}};
    progress now = {fde->common_program, fde->start, *row};
    if (!run(fde, row, &now, address)) return false;
    *row = now.row;
    now.program = fde->program;
    if (!run(fde, row, &now, address)) return false;
    if (fde->return_column != LC_PC) {
        /* Julia's tasks begin in a function that names rbp as its return address, and leaves it undefined. */
        unsigned column = fde->return_column;
        if (now.row.how[column] == LC_CFI_SAME)
            set(&now, LC_PC, LC_CFI_REGISTER, (int32_t)column);
        else
            set(&now, LC_PC, now.row.how[column], now.row.number[column]);
    }
    *row = now.row;
    return true;
}

bool lc_cfi_is_blank(const lc_fde *fde) {
    for (lc_byte_cursor program = fde->program; program.left;)
        if (lc_byte_cursor_byte(&program) != NOP) return false;
    return true;
}
