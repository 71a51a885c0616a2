/* What the recorder needs to share the time of garbage collections among the lines that made the garbage: samples with
   LC_VALUE_ALLOCATED_BYTES, and samples with LC_VALUE_COLLECTION, which is one of these. */
#ifndef LC_WIRE_COLLECTIONS_H
#define LC_WIRE_COLLECTIONS_H

#include <stdint.h>

/* The number of an LC_VALUE_ALLOCATED_BYTES holds the bytes that the sample stands for, and above them the size of the
   block that was chosen, in steps. That is 0 if it is not known. */
enum { LC_BYTES_BITS = 40, LC_BLOCK_STEP = 16, LC_MOST_BLOCK_STEPS = 0x7fff };
#define LC_MOST_BYTES ((INT64_C(1) << LC_BYTES_BITS) - 1)

static inline int64_t lc_pack_allocation(int64_t bytes, int64_t size) {
    int64_t steps = (size + LC_BLOCK_STEP - 1) / LC_BLOCK_STEP;
    return (steps < LC_MOST_BLOCK_STEPS ? steps : LC_MOST_BLOCK_STEPS) << LC_BYTES_BITS |
           (bytes < LC_MOST_BYTES ? bytes : LC_MOST_BYTES);
}

static inline int64_t lc_allocated_bytes_in(int64_t number) {
    return number & LC_MOST_BYTES;
}

/* A block that is too large for its field is taken to stand for itself. */
static inline int64_t lc_block_size_in(int64_t number) {
    int64_t steps = (int64_t)((uint64_t)number >> LC_BYTES_BITS) & LC_MOST_BLOCK_STEPS;
    return steps < LC_MOST_BLOCK_STEPS ? steps * LC_BLOCK_STEP : lc_allocated_bytes_in(number);
}

typedef enum {
    LC_COLLECTION_AUTOMATIC, /* one begins, because enough has been allocated */
    LC_COLLECTION_EXPLICIT,  /* one begins, because the program asked for it */
    LC_COLLECTION_ENDS,
} lc_collection_event;

#endif
