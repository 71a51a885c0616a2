/* V8 records when each sample was taken. Its samples come unevenly, so each is weighed by how long it lasted. */
#ifndef LC_FORMAT_V8_DURATIONS_H
#define LC_FORMAT_V8_DURATIONS_H

#include <stddef.h>
#include <stdint.h>

/* The microseconds from each sample to the next in time. `times` are in ns and in any order. The last sample lasts
   until `end`, but no longer than the longest of the others; if `end` is not after it, it lasts as long as their
   average. The caller frees the result. */
double *lc_v8_sample_durations(const int64_t *times, size_t count, int64_t end);

#endif
