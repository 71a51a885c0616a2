/* Reads a Trace Event's `args`: a span's text, size and colour, and a counter's values. The texts are the profile's. */
#ifndef LC_FORMAT_TRACE_ARGS_H
#define LC_FORMAT_TRACE_ARGS_H

#include "format/common/json.h"

typedef struct {
    lc_string series; /* among the reader's words */
    double value;
} lc_trace_counter;

typedef struct {
    lc_span span;        /* its text, size and colour */
    uint32_t kind_flags; /* of its function, if our export wrote it; or else 0 */
    LC_ARRAY(lc_trace_counter) counts;
} lc_trace_args;

/* Takes one member of `args`. With `may_count`, a number is also kept as a counter's. */
void lc_trace_take_argument(lc_trace_args *details, lc_profile *profile, lc_strings *words, const lc_json_value *value,
                            bool may_count);

#endif
