/* What the instructions of a loop show by themselves: how wide it is, and what stands in the way of vectors. */
#ifndef LC_MACHINE_LOOP_BODY_H
#define LC_MACHINE_LOOP_BODY_H

#include "machine/loops.h"

/* What one round hands to the next, in registers or on the stack. Each kind is worse than the one before. */
typedef enum {
    LC_CARRIES_COUNTERS,
    LC_CARRIES_INTEGER_SUM, /* or a like reduction, which a compiler may reorder */
    LC_CARRIES_FLOAT_SUM,   /* which it may not, since that changes the rounding */
    LC_CARRIES_RECURRENCE,  /* such as `x = a * x + b`, or a running total that each round uses */
} lc_carried_kind;

/* What a float "sum" works out. An extreme is the largest or the smallest. */
typedef enum {
    LC_REDUCES_TO_SUM,
    LC_REDUCES_TO_PRODUCT,
    LC_REDUCES_TO_EXTREME,
    LC_REDUCES_OTHERWISE
} lc_reduction_kind;

enum { LC_MOST_LOOP_EXITS = 32, LC_MOST_LOOP_CALLS = 8 };

typedef struct {
    uint32_t offset;
    bool is_detour; /* most rounds go past it */
} lc_loop_call;

typedef struct {
    uint32_t lanes;        /* numbers that it works on at once: 1 unless most of its arithmetic is on vectors */
    uint32_t element_size; /* in bytes, of those numbers; or 0 if they are integers in general registers */
    bool is_baseline;      /* it keeps to the oldest encoding of vectors */

    /* Whether it is an innermost loop in which every round takes one path, leaving aside detours to calls. Only then is
       the rest set. */
    bool is_straight;
    bool has_unvectorisable; /* an instruction that has no counterpart for vectors, such as an integer division */
    bool goes_in_order;      /* its addresses plainly move by small constants, and it has some or carries a float sum */
    bool has_float_counter;  /* as in `x += step`, which only a build that may reorder it can put in vectors */
    lc_carried_kind carries;
    lc_reduction_kind reduction; /* if it carries a float sum */
    bool stores_sum;             /* in each round, to one place: an array might overlap that */
    lc_loop_call calls[LC_MOST_LOOP_CALLS];
    uint32_t call_count;
    lc_jump exits[LC_MOST_LOOP_EXITS]; /* a target may lie outside the function */
    uint32_t exit_count;
} lc_loop_body;

lc_loop_body lc_examine_loop(const lc_flow_graph *graph, const lc_loop_forest *forest, lc_loop_number loop);

#endif
