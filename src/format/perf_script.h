/* The text of `perf script`, with any of its usual fields, and perf.data by way of that text. */
#ifndef LC_FORMAT_PERF_SCRIPT_H
#define LC_FORMAT_PERF_SCRIPT_H

#include "format/importer.h"

bool lc_perf_script_recognises(const void *bytes, size_t length);
bool lc_read_perf_script(lc_profile *profile, const void *bytes, size_t length, lc_error *error);

bool lc_perf_data_recognises(const void *bytes, size_t length);
/* Runs the perf that is on the PATH. */
bool lc_read_perf_data(lc_profile *profile, const void *bytes, size_t length, lc_error *error);

#endif
