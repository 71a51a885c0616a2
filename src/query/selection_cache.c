#include "query/selection_cache.h"

#include <string.h>

#include "base/map.h"

enum { ROWS_AT_ONCE = 128 };

static bool is_same_scope(const lc_sample_scope *a, const lc_sample_scope *b) {
    return a->weights == b->weights && a->running == b->running && a->wall == b->wall && a->from == b->from &&
           a->to == b->to;
}

/* Samples name their stacks in no order. Loads in a tight loop wait for memory together, and WebAssembly has no
   prefetch. */
static void fetch_sums(const volatile lc_sum *sums, const uint32_t *first_of_stack, const lc_samples *samples,
                       size_t first) {
    size_t end = LC_MIN(first + ROWS_AT_ONCE, samples->count);
    for (size_t row = first; row < end; row++) (void)sums[first_of_stack[samples->stacks[row]]].context;
}

void lc_sum_samples(lc_selection_cache *cache, const lc_profile *profile, lc_sample_scope scope) {
    if (cache->sums.count && is_same_scope(&cache->scope, &scope)) return;
    const lc_samples *samples = &profile->samples;
    cache->scope = scope;
    cache->any_weighed = false;
    cache->sums.count = 0;
    LC_EXTEND(cache->sums, 1); /* so that 0 is none */
    /* Most stacks have one context. The map has the sums for their others. */
    uint32_t *first_of_stack = lc_alloc(profile->stacks.count, sizeof *first_of_stack);
    lc_map others = {0};
    lc_variances variances = lc_find_variances(profile, scope.weights);
    cache->is_exact = variances.is_exact;
    for (size_t row = 0; scope.weights && row < samples->count; row++) {
        if (row % ROWS_AT_ONCE == 0) fetch_sums(cache->sums.items, first_of_stack, samples, row);
        if (!lc_is_weighed(&scope, row)) continue;
        cache->any_weighed = true;
        double share = lc_share_in_time(&scope, row, samples->times[row]);
        if (share == 0) continue;
        lc_sum key = {.stack = samples->stacks[row], .context = samples->contexts[row]};
        uint32_t *sum = &first_of_stack[key.stack];
        if (*sum && cache->sums.items[*sum].context != key.context)
            sum = lc_map_at(&others, lc_pair(key.context, key.stack));
        if (!*sum) {
            *sum = (uint32_t)cache->sums.count;
            LC_PUSH(cache->sums, key);
        }
        lc_cost_add(&cache->sums.items[*sum].cost,
                    (lc_cost){share * scope.weights[row], LC_MAX(samples->counts[row], 1U),
                              share * lc_variance_of(&variances, samples, scope.weights, row)});
    }
    lc_variances_free(&variances);
    lc_map_free(&others);
    free(first_of_stack);
}

static bool reasons_hold(const lc_selection_cache *cache, const lc_selection *selection) {
    if (!cache->stack_causes || cache->counts_waits != selection->counts_waits) return false;
    for (size_t id = 0; id < selection->profile->frames.count; id++)
        if (cache->marks[id].mine != selection->marks[id].mine || cache->marks[id].host != selection->marks[id].host)
            return false;
    return true;
}

void lc_update_stack_causes(lc_selection_cache *cache, const lc_selection *selection) {
    if (reasons_hold(cache, selection)) return;
    size_t frames = selection->profile->frames.count;
    free(cache->stack_causes);
    cache->stack_causes = lc_find_stack_causes(selection);
    cache->marks =
        memcpy(lc_resize(cache->marks, frames, sizeof *cache->marks), selection->marks, frames * sizeof *cache->marks);
    cache->counts_waits = selection->counts_waits;
}

void lc_selection_cache_free(lc_selection_cache *cache) {
    LC_ARRAY_FREE(cache->sums);
    free(cache->stack_causes);
    free(cache->marks);
    *cache = (lc_selection_cache){0};
}
