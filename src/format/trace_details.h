/* What a Trace Event's `args` say of its span. The texts are the profile's. */
#ifndef LC_FORMAT_TRACE_DETAILS_H
#define LC_FORMAT_TRACE_DETAILS_H

#include "format/json.h"

typedef struct {
    lc_string series; /* among the reader's words */
    double value;
} lc_trace_count;

typedef struct {
    lc_span span;        /* its text, size and colour */
    uint32_t kind_flags; /* of its function, if our export wrote it; or else 0 */
    LC_ARRAY(lc_trace_count) counts;
} lc_trace_details;

/* Takes one member of `args`. With `may_count`, a number is also kept as a counter's. */
void lc_trace_take_argument(lc_trace_details *details, lc_profile *profile, lc_strings *words,
                            const lc_json_value *value, bool may_count);

#endif
