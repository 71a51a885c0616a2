#include "format/v8/durations.h"

#include <stdlib.h>

#include "base/memory.h"

typedef struct {
    int64_t time;
    size_t index;
} timed_sample;

static int by_time(const void *left, const void *right) {
    const timed_sample *a = left, *b = right;
    return a->time != b->time ? (a->time > b->time) - (a->time < b->time)
                              : (a->index > b->index) - (a->index < b->index);
}

double *lc_v8_sample_durations(const int64_t *times, size_t count, int64_t end) {
    double *durations = lc_alloc(count + 1, sizeof *durations);
    if (!count) return durations;
    timed_sample *sorted = lc_alloc(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++) sorted[i] = (timed_sample){times[i], i};
    qsort(sorted, count, sizeof *sorted, by_time);
    int64_t longest = 0, last = sorted[count - 1].time, of_last = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        int64_t gap = sorted[i + 1].time - sorted[i].time;
        durations[sorted[i].index] = (double)gap / 1e3;
        longest = LC_MAX(longest, gap);
    }
    if (end > last)
        of_last = longest ? LC_MIN(end - last, longest) : end - last;
    else if (count > 1)
        of_last = (last - sorted[0].time) / (int64_t)(count - 1);
    durations[sorted[count - 1].index] = (double)of_last / 1e3;
    free(sorted);
    return durations;
}
