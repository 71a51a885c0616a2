#include "step.h"

#include "signal.h"
#include "unwind/expression.h"

enum { ALWAYS_KNOWN = 1 << LC_RSP | 1 << LC_RIP, LOWEST_CODE = 1 << 16, ADDRESS_BITS = 47 };

LC_OWN_FRAME static lc_rule derive(lc_unwind_target *target, uint64_t pc, bool interrupted) {
    lc_unwind_code code = {0};
    if (target->find_code(target, pc - !interrupted, &code)) return lc_rule_derive(&code, pc, interrupted);
    bool credible = pc >= LOWEST_CODE && !(pc >> ADDRESS_BITS) && !lc_window_holds(&target->stack, pc, 1);
    return interrupted || credible ? lc_rule_frame_pointer(LC_RULE_UNKNOWN_CODE) : LC_RULE_NONE;
}

lc_rule lc_unwind_rule(const lc_unwinder *walk, uint64_t pc, bool interrupted) {
    uint64_t key = lc_cache_key(&walk->cache, pc, interrupted);
    lc_rule rule = lc_cache_find_recent(&walk->cache, walk->target->recent, key);
    if (rule) return rule;
    rule = derive(walk->target, pc, interrupted);
    if (rule && lc_rule_kind_of(rule) != LC_RULE_UNKNOWN_CODE) lc_cache_keep(&walk->cache, key, rule);
    return rule;
}

static void set_known(lc_registers *registers, unsigned number, bool known) {
    registers->known = (registers->known & ~(1U << number)) | (uint32_t)known << number;
}

/* Tables go on naming a register's slot after it is popped, when the reader may no longer vouch for that slot. */
static void restore(lc_unwind_target *target, const lc_registers *from, lc_registers *to, unsigned number,
                    uint64_t address) {
    bool read = lc_stack_read(target, address, &to->value[number]);
    if (read || address >= from->value[LC_RSP] || number == LC_RIP) set_known(to, number, read);
}

LC_OWN_FRAME static bool apply_compact(lc_unwind_target *target, const lc_registers *from, lc_rule rule,
                                       lc_registers *to) {
    if (!lc_register_is_known(from, lc_rule_base(rule))) return false;
    uint64_t cfa = from->value[lc_rule_base(rule)] + lc_rule_offset(rule);
    if (lc_rule_kind_of(rule) != LC_RULE_TABLE && (cfa % 8 || cfa <= from->value[LC_RSP])) return false;
    for (unsigned i = 0; i < LC_PRESERVED_COUNT; i++) {
        uint64_t slot = lc_rule_slot_of(rule, i);
        if (slot) restore(target, from, to, lc_preserved_register(i), cfa - 8 - 8 * slot);
    }
    to->value[LC_RSP] = cfa;
    return lc_stack_read(target, cfa - 8, &to->value[LC_RIP]);
}

/* A row of the tables, with what its expressions need. */
typedef struct {
    lc_unwind_code code;
    lc_fde fde;
    lc_cfi_row row;
} full_rule;

/* `*value` comes in as the CFA, and goes out as the column's value, or its address. */
static bool evaluate(lc_unwind_target *target, const full_rule *rule, unsigned column, const lc_registers *from,
                     uint64_t *value) {
    uint64_t number = (uint64_t)rule->row.number[column];
    switch (rule->row.how[column]) {
    case LC_CFI_AT_OFFSET:
    case LC_CFI_OFFSET: *value += number; return true;
    case LC_CFI_REGISTER:
        if (!lc_register_is_known(from, number)) return false;
        *value = from->value[number];
        return true;
    case LC_CFI_AT_EXPRESSION:
    case LC_CFI_EXPRESSION:
        return lc_expression_evaluate(lc_byte_cursor_at(&rule->code.tables, rule->fde.program.address + number), target,
                                      from, value);
    default: return false;
    }
}

LC_OWN_FRAME static bool apply_full(lc_unwind_target *target, const lc_unwind_frame *frame, lc_unwind_frame *caller) {
    const lc_registers *from = &frame->registers;
    lc_registers *to = &caller->registers;
    uint64_t address = lc_unwind_address(frame);
    uint64_t cfa = 0;
    full_rule rule = {0};
    if (!target->find_code(target, address, &rule.code) || !lc_fde_find(&rule.code, address, &rule.fde) ||
        !lc_cfi_row_at(&rule.fde, address, &rule.row) || !evaluate(target, &rule, LC_CFA, from, &cfa))
        return false;
    if (rule.row.how[LC_CFA] == LC_CFI_REGISTER) cfa += (uint64_t)rule.row.cfa_offset;
    to->value[LC_RSP] = cfa;
    set_known(to, LC_RIP, false);
    for (unsigned i = 0; i < LC_REGISTERS; i++) {
        lc_cfi_how how = rule.row.how[i];
        if (how == LC_CFI_SAME) continue;
        uint64_t value = cfa;
        if (!evaluate(target, &rule, i, from, &value)) {
            set_known(to, i, false);
        } else if (how == LC_CFI_AT_OFFSET || how == LC_CFI_AT_EXPRESSION) {
            restore(target, from, to, i, value);
        } else {
            to->value[i] = value;
            set_known(to, i, true);
        }
    }
    caller->interrupted = rule.fde.signal_frame;
    return (to->known & ALWAYS_KNOWN) == ALWAYS_KNOWN;
}

bool lc_step(const lc_unwinder *walk, const lc_unwind_frame *frame, lc_rule rule, lc_unwind_frame *caller) {
    caller->registers = frame->registers;
    caller->registers.known &= LC_PRESERVED | ALWAYS_KNOWN;
    caller->interrupted = rule == LC_RULE_SIGNAL;
    bool stepped = false;
    switch (lc_rule_kind_of(rule)) {
    case LC_RULE_TABLE:
    case LC_RULE_CODE:
    case LC_RULE_FRAME_POINTER:
    case LC_RULE_UNKNOWN_CODE:
        stepped = apply_compact(walk->target, &frame->registers, rule, &caller->registers);
        break;
    case LC_RULE_COMPLEX: stepped = apply_full(walk->target, frame, caller); break;
    case LC_RULE_SIGNAL: stepped = lc_signal_frame_leave(walk->target, &caller->registers); break;
    default: break;
    }
    if (stepped) caller->rule = lc_unwind_rule(walk, caller->registers.value[LC_RIP], caller->interrupted);
    return stepped;
}

static inline bool is_plain(lc_rule rule) {
    return lc_rule_kind_of(rule) >= LC_RULE_TABLE && lc_rule_kind_of(rule) <= LC_RULE_FRAME_POINTER &&
           (lc_rule_base(rule) == LC_RSP || lc_rule_base(rule) == LC_RBP);
}

/* It follows the first `followed` of the preserved registers, rbp being the first. Unless that is all of them, it moves
   the frame only if the next step is to the root, which needs no other. */
static inline __attribute__((always_inline)) uint32_t step_plainly(const lc_unwinder *walk, lc_unwind_frame *frame,
                                                                   uint64_t *frames, uint32_t first, uint32_t capacity,
                                                                   unsigned followed) {
    enum { REACH = 8 * (LC_RULE_MAX_SLOT + 1) };
    const lc_cache_view cache = walk->cache;
    lc_recent_rules *recent = walk->target->recent;
    const lc_memory_window stack = walk->target->stack;
    lc_rule rule = frame->rule;
    uint64_t *stack_pointers = walk->target->stack_pointers;
    uint64_t *value = frame->registers.value;
    uint64_t sp = value[LC_RSP];
    uint64_t pc = value[LC_RIP];
    uint64_t saved[LC_PRESERVED_COUNT];
    for (unsigned i = 0; i < followed; i++) saved[i] = value[lc_preserved_register(i)];

    uint32_t count = first;
    lc_rule next = LC_RULE_NONE;
    while (count < capacity) {
        uint64_t cfa = (lc_rule_base(rule) == LC_RSP ? sp : saved[0]) + lc_rule_offset(rule);
        if (cfa <= sp || cfa < REACH || cfa - REACH < stack.start || cfa > stack.end) break;
        uint64_t next_pc = lc_window_word(&stack, cfa - 8);
        /* Recursion needs no look in the cache. */
        if (next_pc != pc || count == first) {
            next = lc_cache_find_recent(&cache, recent, lc_cache_key(&cache, next_pc, false));
            if (!is_plain(next)) break;
        }
        /* Slot 0 loads the return address and drops it, which costs less than a branch that cannot be predicted. */
#pragma GCC unroll 6
        for (unsigned i = 0; i < followed; i++) {
            uint64_t slot = lc_rule_slot_of(rule, i);
            uint64_t word = lc_window_word(&stack, cfa - 8 - 8 * slot);
            __asm__("" : "+r"(word));
            saved[i] = slot ? word : saved[i];
        }
        sp = cfa;
        pc = next_pc;
        rule = next;
        if (stack_pointers) stack_pointers[count] = sp;
        frames[count++] = pc - 1;
    }
    if (count == first) return first;
    if (followed < LC_PRESERVED_COUNT && next != LC_RULE_ROOT && next != LC_RULE_CONTEXT_ROOT) return 0;
    for (unsigned i = 0; i < followed; i++) value[lc_preserved_register(i)] = saved[i];
    value[LC_RSP] = sp;
    value[LC_RIP] = pc;
    frame->registers.known &= (followed < LC_PRESERVED_COUNT ? 1 << LC_RBP : LC_PRESERVED) | ALWAYS_KNOWN;
    frame->rule = rule;
    frame->interrupted = false;
    return count;
}

uint32_t lc_step_while_cached(lc_unwinder *walk, lc_unwind_frame *frame, uint64_t *frames, uint32_t first,
                              uint32_t capacity) {
    if (!is_plain(frame->rule) || !lc_register_is_known(&frame->registers, LC_RBP)) return first;
    uint32_t count = walk->is_careful ? 0 : step_plainly(walk, frame, frames, first, capacity, 1);
    if (count) return count;
    walk->is_careful = true;
    return step_plainly(walk, frame, frames, first, capacity, LC_PRESERVED_COUNT);
}
