#include "record/build/metrics/heap.h"

#include <math.h>

#include "view/wording/units.h"

/* Resident memory that is no heap: code, stacks and our own ring. */
enum { USUAL_RESIDENT = 96 << 20, MOST_SITES = 1 << 24 };

lc_heap_metrics lc_heap_metrics_open(lc_profile *profile, lc_samples *samples, bool estimated) {
    lc_heap_metrics metrics = {.profile = profile, .samples = samples};
    lc_profile_add_metric(profile, "alloc-bytes", "bytes", &metrics.bytes);
    lc_profile_add_metric(profile, "alloc-count", "count", &metrics.count);
    lc_profile_add_metric(profile, "leaked-bytes", "bytes", &metrics.leaked);
    lc_profile_add_metric(profile, "peak-bytes", "bytes", &metrics.peak);
    for (lc_metric_id metric = metrics.bytes; estimated && metric <= metrics.peak; metric++)
        profile->metrics.items[metric].flags |= LC_METRIC_ESTIMATED;
    return metrics;
}

void lc_heap_metrics_close(const lc_heap_metrics *metrics, int64_t peak_resident) {
    if (!metrics->profile || metrics->has_collected_objects ||
        peak_resident < 2 * metrics->largest_peak + USUAL_RESIDENT)
        return;
    lc_profile_add_note(
        metrics->profile,
        "Most memory was not seen: the resident size reached %s, and the allocations here explain %s. The "
        "rest is static data, mapped files, or from an allocator that is linked into the program.",
        lc_value_figure((double)peak_resident, "bytes").text,
        lc_value_figure((double)metrics->largest_peak, "bytes").text);
}

static lc_allocation_site *site_at(lc_heap *heap, uint64_t number) {
    size_t index = number < MOST_SITES ? number : 0;
    LC_EXTEND(heap->sites, index + 1);
    return &heap->sites.items[index];
}

void lc_heap_name_site(lc_heap *heap, int64_t site, lc_stack_id stack, lc_context_id context) {
    *site_at(heap, (uint64_t)site) = (lc_allocation_site){stack, context, false};
}

static void give_type(lc_heap_metrics *metrics, lc_allocation_site *site, uint64_t type,
                      const lc_process_runtimes *runtimes) {
    lc_context context = metrics->profile->contexts.items[site->context];
    context.type = lc_profile_intern(metrics->profile, lc_runtimes_name_type(runtimes, type, &site->stack));
    site->context = lc_profile_add_context(metrics->profile, context);
    site->has_type = metrics->has_collected_objects = true;
}

void lc_heap_add(lc_heap *heap, lc_heap_metrics *metrics, const lc_wire_heap *record, int64_t time,
                 const lc_process_runtimes *runtimes) {
    if (record->is_partial) lc_profile_add_note(metrics->profile, "Some allocations are left out, for lack of memory.");
    for (const lc_wire_heap_change *change = record->changes; change < record->changes + record->count; change++) {
        lc_allocation_site *site = site_at(heap, change->site);
        if (change->type && !site->has_type) give_type(metrics, site, change->type, runtimes);
        lc_sample row = {time, site->stack, site->context, change->observations, 0};
        lc_weight allocated[] = {{metrics->bytes, (double)change->bytes}, {metrics->count, change->count}};
        if (change->observations && isfinite(change->count)) lc_samples_add(metrics->samples, row, allocated, 2);
        row.count = 0;
        if (change->live) lc_samples_add(metrics->samples, row, &(lc_weight){metrics->leaked, (double)change->live}, 1);
        if (change->at_peak)
            lc_samples_add(metrics->samples, row, &(lc_weight){metrics->peak, (double)change->at_peak}, 1);
        heap->peak += change->at_peak;
    }
    metrics->largest_peak = LC_MAX(metrics->largest_peak, heap->peak);
}
