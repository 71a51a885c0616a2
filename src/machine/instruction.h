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

/* A set of registers. The general ones come first, by DWARF's numbers, and the vector ones from LC_FIRST_VECTOR on. */
typedef uint64_t lc_register_set;
enum { LC_FIRST_VECTOR = 32, LC_REGISTER_BITS = 64 };

static inline unsigned lc_first_register(lc_register_set set) {
    return (unsigned)__builtin_ctzll(set);
}

/* The address `base + index * scale + displacement`. A register is a set with one bit, or 0 for none. */
typedef struct {
    lc_register_set base, index;
    int64_t displacement;
    uint8_t scale;
    uint8_t size;       /* in bytes, of what lies there */
    uint8_t index_size; /* in bytes. Of a vector of indices, the first counts. */
    bool from_start;    /* the displacement counts from the instruction's own address */
    bool is_hidden;     /* the address also depends on something else, such as the thread's own storage */
} lc_memory_operand;

/* What an instruction computes: `result = left OPERATION right`. Those with one input have only `right`. */
typedef enum {
    LC_OP_OTHER,
    LC_OP_MOVE,
    LC_OP_MOVE_SIGNED,
    LC_OP_ADDRESS, /* of its memory operand, which it does not touch */
    LC_OP_ADD,
    LC_OP_SUBTRACT,
    LC_OP_MULTIPLY,
    LC_OP_MULTIPLY_ADD, /* `left` is the term that is added */
    LC_OP_DIVIDE,       /* or a square root */
    LC_OP_MIN_MAX,
    LC_OP_AND,
    LC_OP_OR,
    LC_OP_XOR,
    LC_OP_SHIFT_LEFT,
    LC_OP_SHIFT_RIGHT,
    LC_OP_SHIFT_SIGNED,
    LC_OP_ROTATE_LEFT,
    LC_OP_ROTATE_RIGHT,
    LC_OP_MULTIPLY_WIDE,
    LC_OP_SELECT, /* `right` if its condition holds, and else `left` */
    LC_OP_SET,    /* 1 if its condition holds, and else 0 */
} lc_operation;

typedef enum { LC_OPERAND_NONE, LC_OPERAND_REGISTER, LC_OPERAND_CONSTANT, LC_OPERAND_MEMORY } lc_operand_kind;

typedef struct {
    uint8_t kind; /* an lc_operand_kind */
    uint8_t size; /* in bytes */
    uint8_t number;
    int64_t constant;
} lc_operand;

typedef struct {
    uint8_t length;
    lc_flow flow;
    lc_target_kind target_kind;
    int64_t distance; /* from the instruction's start to its target, or to the slot that holds the target */
    bool is_padding;
    bool is_pause;           /* it tells the processor that this is a spin loop */
    bool sets_frame_pointer; /* only lc_decode_flow tells this */

    /* Only lc_decode_instruction fills in the rest. */
    lc_latency latency;
    bool is_system_call;
    bool repeats; /* it can be interrupted halfway, and is then still the current instruction */
    bool changes_flags;
    bool uses_memory;
    bool uses_fixed_memory; /* only a variable on the stack or a global, which is nearly always in the cache */
    bool may_use_frame;     /* that is so too if its function keeps a frame pointer, which lc_instruction_at knows */
    bool reads_memory, writes_memory;
    lc_memory_operand memory;
    lc_register_set read_registers, written_registers; /* those read include the address's */
    lc_register_set data_registers;                    /* those that are read for their own values */
    lc_register_set lost_registers;                    /* those that a call may change */
    int64_t step;                                      /* the constant that it adds to a register, or 0 */
    uint8_t condition;                                 /* for lc_outcome_of_branch */

    lc_operation operation;
    lc_operand result, left, right; /* a comparison is a subtraction that has no result */
    lc_operand second_result;       /* the remainder of an integer division, or the upper half of a wide product */
    bool is_signed;                 /* for those two */
    lc_operation lane_operation; /* what it does to each integer of a vector, if that is no more than the name says */
    bool is_float, is_atomic;
    bool is_baseline;     /* it is in the encoding that the oldest processors of its kind have for vectors */
    uint8_t element_size; /* in bytes, of each number in a vector register; or 0 */
    uint8_t vector_size;  /* in bytes, if it works on several numbers at once; or 0 */
    uint8_t cycles;       /* until its result is there, on a typical processor, leaving aside its memory operand */
} lc_machine_instruction;

static inline bool lc_uses_stack(const lc_machine_instruction *instruction) {
    return instruction->uses_fixed_memory && instruction->memory.base;
}

/* Both are false for bytes that are no instruction. The first is several times as fast. */
bool lc_decode_flow(const uint8_t *bytes, size_t length, lc_machine_instruction *instruction);
bool lc_decode_instruction(const uint8_t *bytes, size_t length, lc_machine_instruction *instruction);
/* As lc_decode_flow, for the call that the bytes end with. False if they end with none. */
bool lc_decode_last_call(const uint8_t *bytes, size_t length, lc_machine_instruction *call);

typedef enum { LC_BRANCH_UNKNOWN, LC_BRANCH_TAKEN, LC_BRANCH_NOT_TAKEN } lc_branch_outcome;

/* `flags` are the processor's, as they were just before or after the branch; or 0 if they are not known. */
lc_branch_outcome lc_outcome_of_branch(const lc_machine_instruction *branch, uint32_t flags);

/* The flags after an integer operation of `size` bytes, or 0 if they are not known. */
uint32_t lc_flags_after(lc_operation operation, uint64_t left, uint64_t right, uint64_t result, unsigned size);

enum { LC_LONGEST_ASSEMBLY = 160 };

/* Writes the instruction in the syntax of its maker's manuals. `address` is its own. With `hides_addresses`, constants
   that may be the address of data are left out. */
bool lc_format_instruction(const uint8_t *bytes, size_t length, uint64_t address, bool hides_addresses,
                           char text[LC_LONGEST_ASSEMBLY]);

/* The number of the register in which a function gets its first argument. */
unsigned lc_first_argument_register(void);

/* In bytes: the widest vector that compilers use on this machine, and the one that they use if they are not told. */
unsigned lc_native_vector_size(void);
unsigned lc_baseline_vector_size(void);

/* Whether the flags show that the current instruction had begun, and met a page fault or was interrupted halfway. */
bool lc_instruction_had_begun(uint32_t flags);

#endif
