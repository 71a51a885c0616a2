#include "analysis.h"

#include "decode.h"

enum { LONGEST_SWEEP = 4096 };

/* A value in terms of the registers where the trace began: `base` + `offset`, or the word stored there. */
typedef struct {
    int32_t offset;
    uint8_t base; /* LC_NO_REGISTER if nothing is known */
    bool loaded;
} value;

/* The effect of a run of instructions. */
typedef struct {
    value now[LC_NO_REGISTER + 1];
    value home[LC_PRESERVED_COUNT]; /* the address at which each preserved register's first value was put */
} trace;

static const value unknown = {.base = LC_NO_REGISTER};

static bool is_address(value v) {
    return v.base != LC_NO_REGISTER && !v.loaded;
}

static bool is_same(value a, value b) {
    return a.base == b.base && a.offset == b.offset && a.loaded == b.loaded;
}

static value first_value(unsigned number) {
    return (value){.base = (uint8_t)number};
}

static value plus(value v, int32_t distance) {
    return is_address(v) && !__builtin_add_overflow(v.offset, distance, &v.offset) ? v : unknown;
}

static void begin(trace *t) {
    for (unsigned i = 0; i <= LC_NO_REGISTER; i++) t->now[i] = first_value(i);
    for (unsigned i = 0; i < LC_PRESERVED_COUNT; i++) t->home[i] = unknown;
}

static void store(trace *t, value address, value stored) {
    if (address.base != LC_RSP) return;
    for (unsigned i = 0; i < LC_PRESERVED_COUNT; i++)
        if (!is_address(t->home[i]) && is_same(stored, first_value(lc_preserved_register(i)))) t->home[i] = address;
}

static value load(const trace *t, value address) {
    if (!is_address(address)) return unknown;
    for (unsigned i = 0; i < LC_PRESERVED_COUNT; i++)
        if (is_same(t->home[i], address)) return first_value(lc_preserved_register(i));
    address.loaded = true;
    return address;
}

static void pop(trace *t, unsigned to) {
    value top = t->now[LC_RSP];
    t->now[LC_RSP] = plus(top, 8);
    t->now[to] = load(t, top);
}

static void follow(trace *t, const lc_stack_instruction *in) {
    value *now = t->now;
    switch (in->effect) {
    case LC_CLOBBERS: now[in->to] = unknown; break;
    case LC_COPIES: now[in->to] = plus(now[in->from], in->number); break;
    case LC_LOADS: now[in->to] = load(t, plus(now[in->from], in->number)); break;
    case LC_STORES: store(t, plus(now[in->to], in->number), now[in->from]); break;
    case LC_PUSHES:
        now[LC_RSP] = plus(now[LC_RSP], -8);
        store(t, now[LC_RSP], now[in->from]);
        break;
    case LC_POPS: pop(t, in->to); break;
    case LC_LEAVES:
        now[LC_RSP] = now[LC_RBP];
        pop(t, LC_RBP);
        break;
    case LC_CALLS:
        for (unsigned i = 0; i < LC_NO_REGISTER; i++)
            if (i != LC_RSP && !(LC_PRESERVED >> i & 1)) now[i] = unknown;
        break;
    default: break;
    }
    now[LC_NO_REGISTER] = unknown;
}

static bool points_into_frame(value v) {
    return v.base == LC_RSP && !v.loaded;
}

static bool shrinks_frame(const lc_stack_instruction *in) {
    if (in->effect == LC_POPS || in->effect == LC_LEAVES) return true;
    return in->effect == LC_COPIES && in->to == LC_RSP && (in->from != LC_RSP || in->number > 0);
}

/* Traces from a function's start for as long as its frame only grows, and gives the address where it stopped. */
static uint64_t trace_prologue(trace *t, const lc_memory_window *text, uint64_t address, uint64_t pc) {
    begin(t);
    lc_stack_instruction in;
    for (unsigned count = 0; count < LC_LOOK_NEAR && address < pc && lc_decode(text, address, &in); count++) {
        if (shrinks_frame(&in) || in.effect == LC_CALLS) break;
        follow(t, &in);
        address += in.size;
    }
    return address;
}

static lc_rule rule_after_prologue(const trace *t, unsigned base) {
    if (!points_into_frame(t->now[base])) return LC_RULE_NONE;
    lc_rule rule = lc_rule_make(LC_RULE_CODE, base, 8 - (int64_t)t->now[base].offset);
    for (unsigned i = 0; i < LC_PRESERVED_COUNT; i++)
        if (is_address(t->home[i])) rule = lc_rule_saving(rule, i, (int64_t)t->home[i].offset - 8);
    return rule;
}

lc_rule lc_rule_from_prologue(const lc_memory_window *text, uint64_t start, uint64_t pc) {
    trace t;
    trace_prologue(&t, text, start, pc);
    bool keeps_frame_pointer = is_same(t.now[LC_RBP], (value){-8, LC_RSP, false});
    lc_rule rule = rule_after_prologue(&t, keeps_frame_pointer ? LC_RBP : LC_RSP);
    /* Code that realigns its stack keeps the old pointer in some other register. */
    for (unsigned i = 0; !rule && i < LC_PRESERVED_COUNT; i++) rule = rule_after_prologue(&t, lc_preserved_register(i));
    for (unsigned base = 0; !rule && base < LC_NO_REGISTER; base++) rule = rule_after_prologue(&t, base);
    return rule;
}

lc_rule lc_rule_from_frame_size(const lc_memory_window *text, uint64_t start, uint64_t pc) {
    trace t;
    uint64_t address = trace_prologue(&t, text, start, pc);
    lc_stack_instruction in;
    for (unsigned count = 0; address < pc; address += in.size, count++) {
        if (count == LONGEST_SWEEP || !lc_decode(text, address, &in)) return LC_RULE_NONE;
        if (in.effect == LC_CLOBBERS && in.to == LC_RSP) return LC_RULE_NONE;
    }
    return rule_after_prologue(&t, LC_RSP);
}

/* A function's return address lies above its stack pointer at any call. If it seems not to, some call never returns,
   and the trace has run on into another function. `at_call` is the highest such stack pointer. */
static lc_rule rule_at_return(const trace *t, value at_call) {
    value top = t->now[LC_RSP];
    if (!is_address(top) || (top.base == LC_RSP && top.offset < 0)) return LC_RULE_NONE;
    if (top.base == at_call.base && top.offset <= at_call.offset) return LC_RULE_NONE;
    if (t->now[LC_RBP].loaded && t->now[LC_RBP].base != top.base) return LC_RULE_NONE;
    int64_t cfa = (int64_t)top.offset + 8;
    lc_rule rule = lc_rule_make(LC_RULE_CODE, top.base, cfa);
    for (unsigned i = 0; i < LC_PRESERVED_COUNT; i++) {
        value restored = t->now[lc_preserved_register(i)];
        if (restored.loaded && restored.base == top.base) rule = lc_rule_saving(rule, i, restored.offset - cfa);
    }
    return rule;
}

/* Follows one path, which takes no branch back, and if `eager` every branch forward. Only a jump can then make it
   loop. After one, a branch goes the other way each time that it is met. */
static lc_rule trace_to_return(const lc_memory_window *text, uint64_t address, bool interrupted, unsigned budget,
                               bool eager) {
    trace t;
    begin(&t);
    value at_call = interrupted ? unknown : t.now[LC_RSP];
    uint64_t met = 0;
    bool may_loop = false;
    lc_stack_instruction in;
    for (lc_effect before = LC_NO_EFFECT; budget-- && lc_decode(text, address, &in); before = in.effect) {
        address += in.size;
        uint64_t bit = UINT64_C(1) << address % 61;
        switch (in.effect) {
        case LC_JUMPS_OUT:
            /* A lazy PLT passes two words to the resolver. */
            if (before == LC_PUSHES) t.now[LC_RSP] = plus(t.now[LC_RSP], 16);
            return rule_at_return(&t, at_call);
        case LC_JUMPS_ANYWHERE: return before == LC_POPS ? rule_at_return(&t, at_call) : LC_RULE_NONE;
        case LC_RETURNS: return rule_at_return(&t, at_call);
        case LC_TRAPS: return LC_RULE_NONE;
        case LC_BRANCHES:
            if (may_loop) met ^= bit;
            if ((eager && in.number > 0) == (!may_loop || met & bit)) address += (uint64_t)in.number;
            break;
        case LC_JUMPS:
            may_loop |= in.number < 0;
            address += (uint64_t)in.number;
            break;
        case LC_CALLS:
            if (!is_address(at_call) || t.now[LC_RSP].offset > at_call.offset) at_call = t.now[LC_RSP];
            follow(&t, &in);
            break;
        default: follow(&t, &in);
        }
    }
    return LC_RULE_NONE;
}

lc_rule lc_rule_from_epilogue(const lc_memory_window *text, uint64_t pc, bool interrupted, unsigned budget) {
    lc_rule rule = trace_to_return(text, pc, interrupted, budget, true);
    return rule || budget == LC_LOOK_NEAR ? rule : trace_to_return(text, pc, interrupted, budget, false);
}

lc_rule lc_rule_before_frame_pointer(const lc_memory_window *text, uint64_t pc) {
    int64_t offset = 16;
    lc_stack_instruction in;
    for (unsigned count = 0; count < 4 && lc_decode(text, pc, &in); count++, pc += in.size) {
        if (in.effect == LC_COPIES && in.to == LC_RBP && in.from == LC_RSP && !in.number)
            return lc_rule_make(LC_RULE_CODE, LC_RSP, offset);
        if (in.effect == LC_PUSHES && in.from == LC_RBP)
            offset = 8;
        else if (in.effect > LC_STORES || in.to == LC_RSP)
            break;
    }
    return LC_RULE_NONE;
}
