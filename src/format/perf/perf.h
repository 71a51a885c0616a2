/* The text of `perf script`, with any of its usual fields, and perf.data by way of that text. */
#ifndef LC_FORMAT_PERF_PERF_H
#define LC_FORMAT_PERF_PERF_H

#include "format/common/importer.h"

bool lc_is_perf_script(const void *bytes, size_t length);
bool lc_read_perf_script(lc_profile *profile, const void *bytes, size_t length, lc_error *error);

bool lc_is_perf_data(const void *bytes, size_t length);
/* Runs the perf that is on the PATH. */
bool lc_read_perf_data(lc_profile *profile, const void *bytes, size_t length, lc_error *error);

#endif
