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

static uint64_t hash_of(lc_sample sample) {
    return lc_hash_word(lc_pair(sample.context, sample.stack) ^ (uint64_t)sample.location << 40);
}

static inline bool can_take(const lc_samples *samples, size_t row, const lc_sample *sample, uint64_t metrics) {
    return samples->stacks[row] == sample->stack && samples->contexts[row] == sample->context &&
           samples->locations[row] == sample->location && metrics_of_row(samples, row) == metrics &&
           samples->counts[row] <= UINT32_MAX - sample->count;
}

static size_t add_to_totals(lc_samples *samples, lc_sample sample, uint64_t metrics) {
    uint64_t hash = hash_of(sample);
    lc_index_search search = lc_index_start(hash);
    for (uint32_t entry; (entry = lc_index_next(&samples->totals_index, &search));) {
        size_t row = entry - 1;
        if (!can_take(samples, row, &sample, metrics)) continue;
        samples->counts[row] += sample.count;
        return row;
    }
    size_t row = add_row(samples, sample);
    lc_index_add(&samples->totals_index, hash, (uint32_t)row + 1);
    return row;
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

enum { FOLDED_AT_ONCE = 256 };

/* Adding up totals is mostly waiting for memory, so each step asks for what the next will need. An entry is the row
   that a sample probably belongs in, plus one; or 0. */
static void guess_rows(const lc_samples *samples, const lc_sample *rows, size_t count, uint32_t *entries) {
    const lc_index *index = &samples->totals_index;
    for (size_t i = 0; i < count; i++) {
        entries[i] = (uint32_t)hash_of(rows[i]);
        if (index->count) __builtin_prefetch(&index->slots[entries[i] & (index->capacity - 1)]);
    }
    for (size_t i = 0; i < count; i++) {
        lc_index_search search = lc_index_start(entries[i]);
        uint32_t entry = entries[i] = lc_index_next(index, &search);
        if (!entry) continue;
        __builtin_prefetch(&samples->stacks[entry - 1]);
        __builtin_prefetch(&samples->contexts[entry - 1]);
        __builtin_prefetch(&samples->counts[entry - 1]);
        __builtin_prefetch(&samples->locations[entry - 1]);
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
}

void lc_samples_clear(lc_samples *samples) {
    samples->count = samples->spans.count = 0;
    for (lc_metric_id metric = 0; metric < samples->metric_limit; metric++)
        if (samples->squares[metric]) memset(samples->squares[metric], 0, LC_SQUARE_BUCKETS * sizeof(double));
    lc_index_free(&samples->totals_index);
}

void lc_samples_free(lc_samples *samples) {
    LC_ARRAY_FREE(samples->spans);
    free(samples->times);
    free(samples->stacks);
    free(samples->contexts);
    free(samples->counts);
    free(samples->locations);
    for (lc_metric_id metric = 0; metric < samples->metric_limit; metric++) {
        free(samples->weights[metric]);
        free(samples->squares[metric]);
    }
    lc_index_free(&samples->totals_index);
    *samples = (lc_samples){0};
}
