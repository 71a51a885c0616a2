#include "agent/process/seccomp_filter.h"

#include <linux/seccomp.h>
#include <stddef.h>
#include <stdint.h>

#include "arch/arch.h"
#include "base/memory.h"

#include LC_ARCH_HEADER(system_calls.h)

/* A jump that depends on an argument is followed both ways. These bound the stack and the time that takes. */
enum { MOST_FORKS = 32, MOST_STEPS = 1 << 16 };

typedef struct {
    uint32_t next, value; /* an instruction, and the accumulator */
    bool is_known;        /* the value does not depend on an argument */
} path;

static bool jump_is_taken(const struct sock_filter *jump, uint32_t value) {
    switch (BPF_OP(jump->code)) {
    case BPF_JEQ: return value == jump->k;
    case BPF_JGT: return value > jump->k;
    case BPF_JGE: return value >= jump->k;
    default: return value & jump->k;
    }
}

static void compute(const struct sock_filter *step, int call, path *at) {
    if (step->code == (BPF_LD | BPF_W | BPF_ABS)) {
        bool is_call = step->k == offsetof(struct seccomp_data, nr);
        at->is_known = is_call || step->k == offsetof(struct seccomp_data, arch);
        at->value = is_call ? (uint32_t)call : LC_AUDIT_ARCH;
    } else if (step->code == (BPF_ALU | BPF_AND | BPF_K)) {
        at->value &= step->k;
    } else {
        at->is_known = false;
    }
}

bool lc_filter_allows(const struct sock_fprog *filter, int call) {
    path paths[MOST_FORKS] = {{0}};
    size_t count = 1;
    for (int steps = 0; count; steps++) {
        path *at = &paths[count - 1];
        if (at->next >= filter->len || steps == MOST_STEPS) return false;
        const struct sock_filter *step = &filter->filter[at->next++];
        if (BPF_CLASS(step->code) == BPF_RET) {
            uint32_t action = step->k & SECCOMP_RET_ACTION_FULL;
            if (BPF_RVAL(step->code) != BPF_K || (action != SECCOMP_RET_ALLOW && action != SECCOMP_RET_LOG))
                return false;
            count--;
        } else if (BPF_CLASS(step->code) != BPF_JMP) {
            compute(step, call, at);
        } else if (BPF_OP(step->code) == BPF_JA) {
            at->next += LC_MIN(step->k, filter->len);
        } else if (at->is_known && BPF_SRC(step->code) == BPF_K) {
            at->next += jump_is_taken(step, at->value) ? step->jt : step->jf;
        } else {
            if (count == MOST_FORKS) return false;
            paths[count++] = (path){at->next + step->jt, at->value, at->is_known};
            at->next += step->jf;
        }
    }
    return true;
}

bool lc_filter_allows_agent(const struct sock_fprog *filter) {
    static const int calls[] = {LC_AGENT_SYSTEM_CALLS};
    for (size_t i = 0; i < LC_COUNT_OF(calls); i++)
        if (!lc_filter_allows(filter, calls[i])) return false;
    return true;
}
