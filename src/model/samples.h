/* What grows with time: samples, stored as columns, spans, and the calls between ranks. */
#ifndef LC_MODEL_SAMPLES_H
#define LC_MODEL_SAMPLES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/array.h"

/* Rows of a profile's tables. In each of them row 0 is blank and means "none"; stack 0 is the empty stack. */
typedef uint32_t lc_function_id, lc_frame_id, lc_stack_id, lc_process_id, lc_thread_id, lc_context_id;
typedef uint32_t lc_binary_id, lc_location_id;
/* Metrics count from 0. */
typedef uint32_t lc_metric_id;

enum { LC_MAX_METRICS = 64, LC_SQUARE_BUCKETS = 1 << 11 };

typedef struct {
    lc_metric_id metric;
    double value;
} lc_weight;

typedef struct {
    int64_t time; /* ns since the recording began */
    lc_stack_id stack;
    lc_context_id context;
    uint32_t count;          /* how many observations the row stands for: 1, unless they were added up */
    lc_location_id location; /* the instruction that it is charged to, if that is known */
} lc_sample;

/* These bits are stored. The 24 below them are a colour, as 0xRRGGBB. */
enum {
    LC_SPAN_HAS_COLOR = 1 << 24,
    LC_SPAN_HAS_SIZE = 1 << 25,
    LC_SPAN_LEFT_OPEN = 1 << 26, /* it was never ended, so its duration is that of what held it */
};

/* Times are within this of 0, so that no sum of two overflows. */
#define LC_LATEST_SPAN (INT64_C(1) << 61)

/* One pass through a zone, or whatever else has a time of its own. What it is, is its context's innermost zone. */
typedef struct {
    int64_t start, duration; /* ns */
    double size;             /* of its input, or a plot's value; finite */
    lc_context_id context;
    lc_stack_id stack; /* that launched it, if it ran elsewhere */
    uint32_t text;     /* a string */
    uint32_t flags;
} lc_span;

static inline void lc_span_set_size(lc_span *span, double size) {
    span->size = size;
    span->flags |= LC_SPAN_HAS_SIZE;
}

static inline void lc_span_set_color(lc_span *span, uint32_t rgb) {
    span->flags = (span->flags & -LC_SPAN_HAS_COLOR) | LC_SPAN_HAS_COLOR | rgb % LC_SPAN_HAS_COLOR;
}

/* These numbers are stored. Those between them count the collectives of the whole job. */
#define LC_FIRST_MEETING UINT32_C(1)
#define LC_LAST_MEETING UINT32_MAX

/* One call in which a rank deals with others. Only the calls that a sample landed in have a row, and some meetings: the
   calls that no rank of the job leaves before all have entered. The thread's samples after `start`, up to `end`, lie in
   the call. Only for a meeting is `start` when the call began; for the others it may be earlier. */
typedef struct {
    int64_t start, end; /* ns */
    uint64_t bytes;     /* in the buffers that the rank gave it */
    lc_context_id context;
    uint32_t name;    /* a string */
    uint32_t peers;   /* a string: the ranks that it may wait for, as `3,5` or `0-62/2`; empty if they are not known */
    uint32_t meeting; /* the same number in every rank; or 0 */
} lc_communication;

/* Row i is element i of every column. A metric that no row has weighed has a NULL column, and a row belongs to a
   metric where its weight is not 0. A zeroed table is empty and keeps every sample.

   With `totals_only` set while it is empty, the table grows with distinct stacks and not with time: samples of one
   stack, context, location and set of metrics add up in one row, which keeps the first one's time. It then keeps no
   spans and no communications. */
typedef struct {
    size_t count, capacity;
    int64_t *times;
    lc_stack_id *stacks;
    lc_context_id *contexts;
    uint32_t *counts;
    lc_location_id *locations;
    double *weights[LC_MAX_METRICS];
    uint32_t metric_limit;                     /* one more than the last metric that has a column */
    LC_ARRAY(lc_span) spans;                   /* in no order */
    uint64_t spans_left_out;                   /* for totals_only */
    LC_ARRAY(lc_communication) communications; /* each thread's are in order */
    bool totals_only;
    struct lc_totals_slot *slots; /* a hash table of the totals */
    size_t slot_count;
    /* Totals lose how unequal their samples' weights were, which a margin of error needs. So the squares of the weights
       are added up too, by metric and by lc_bucket_of: a sum for each row would cost a cache miss for each sample. */
    double *squares[LC_MAX_METRICS];
} lc_samples;

static inline size_t lc_bucket_of(lc_stack_id stack) {
    return stack % LC_SQUARE_BUCKETS;
}

/* The sum of the squares of `count` equal weights that add up to `weight`. */
static inline double lc_square_sum(double weight, uint32_t count) {
    return count > 1 ? weight * weight / count : weight * weight;
}

/* Those that were read, whether or not they were kept. */
static inline uint64_t lc_span_count(const lc_samples *samples) {
    return samples->spans.count + samples->spans_left_out;
}

/* A metric may appear once among the weights. */
void lc_samples_add(lc_samples *samples, lc_sample sample, const lc_weight *weights, size_t weight_count);
void lc_samples_add_span(lc_samples *samples, lc_span span);
lc_sample lc_samples_get(const lc_samples *samples, size_t row);
/* Writes a row's weights that are not 0, and returns their number. */
size_t lc_samples_weights(const lc_samples *samples, size_t row, lc_weight weights[LC_MAX_METRICS]);
/* Adds many at once. `weights` has `count` values for each of the metrics in turn. */
void lc_samples_append(lc_samples *samples, const lc_sample *rows, size_t count, const lc_metric_id *metrics,
                       size_t metric_count, const double *weights);
void lc_samples_add_all(lc_samples *samples, const lc_samples *more);
/* Removes every row, and keeps the memory. */
void lc_samples_clear(lc_samples *samples);
void lc_samples_free(lc_samples *samples);

#endif
