#include "model/samples.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/map.h"
#include "base/memory.h"

static void grow(lc_samples *samples) {
    size_t capacity = samples->capacity = LC_MAX(2 * samples->capacity, (size_t)256);
    samples->times = lc_resize(samples->times, capacity, sizeof *samples->times);
    samples->stacks = lc_resize(samples->stacks, capacity, sizeof *samples->stacks);
    samples->contexts = lc_resize(samples->contexts, capacity, sizeof *samples->contexts);
    samples->counts = lc_resize(samples->counts, capacity, sizeof *samples->counts);
    samples->locations = lc_resize(samples->locations, capacity, sizeof *samples->locations);
    for (lc_metric_id metric = 0; metric < samples->metric_limit; metric++)
        if (samples->weights[metric])
            samples->weights[metric] = lc_resize(samples->weights[metric], capacity, sizeof(double));
}

static size_t add_row(lc_samples *samples, lc_sample sample) {
    if (samples->count == samples->capacity) grow(samples);
    size_t row = samples->count++;
    samples->times[row] = sample.time;
    samples->stacks[row] = sample.stack;
    samples->contexts[row] = sample.context;
    samples->counts[row] = sample.count;
    samples->locations[row] = sample.location;
    for (lc_metric_id metric = 0; metric < samples->metric_limit; metric++)
        if (samples->weights[metric]) samples->weights[metric][row] = 0;
    return row;
}

static inline uint64_t metrics_of_row(const lc_samples *samples, size_t row) {
    uint64_t metrics = 0;
    for (lc_metric_id metric = 0; metric < samples->metric_limit; metric++)
        if (samples->weights[metric] && samples->weights[metric][row] != 0) metrics |= (uint64_t)1 << metric;
    return metrics;
}

/* The key lies in the slot, so that a search misses the cache once, and not once for each column. */
struct lc_totals_slot {
    lc_stack_id stack;
    lc_context_id context;
    lc_location_id location;
    uint32_t entry; /* the row plus one, or 0 in an empty slot */
};
typedef struct lc_totals_slot totals_slot;

static inline size_t first_slot(const lc_samples *samples, totals_slot key) {
    return lc_hash_word(lc_pair(key.context, key.stack) ^ (uint64_t)key.location << 40) & (samples->slot_count - 1);
}

static inline totals_slot key_of(const lc_sample *sample) {
    return (totals_slot){sample->stack, sample->context, sample->location, 0};
}

/* The next slot from `at` on that has the key, or is empty. */
static inline size_t find_slot(const lc_samples *samples, totals_slot key, size_t at) {
    for (;; at++) {
        const totals_slot *slot = &samples->slots[at &= samples->slot_count - 1];
        if (!slot->entry ||
            (slot->stack == key.stack && slot->context == key.context && slot->location == key.location))
            return at;
    }
}

static void make_room_in_slots(lc_samples *samples) {
    if (4 * samples->count < 3 * samples->slot_count) return;
    totals_slot *old = samples->slots;
    size_t old_count = samples->slot_count;
    samples->slot_count = LC_MAX(2 * old_count, (size_t)64);
    samples->slots = lc_alloc(samples->slot_count, sizeof *samples->slots);
    for (size_t i = 0; i < old_count; i++) {
        if (!old[i].entry) continue;
        size_t at = first_slot(samples, old[i]);
        while (samples->slots[at].entry) at = (at + 1) & (samples->slot_count - 1);
        samples->slots[at] = old[i];
    }
    free(old);
}

static inline bool can_take(const lc_samples *samples, size_t row, const lc_sample *sample, uint64_t metrics) {
    return metrics_of_row(samples, row) == metrics && samples->counts[row] <= UINT32_MAX - sample->count;
}

static size_t add_to_totals(lc_samples *samples, lc_sample sample, uint64_t metrics) {
    make_room_in_slots(samples);
    totals_slot key = key_of(&sample);
    size_t at = find_slot(samples, key, first_slot(samples, key));
    for (; samples->slots[at].entry; at = find_slot(samples, key, at + 1)) {
        size_t row = samples->slots[at].entry - 1;
        if (!can_take(samples, row, &sample, metrics)) continue;
        samples->counts[row] += sample.count;
        return row;
    }
    key.entry = (uint32_t)add_row(samples, sample) + 1;
    samples->slots[at] = key;
    return key.entry - 1;
}

static inline double *column_of(lc_samples *samples, lc_metric_id metric) {
    if (!samples->weights[metric]) {
        samples->weights[metric] = lc_alloc(samples->capacity, sizeof(double));
        if (samples->totals_only) samples->squares[metric] = lc_alloc(LC_SQUARE_BUCKETS, sizeof(double));
        samples->metric_limit = LC_MAX(samples->metric_limit, metric + 1);
    }
    return samples->weights[metric];
}

static inline void add_weight(lc_samples *samples, size_t row, const lc_sample *sample, lc_weight weight) {
    column_of(samples, weight.metric)[row] += weight.value;
    double *squares = samples->squares[weight.metric];
    if (squares) squares[lc_bucket_of(sample->stack)] += lc_square_sum(weight.value, sample->count);
}

void lc_samples_add(lc_samples *samples, lc_sample sample, const lc_weight *weights, size_t weight_count) {
    uint64_t metrics = 0;
    for (size_t i = 0; i < weight_count; i++)
        if (weights[i].value != 0) metrics |= (uint64_t)1 << weights[i].metric;
    size_t row = samples->totals_only ? add_to_totals(samples, sample, metrics) : add_row(samples, sample);
    for (size_t i = 0; i < weight_count; i++) add_weight(samples, row, &sample, weights[i]);
}

enum { FOLDED_AT_ONCE = 64 };

/* Adding up totals is mostly waiting for memory, so each step asks for what the next will need. An entry is the row
   that a sample probably belongs in, plus one; or 0. */
static void guess_rows(lc_samples *samples, const lc_sample *rows, size_t count, uint32_t *entries) {
    make_room_in_slots(samples);
    for (size_t i = 0; i < count; i++) {
        entries[i] = (uint32_t)first_slot(samples, key_of(&rows[i]));
        __builtin_prefetch(&samples->slots[entries[i]]);
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t entry = entries[i] = samples->slots[find_slot(samples, key_of(&rows[i]), entries[i])].entry;
        if (!entry) continue;
        __builtin_prefetch(&samples->counts[entry - 1]);
        if (samples->weights[0]) __builtin_prefetch(&samples->weights[0][entry - 1]);
    }
}

static void fold(lc_samples *samples, const lc_sample *rows, size_t count, const lc_metric_id *metrics,
                 size_t metric_count, const double *weights) {
    uint32_t entries[FOLDED_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        if (i % FOLDED_AT_ONCE == 0) guess_rows(samples, rows + i, LC_MIN(count - i, (size_t)FOLDED_AT_ONCE), entries);
        uint64_t weighed = 0;
        for (size_t m = 0; m < metric_count; m++) weighed |= (uint64_t)(weights[m * count + i] != 0) << metrics[m];
        size_t entry = entries[i % FOLDED_AT_ONCE], row = entry - 1;
        if (entry && can_take(samples, row, &rows[i], weighed))
            samples->counts[row] += rows[i].count;
        else
            row = add_to_totals(samples, rows[i], weighed);
        for (size_t m = 0; m < metric_count; m++)
            add_weight(samples, row, &rows[i], (lc_weight){metrics[m], weights[m * count + i]});
    }
}

void lc_samples_append(lc_samples *samples, const lc_sample *rows, size_t count, const lc_metric_id *metrics,
                       size_t metric_count, const double *weights) {
    if (samples->totals_only) {
        fold(samples, rows, count, metrics, metric_count, weights);
        return;
    }
    while (samples->capacity - samples->count < count) grow(samples);
    size_t first = samples->count;
    samples->count += count;
    for (size_t i = 0; i < count; i++) {
        samples->times[first + i] = rows[i].time;
        samples->stacks[first + i] = rows[i].stack;
        samples->contexts[first + i] = rows[i].context;
        samples->counts[first + i] = rows[i].count;
        samples->locations[first + i] = rows[i].location;
    }
    for (lc_metric_id metric = 0; metric < samples->metric_limit; metric++)
        if (samples->weights[metric]) memset(samples->weights[metric] + first, 0, count * sizeof *weights);
    for (size_t i = 0; i < metric_count; i++)
        memcpy(column_of(samples, metrics[i]) + first, weights + i * count, count * sizeof *weights);
}

void lc_samples_add_span(lc_samples *samples, lc_span span) {
    if (samples->totals_only)
        samples->spans_left_out++;
    else
        LC_PUSH(samples->spans, span);
}

lc_sample lc_samples_get(const lc_samples *samples, size_t row) {
    return (lc_sample){samples->times[row], samples->stacks[row], samples->contexts[row], samples->counts[row],
                       samples->locations[row]};
}

size_t lc_samples_weights(const lc_samples *samples, size_t row, lc_weight weights[LC_MAX_METRICS]) {
    size_t count = 0;
    for (lc_metric_id metric = 0; metric < samples->metric_limit; metric++)
        if (samples->weights[metric] && samples->weights[metric][row] != 0)
            weights[count++] = (lc_weight){metric, samples->weights[metric][row]};
    return count;
}

void lc_samples_add_all(lc_samples *samples, const lc_samples *more) {
    for (size_t row = 0; row < more->count; row++) {
        lc_weight weights[LC_MAX_METRICS];
        lc_samples_add(samples, lc_samples_get(more, row), weights, lc_samples_weights(more, row, weights));
    }
    for (size_t i = 0; !samples->totals_only && i < more->spans.count; i++)
        LC_PUSH(samples->spans, more->spans.items[i]);
    for (size_t i = 0; !samples->totals_only && i < more->communications.count; i++)
        LC_PUSH(samples->communications, more->communications.items[i]);
}

void lc_samples_clear(lc_samples *samples) {
    samples->count = samples->spans.count = samples->communications.count = 0;
    for (lc_metric_id metric = 0; metric < samples->metric_limit; metric++)
        if (samples->squares[metric]) memset(samples->squares[metric], 0, LC_SQUARE_BUCKETS * sizeof(double));
    free(samples->slots);
    samples->slots = NULL;
    samples->slot_count = 0;
}

void lc_samples_free(lc_samples *samples) {
    LC_ARRAY_FREE(samples->spans);
    LC_ARRAY_FREE(samples->communications);
    free(samples->times);
    free(samples->stacks);
    free(samples->contexts);
    free(samples->counts);
    free(samples->locations);
    for (lc_metric_id metric = 0; metric < samples->metric_limit; metric++) {
        free(samples->weights[metric]);
        free(samples->squares[metric]);
    }
    free(samples->slots);
    *samples = (lc_samples){0};
}
