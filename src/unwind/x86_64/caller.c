#include "unwind/x86_64/caller.h"

#include "unwind/x86_64/analysis.h"
#include "unwind/x86_64/landmarks.h"

enum { SCAN_BYTES = 64 << 10, CALL_ALIGNMENT = 16 };

static bool is_in_known_code(const lc_walk_frame *frame) {
    return frame->rule && lc_rule_kind_of(frame->rule) != LC_RULE_UNKNOWN_CODE;
}

static bool leads_to_known_code(const lc_walk *walk, const lc_walk_frame *frame, lc_rule rule, lc_walk_frame *caller) {
    return lc_step(walk, frame, rule, caller) && is_in_known_code(caller);
}

/* Gives 0 if no table covers the address. */
LC_OWN_FRAME static uint64_t function_start(lc_unwind_target *target, uint64_t address, lc_window *text) {
    lc_unwind_code code = {0};
    lc_fde fde;
    if (!target->find_code(target, address, &code)) return 0;
    *text = code.text;
    return lc_fde_find(&code, address, &fde) ? fde.start : 0;
}

/* Whether `pc` follows a call, and if so to where: 0 if that cannot be told. */
LC_OWN_FRAME static bool follows_call(lc_unwind_target *target, uint64_t pc, uint64_t *callee) {
    lc_unwind_code code = {0};
    return target->find_code(target, pc - 1, &code) && lc_call_before(&code.text, pc, callee);
}

/* Looks up the stack for the return address of a direct call to the function at `start`, and gives the rule that
   leads there. Two such addresses mean recursion, or that one is left from an earlier call. Nothing tells which, so
   there is then no answer. */
LC_OWN_FRAME static lc_rule scan_for_only_call(lc_unwind_target *target, const lc_window *text, uint64_t sp,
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

/* For a frame that hangs from a register whose value is not known. */
static bool recover_without_base(const lc_walk *walk, const lc_walk_frame *frame, const lc_window *text, uint64_t start,
                                 lc_walk_frame *caller) {
    const uint64_t *value = frame->registers.value;
    if (leads_to_known_code(walk, frame, lc_rule_from_frame_size(text, start, value[LC_RIP]), caller)) return true;
    if (lc_rule_kind_of(frame->rule) != LC_RULE_TABLE) return false;
    lc_rule found = scan_for_only_call(walk->target, text, value[LC_RSP], start);
    /* With the CFA found, the table still says where the registers are. */
    for (unsigned i = 0; i < LC_PRESERVED_COUNT; i++) {
        int64_t slot = (int64_t)lc_rule_slot_of(frame->rule, i);
        if (slot) found = lc_rule_saving(found, i, -8 - 8 * slot);
    }
    if (!leads_to_known_code(walk, frame, found, caller)) return false;
    /* The function is live and was called from somewhere. If that was through a pointer, what the scan found is stale,
       and the frame that it suggests lies inside ours, with that call as its return address. */
    uint64_t word;
    uint64_t callee;
    if (lc_rule_kind_of(caller->rule) != LC_RULE_TABLE ||
        !lc_register_is_known(&caller->registers, lc_rule_base(caller->rule)))
        return caller->rule == LC_RULE_ROOT;
    uint64_t cfa = caller->registers.value[lc_rule_base(caller->rule)] + lc_rule_offset(caller->rule);
    lc_window unused;
    return lc_stack_read(walk->target, cfa - 8, &word) && follows_call(walk->target, word, &callee) && callee &&
           callee == function_start(walk->target, lc_walk_address(caller), &unused);
}

LC_OWN_FRAME static bool recover(const lc_walk *walk, const lc_walk_frame *frame, lc_walk_frame *caller) {
    lc_window text = {0};
    uint64_t start = function_start(walk->target, lc_walk_address(frame), &text);
    lc_rule rule = lc_rule_from_epilogue(&text, frame->registers.value[LC_RIP], frame->interrupted, LC_LOOK_FAR);
    if (leads_to_known_code(walk, frame, rule, caller)) return true;
    bool has_base =
        frame->rule != LC_RULE_COMPLEX && lc_register_is_known(&frame->registers, lc_rule_base(frame->rule));
    return start && !has_base && recover_without_base(walk, frame, &text, start, caller);
}

/* With no instructions to read, only the stack can show that a function has not set its frame pointer yet, or has
   already given it back. */
static bool leave_frameless(const lc_walk *walk, const lc_walk_frame *frame, lc_walk_frame *caller) {
    uint64_t sp = frame->registers.value[LC_RSP];
    uint64_t top;
    bool at_entry = sp % CALL_ALIGNMENT;
    if (!at_entry && !(lc_stack_read(walk->target, sp, &top) && top == frame->registers.value[LC_RBP])) return false;
    return leads_to_known_code(walk, frame, lc_rule_make(LC_RULE_CODE, LC_RSP, at_entry ? 8 : 16), caller);
}

lc_caller_search lc_find_caller(const lc_walk *walk, const lc_walk_frame *frame, lc_walk_frame *caller) {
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
