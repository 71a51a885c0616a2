#include "query/metric.h"

#include <string.h>

const lc_measure_words *lc_measure_words_for(lc_measure measure) {
    static const lc_measure_words words[LC_MEASURE_COUNT] = {
        [LC_MEASURE_CPU] = {.name = "cpu"},
        [LC_MEASURE_WALL] = {.name = "wall", .flag = "--wall"},
        [LC_MEASURE_ALLOC_BYTES] = {"alloc-bytes", "--allocs", "allocated", "No allocation was recorded."},
        [LC_MEASURE_ALLOC_COUNT] = {"alloc-count", "--allocs", "allocations", "No allocation was recorded."},
        [LC_MEASURE_LEAKED] = {"leaked-bytes", "--allocs", "never freed", "No leak was found."},
        [LC_MEASURE_PEAK] = {"peak-bytes", "--allocs", "live at the peak", "No native memory was recorded."},
        [LC_MEASURE_ZONE] = {.name = "zone", .flag = "--zones", .nothing = "No zone was recorded."},
        [LC_MEASURE_GPU] = {.name = "gpu", .flag = "--gpu", .nothing = "No GPU work was recorded."},
        [LC_MEASURE_BLOCKING] = {.name = "blocking", .flag = "--wall", .nothing = "No thread waited for a lock."},
        [LC_MEASURE_ELAPSED] = {.name = "elapsed"},
    };
    return &words[measure];
}

lc_measure lc_measure_named(const char *name) {
    for (int measure = LC_MEASURE_OTHER + 1; measure < LC_MEASURE_COUNT; measure++)
        if (strcmp(name, lc_measure_words_for((lc_measure)measure)->name) == 0) return (lc_measure)measure;
    return LC_MEASURE_OTHER;
}

bool lc_profile_measures(const lc_profile *profile, lc_measure measure) {
    lc_metric_id id;
    return lc_profile_find_metric(profile, lc_measure_words_for(measure)->name, &id);
}
