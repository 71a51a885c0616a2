/* The samples of JavaScript that Chrome's Performance panel and Node put into a trace, as ProfileChunk events. */
#ifndef LC_FORMAT_V8_CHUNKS_H
#define LC_FORMAT_V8_CHUNKS_H

#include "format/common/importer.h"

typedef struct {
    lc_string pid, tid; /* as the file spells them, among the caller's words */
    int64_t time;       /* ns, on the trace's clock */
    double duration;    /* us */
    lc_stack_id stack;  /* 0 if the file lacks it */
} lc_v8_sample;

typedef LC_ARRAY(lc_v8_sample) lc_v8_samples;

/* Adds the stacks to the profile. The caller frees the result. `fault` is as for lc_json_read. */
lc_v8_samples lc_read_v8_chunks(lc_profile *profile, lc_strings *words, lc_text document, lc_error *fault);

#endif
