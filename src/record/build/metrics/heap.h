/* Turns the allocation totals that an agent sends into samples of four metrics.

   Those of `leaked-bytes` and `peak-bytes` are changes, of either sign. Summed over the whole file they are what was
   live at the end and at the peak, wherever the file is cut; and the running sum of `leaked-bytes` is the size of the
   heap over time. */
#ifndef LC_RECORD_BUILD_METRICS_HEAP_H
#define LC_RECORD_BUILD_METRICS_HEAP_H

#include "model/profile.h"
#include "symbol/process_runtimes.h"
#include "wire/heap.h"

/* What the images of a recording share. */
typedef struct {
    lc_profile *profile;
    lc_samples *samples;
    lc_metric_id bytes, count, leaked, peak;
    int64_t largest_peak;
    bool has_collected_objects; /* whose ends are never seen */
} lc_heap_metrics;

/* Adds the four metrics to the profile. */
lc_heap_metrics lc_heap_metrics_open(lc_profile *profile, lc_samples *samples, bool estimated);
/* Notes it if the resident size shows that much memory was not seen. The metrics may be zeroed. */
void lc_heap_metrics_close(const lc_heap_metrics *metrics, int64_t peak_resident);

typedef struct {
    lc_stack_id stack;
    lc_context_id context;
    bool has_type;
} lc_allocation_site;

/* One image's. Zeroed to start with; free `sites`. */
typedef struct {
    LC_ARRAY(lc_allocation_site) sites;
    int64_t peak;
} lc_heap;

void lc_heap_name_site(lc_heap *heap, int64_t site, lc_stack_id stack, lc_context_id context);
/* `time` is the profile's. The runtimes name the types. */
void lc_heap_add(lc_heap *heap, lc_heap_metrics *metrics, const lc_wire_heap *record, int64_t time,
                 const lc_process_runtimes *runtimes);

#endif
