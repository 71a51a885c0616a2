/* The stack walk: a pure function of unwind tables, registers and a memory reader.

   Everything here is signal-safe, allocates nothing, takes no lock, and uses at most LC_UNWIND_STACK_BYTES of stack
   apart from the callbacks. It touches no memory that the reader has not vouched for, so no stack, however wrong, can
   make it fault. The caller owns every pointer. */
#ifndef LC_UNWIND_UNWIND_H
#define LC_UNWIND_UNWIND_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "arch/registers.h"

enum { LC_UNWIND_STACK_BYTES = 1536 };

/* Part of the target's memory that can be read directly: address `start` is at `bytes`. */
typedef struct {
    uint64_t start, end;
    const uint8_t *bytes;
} lc_memory_window;

/* Where a function starts and where its entry in .eh_frame is, both as distances from one base. */
typedef struct {
    int32_t function, entry;
} lc_unwind_row;

/* The unwind tables of one piece of code. All addresses are the target's. */
typedef struct {
    uint64_t start, end;   /* the code; everything between the two can be read */
    uint64_t eh_frame_hdr; /* with its sorted table, or 0 */
    uint64_t eh_frame;     /* searched from its start where there is no header; 0 if unknown */
    lc_memory_window
        tables;            /* holds both; empty for code that has no tables, and is then taken to keep frame pointers */
    lc_memory_window text; /* holds the instructions from start to end, or is empty */
    const lc_unwind_row *index; /* from lc_unwind_index, to spare large code the search from the start; or NULL */
    uint32_t index_count;
} lc_unwind_code;

/* Rules by address, shared by any number of threads. Zeroed memory is an empty cache. */
typedef struct {
    _Atomic uint64_t check, rule;
} lc_rule_slot;

typedef struct {
    lc_rule_slot *slots;
    uint32_t slot_count; /* a power of two */
    _Atomic uint32_t epoch;
} lc_rule_cache;

/* One thread's copies of the rules that it used last. Between samples the processor forgets where the shared cache's
   pages are, and these lie together. Zeroed memory holds none. */
typedef struct {
    struct {
        uint64_t key, rule;
    } slots[256];
} lc_recent_rules;

/* Forgets every rule, in constant time. Call it when code is unloaded. */
void lc_rule_cache_forget(lc_rule_cache *cache);

typedef struct lc_unwind_target lc_unwind_target;
struct lc_unwind_target {
    lc_rule_cache *cache;
    lc_recent_rules *recent; /* or NULL */
    /* Stack memory known to be readable. The walk reads from it without a call. */
    lc_memory_window stack;
    /* Moves or widens `stack` to hold the 8 bytes at `address`, or returns false. */
    bool (*reach)(lc_unwind_target *target, uint64_t address);
    /* Finds the code around an address, or returns false. It is called for every address in a walk's result that has
       no cached rule. An address for which it fails is never cached, so its code may appear later. */
    bool (*find_code)(lc_unwind_target *target, uint64_t address, lc_unwind_code *code);
    /* NULL, or room for the stack pointer of each frame of the result. */
    uint64_t *stack_pointers;
};

typedef struct {
    uint32_t count;
    bool complete; /* it reached the root of its thread, task or coroutine */
} lc_unwind_result;

/* A finished stack, as it is sent to the recorder. */
typedef struct lc_stack_trace {
    const uint64_t *frames; /* innermost first */
    uint32_t count;
    bool complete;
    uint32_t leaf_flags;           /* as in lc_wire_sample */
    bool is_interleaved;           /* it depends on a runtime's state, and not only on return addresses */
    const lc_registers *registers; /* that it was walked from, if they are to be sent too; or NULL */
    const uint64_t *vectors;       /* from lc_vectors_at_signal, to be sent with those; or NULL */
} lc_stack_trace;

static inline uint32_t lc_registers_to_send(const lc_stack_trace *trace) {
    return trace->registers && trace->leaf_flags ? LC_GENERAL_REGISTERS : 0;
}

/* Writes the addresses of the frames, innermost first. Each lies within the instruction that its frame was running:
   that is the return address less one for a caller, and the address itself for a frame that a signal interrupted. */
lc_unwind_result lc_unwind(lc_unwind_target *target, const lc_registers *registers, uint64_t *frames,
                           uint32_t capacity);

#endif
