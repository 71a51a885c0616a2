/* One machine instruction, in terms that hold on any processor. The folder of each processor implements this. */
#ifndef LC_MACHINE_INSTRUCTION_H
#define LC_MACHINE_INSTRUCTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Where execution goes after an instruction. */
typedef enum {
    LC_FLOW_NEXT,
    LC_FLOW_CALL,
    LC_FLOW_JUMP,
    LC_FLOW_BRANCH, /* a jump on a condition */
    LC_FLOW_STOP,   /* a return or a trap */
} lc_flow;

typedef enum {
    LC_TARGET_DIRECT,
    LC_TARGET_SLOT,     /* it is read from a fixed address, as for a function of another library */
    LC_TARGET_COMPUTED, /* a function pointer, or a `switch` */
} lc_target_kind;

/* How long an instruction can keep the processor waiting, leaving aside its memory operand. */
typedef enum {
    LC_LATENCY_QUICK, /* about a cycle: integer arithmetic, moves, jumps */
    LC_LATENCY_SHORT, /* a few cycles: multiplication, and most floating-point arithmetic */
    LC_LATENCY_LONG,  /* division, square roots, atomic operations, system calls */
} lc_latency;

/* The address `base + index * scale + displacement`. A register is a set with one bit, or 0 for none. */
typedef struct {
    uint32_t base, index;
    uint8_t scale;
    int64_t displacement;
} lc_memory_operand;

typedef struct {
    uint8_t length;
    lc_flow flow;
    lc_target_kind target_kind;
    int64_t distance; /* from the instruction's start to its target, or to the slot that holds the target */
    bool is_padding;

    /* Only lc_decode_instruction fills in the rest. */
    lc_latency latency;
    bool is_system_call;
    bool repeats; /* it can be interrupted halfway, and is then still the current instruction */
    bool changes_flags;
    bool uses_memory;
    bool uses_fixed_memory; /* only a variable on the stack or a global, which is nearly always in the cache */
    bool writes_memory;
    lc_memory_operand memory;
    uint32_t read_registers, written_registers; /* those read include the address's */
    int64_t step;                               /* the constant that it adds to a register, or 0 */
    uint8_t condition;                          /* of a branch, for lc_outcome_of_branch */
} lc_machine_instruction;

/* Both are false for bytes that are no instruction. The first is several times as fast. */
bool lc_decode_flow(const uint8_t *bytes, size_t length, lc_machine_instruction *instruction);
bool lc_decode_instruction(const uint8_t *bytes, size_t length, lc_machine_instruction *instruction);
/* As lc_decode_flow, for the call that the bytes end with. False if they end with none. */
bool lc_decode_last_call(const uint8_t *bytes, size_t length, lc_machine_instruction *call);

typedef enum { LC_BRANCH_UNKNOWN, LC_BRANCH_TAKEN, LC_BRANCH_NOT_TAKEN } lc_branch_outcome;

/* `flags` are the processor's, as they were just before or after the branch; or 0 if they are not known. */
lc_branch_outcome lc_outcome_of_branch(const lc_machine_instruction *branch, uint32_t flags);

/* Whether the flags show that the current instruction had begun, and met a page fault or was interrupted halfway. */
bool lc_instruction_had_begun(uint32_t flags);

#endif
