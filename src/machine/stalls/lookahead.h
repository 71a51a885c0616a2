/* Runs a loop ahead from a sample's registers, to learn which addresses it is about to use, and which way its branches
   go. Only integer arithmetic is carried out, and of a vector only on the first eight bytes. Any other result is
   unknown, and so is all that follows from it.

   It reads the program's memory and never writes there. That memory has moved on since the sample, so one run can be
   wrong, and callers go by the majority of several. */
#ifndef LC_MACHINE_STALLS_LOOKAHEAD_H
#define LC_MACHINE_STALLS_LOOKAHEAD_H

#include "machine/loops.h"

/* Reads all of the bytes, or returns false. */
typedef struct {
    bool (*read)(void *context, uint64_t address, void *bytes, size_t size);
    void *context;
} lc_memory_reader;

/* A thread at a sample. */
typedef struct {
    uint64_t start;  /* the address of its function */
    uint32_t offset; /* of the instruction that was to run next */
    uint32_t flags;
    const uint64_t *registers; /* the general ones, and then the first eight bytes of some vector ones */
    uint32_t register_count;
    lc_memory_reader memory;
    uint32_t vector_count;
} lc_sampled_state;

/* The instructions of one function that have been decoded so far. Zeroed to start with. */
typedef struct {
    LC_ARRAY(lc_machine_instruction) instructions;
    lc_map by_offset; /* an index, plus one */
} lc_instruction_cache;

/* NULL if no instruction starts there. The pointer holds until the next call. */
const lc_machine_instruction *lc_cached_instruction(lc_instruction_cache *cache, const lc_flow_graph *graph,
                                                    uint32_t offset);
void lc_instruction_cache_free(lc_instruction_cache *cache);

/* Steps refer to each other by index plus one. */
typedef struct {
    uint64_t address;         /* that it reads or writes, or 0 if that is not known */
    uint32_t offset;          /* of the instruction */
    uint32_t instruction;     /* its index in the cache */
    uint32_t done_at;         /* the cycle, on a processor that is limited only by what depends on what */
    uint16_t waits_for;       /* the step that gave it its last input */
    uint16_t source;          /* the load of changing data that its address, or a branch's condition, comes from */
    uint16_t round, pass;     /* how often the sampled loop has come to its header, and how often it has been left */
    uint8_t outcome;          /* an lc_branch_outcome */
    bool is_inside;           /* the sampled loop, and none within it */
    bool reads_earlier_round; /* it loads what an earlier round of this pass stored */
} lc_lookahead_step;

/* A look is longer than usual only if it takes that to see a few rounds. */
enum { LC_CLOSE_STEPS = 640, LC_USUAL_STEPS = 1024, LC_MOST_STEPS = 3584 };

typedef struct {
    lc_lookahead_step steps[LC_MOST_STEPS];
    uint32_t count;
    /* The first `close_count` steps follow each other. If the loop went on for longer, the rounds up to its end were
       then skipped, and the other steps show what comes after. */
    uint32_t close_count;
    uint64_t skipped_rounds;
    bool has_call;
    uint32_t sure_count; /* the steps before it first guessed which way a branch within the loop goes */
} lc_lookahead;

/* It takes no more than `most_steps`, which is at most LC_MOST_STEPS. */
void lc_look_ahead(const lc_flow_graph *graph, const lc_loop_forest *forest, lc_instruction_cache *cache,
                   lc_loop_number loop, const lc_sampled_state *thread, uint32_t most_steps, lc_lookahead *trace);

/* The address that the instruction at `offset` has just used, or 0 if it has changed the registers that tell. */
uint64_t lc_address_just_used(const lc_machine_instruction *instruction, uint32_t offset,
                              const lc_sampled_state *thread);

#endif
