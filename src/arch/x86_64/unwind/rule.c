#include "../unwind_rule.h"

#include "analysis.h"
#include "landmarks.h"

static lc_rule compact(const lc_cfi_row *row) {
    if (row->how[LC_CFA] != LC_CFI_REGISTER || row->how[LC_RSP] != LC_CFI_SAME ||
        row->how[LC_RIP] != LC_CFI_AT_OFFSET || row->number[LC_RIP] != -8)
        return LC_RULE_NONE;
    lc_rule rule = lc_rule_make(LC_RULE_TABLE, (unsigned)row->number[LC_CFA], row->cfa_offset);
    for (unsigned i = 0; i < LC_PRESERVED_COUNT; i++) {
        unsigned number = lc_preserved_register(i);
        if (row->how[number] == LC_CFI_AT_OFFSET)
            rule = lc_rule_saving(rule, i, row->number[number]);
        else if (row->how[number] != LC_CFI_SAME)
            return LC_RULE_NONE;
    }
    return rule;
}

LC_OWN_FRAME static lc_rule from_table(const lc_fde *fde, uint64_t address) {
    lc_cfi_row row;
    if (!lc_cfi_row_at(fde, address, &row)) return LC_RULE_NONE;
    if (row.how[LC_RIP] == LC_CFI_UNDEFINED) return LC_RULE_ROOT;
    lc_rule rule = fde->signal_frame ? LC_RULE_NONE : compact(&row);
    return rule ? rule : LC_RULE_COMPLEX;
}

/* A blank entry claims that the function never moves the stack pointer. Its first instructions tell if that is so. */
static lc_rule from_blank_entry(const lc_unwind_code *code, uint64_t start, uint64_t pc, bool interrupted) {
    lc_rule leaf = lc_rule_make(LC_RULE_CODE, LC_RSP, 8);
    lc_rule by_prologue = lc_rule_from_prologue(&code->text, start, pc);
    if (by_prologue == leaf && interrupted) return leaf;
    lc_rule by_epilogue = lc_rule_from_epilogue(&code->text, pc, interrupted, interrupted ? LC_LOOK_NEAR : LC_LOOK_FAR);
    if (by_epilogue) return by_epilogue;
    return by_prologue ? by_prologue : lc_rule_frame_pointer(LC_RULE_FRAME_POINTER);
}

static lc_rule without_table(const lc_unwind_code *code, uint64_t pc, bool interrupted) {
    if (lc_is_in_entry_point(&code->text, pc)) return LC_RULE_ROOT;
    lc_rule rule = lc_rule_from_epilogue(&code->text, pc, interrupted, LC_LOOK_FAR);
    if (!rule && interrupted) rule = lc_rule_before_frame_pointer(&code->text, pc);
    return rule ? rule : lc_rule_frame_pointer(LC_RULE_FRAME_POINTER);
}

lc_rule lc_rule_derive(const lc_unwind_code *code, uint64_t pc, bool interrupted) {
    if (lc_is_signal_return(&code->text, pc)) return LC_RULE_SIGNAL;
    uint64_t address = pc - !interrupted;
    lc_fde fde;
    bool found = lc_fde_find(code, address, &fde);
    lc_rule rule = found ? from_table(&fde, address) : LC_RULE_NONE;
    if (rule == LC_RULE_ROOT || (rule && fde.signal_frame)) return rule;

    bool blank = rule == lc_rule_make(LC_RULE_TABLE, LC_RSP, 8) && lc_cfi_is_blank(&fde);
    bool has_text = lc_window_holds(&code->text, address, 1);
    bool planted = !interrupted && has_text && !lc_call_before(&code->text, pc, NULL);
    if ((planted || blank) && lc_is_in_context_start(&code->text, pc)) return LC_RULE_CONTEXT_ROOT;
    if (planted) return LC_RULE_NONE;
    if (blank)
        return has_text ? from_blank_entry(code, fde.start, pc, interrupted) : lc_rule_make(LC_RULE_CODE, LC_RSP, 8);
    if (rule == LC_RULE_COMPLEX && interrupted) {
        /* In a function that realigns its stack, GCC's table goes on finding rbp through rbp after it is popped. */
        lc_rule by_epilogue = lc_rule_from_epilogue(&code->text, pc, true, LC_LOOK_NEAR);
        if (by_epilogue) return by_epilogue;
    }
    return rule ? rule : without_table(code, pc, interrupted);
}
