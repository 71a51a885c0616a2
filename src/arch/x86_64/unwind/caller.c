#include "../unwind_caller.h"

#include "analysis.h"
#include "landmarks.h"
#include "realigned.h"

enum { SCAN_BYTES = 64 << 10, CALL_ALIGNMENT = 16 };

static bool is_in_known_code(const lc_unwind_frame *frame) {
    return frame->rule && lc_rule_kind_of(frame->rule) != LC_RULE_UNKNOWN_CODE;
}

static bool leads_to_known_code(const lc_unwinder *walk, const lc_unwind_frame *frame, lc_rule rule,
                                lc_unwind_frame *caller) {
    return lc_step(walk, frame, rule, caller) && is_in_known_code(caller);
}

/* Gives 0 if no table covers the address. */
LC_OWN_FRAME static uint64_t function_start(lc_unwind_target *target, uint64_t address, lc_memory_window *text) {
    lc_unwind_code code = {0};
    lc_fde fde;
    if (!target->find_code(target, address, &code)) return 0;
    *text = code.text;
    return lc_fde_find(&code, address, &fde) ? fde.start : 0;
}

/* The function called just before `pc`, or 0 if that cannot be told. */
LC_OWN_FRAME static uint64_t direct_callee(lc_unwind_target *target, uint64_t pc) {
    lc_unwind_code code = {0};
    uint64_t callee;
    return target->find_code(target, pc - 1, &code) && lc_call_before(&code.text, pc, &callee) ? callee : 0;
}

/* Looks up the stack for the return address of a direct call to the function at `start`, and gives the rule that
   leads there. Two such addresses mean recursion, or that one is left from an earlier call. Nothing tells which, so
   there is then no answer. */
LC_OWN_FRAME static lc_rule scan_for_only_call(lc_unwind_target *target, const lc_memory_window *text, uint64_t sp,
                                               uint64_t start) {
    lc_rule rule = LC_RULE_NONE;
    uint64_t word;
    for (uint64_t at = (sp + 7) / CALL_ALIGNMENT * CALL_ALIGNMENT + 8;
         at - sp < SCAN_BYTES && lc_stack_read(target, at, &word); at += CALL_ALIGNMENT) {
        uint64_t callee;
        if (!lc_call_before(text, word, &callee) || callee != start) continue;
        if (rule) return LC_RULE_NONE;
        rule = lc_rule_make(LC_RULE_CODE, LC_RSP, (int64_t)(at + 8 - sp));
    }
    return rule;
}

/* A scan may find an address left by an earlier call. If the live call came through a pointer, the caller that the scan
   suggests is not there, and the next return address up belongs to a call of something else. */
LC_OWN_FRAME static bool was_called(lc_unwind_target *target, const lc_unwind_frame *frame) {
    unsigned base = lc_rule_base(frame->rule);
    if (lc_rule_kind_of(frame->rule) != LC_RULE_TABLE || !lc_register_is_known(&frame->registers, base))
        return frame->rule == LC_RULE_ROOT;
    uint64_t pc;
    lc_memory_window text;
    if (!lc_stack_read(target, frame->registers.value[base] + lc_rule_offset(frame->rule) - 8, &pc)) return false;
    uint64_t callee = direct_callee(target, pc);
    return callee && callee == function_start(target, lc_unwind_address(frame), &text);
}

/* The ways to recover, from the surest. The last two are for a frame that hangs from a register that is not known. */
typedef enum { BY_EPILOGUE, BY_FRAME_SIZE, BY_SCAN } method;

LC_OWN_FRAME static lc_rule propose(lc_unwind_target *target, const lc_unwind_frame *frame, method how) {
    const uint64_t *value = frame->registers.value;
    lc_memory_window text = {0};
    uint64_t start = function_start(target, lc_unwind_address(frame), &text);
    if (how == BY_EPILOGUE) return lc_rule_from_epilogue(&text, value[LC_RIP], frame->interrupted, LC_LOOK_FAR);
    if (!start) return LC_RULE_NONE;
    if (how == BY_FRAME_SIZE) return lc_rule_from_frame_size(&text, start, value[LC_RIP]);
    if (lc_rule_kind_of(frame->rule) != LC_RULE_TABLE) return LC_RULE_NONE;
    lc_rule rule = scan_for_only_call(target, &text, value[LC_RSP], start);
    /* With the CFA found, the table still says where the registers are. */
    for (unsigned i = 0; i < LC_PRESERVED_COUNT; i++) {
        int64_t slot = (int64_t)lc_rule_slot_of(frame->rule, i);
        if (slot) rule = lc_rule_saving(rule, i, -8 - 8 * slot);
    }
    return rule;
}

/* The alignment leaves a few places for the return address. Below the right one are saved registers, and above it the
   caller's variables, which may hold old return addresses. So the lowest that is credible is taken. */
LC_OWN_FRAME static bool leave_realigned(const lc_unwinder *walk, const lc_unwind_frame *frame,
                                         lc_unwind_frame *caller) {
    lc_unwind_code code = {0};
    lc_realigned_frame shape;
    if (frame->interrupted || !walk->target->find_code(walk->target, lc_unwind_address(frame), &code) ||
        !lc_read_realigned_frame(&code.text, lc_unwind_address(frame), &shape))
        return false;
    for (uint32_t size = shape.least; size <= shape.least + shape.slack; size += 8) {
        lc_rule rule = lc_rule_saving(lc_rule_make(LC_RULE_CODE, LC_RSP, size + 16), 0, -16);
        if (size % CALL_ALIGNMENT == 0 && leads_to_known_code(walk, frame, rule, caller)) return true;
    }
    return false;
}

static bool recover(const lc_unwinder *walk, const lc_unwind_frame *frame, lc_unwind_frame *caller) {
    bool has_base =
        frame->rule != LC_RULE_COMPLEX && lc_register_is_known(&frame->registers, lc_rule_base(frame->rule));
    for (method how = BY_EPILOGUE; how <= (has_base ? BY_EPILOGUE : BY_SCAN); how++)
        if (leads_to_known_code(walk, frame, propose(walk->target, frame, how), caller))
            return how != BY_SCAN || was_called(walk->target, caller);
    /* Tables would have said whether the size is fixed. Generated code has none, and makes no use of alloca. */
    return !has_base && lc_rule_kind_of(frame->rule) != LC_RULE_TABLE && leave_realigned(walk, frame, caller);
}

/* With no instructions to read, only the stack can show that a function has not set its frame pointer yet, or has
   already given it back. */
static bool leave_frameless(const lc_unwinder *walk, const lc_unwind_frame *frame, lc_unwind_frame *caller) {
    uint64_t sp = frame->registers.value[LC_RSP];
    uint64_t top;
    bool at_entry = sp % CALL_ALIGNMENT;
    if (!at_entry && !(lc_stack_read(walk->target, sp, &top) && top == frame->registers.value[LC_RBP])) return false;
    return leads_to_known_code(walk, frame, lc_rule_make(LC_RULE_CODE, LC_RSP, at_entry ? 8 : 16), caller);
}

lc_caller_search lc_find_caller(const lc_unwinder *walk, const lc_unwind_frame *frame, lc_unwind_frame *caller) {
    lc_rule_kind kind = lc_rule_kind_of(frame->rule);
    if (kind == LC_RULE_ROOT || kind == LC_RULE_CONTEXT_ROOT) return LC_CALLER_NONE;
    if (kind == LC_RULE_UNKNOWN_CODE && frame->interrupted && leave_frameless(walk, frame, caller))
        return LC_CALLER_FOUND;
    bool stepped = lc_step(walk, frame, frame->rule, caller);
    if (stepped && (caller->interrupted || is_in_known_code(caller))) return LC_CALLER_FOUND;

    /* Exceptions depend on tables being right at a call. Anywhere else, inline assembly may have moved the stack. */
    bool from_table = kind == LC_RULE_TABLE || kind == LC_RULE_COMPLEX;
    bool certain = stepped && from_table && !frame->interrupted;
    if (!certain && kind != LC_RULE_UNKNOWN_CODE && kind != LC_RULE_SIGNAL) {
        if (recover(walk, frame, caller)) return LC_CALLER_FOUND;
        stepped = stepped && lc_step(walk, frame, frame->rule, caller);
    }
    if (!stepped) return LC_CALLER_LOST;
    const uint64_t *value = caller->registers.value;
    if (value[LC_RSP] % CALL_ALIGNMENT && kind != LC_RULE_UNKNOWN_CODE && !certain) return LC_CALLER_LOST;
    if (!value[LC_RIP] && from_table && value[LC_RSP] % CALL_ALIGNMENT == 0) return LC_CALLER_NONE;
    return caller->rule ? LC_CALLER_FOUND : LC_CALLER_LOST;
}
