/* The frames of V8's profiler, which come in .cpuprofile files and inside Chrome's traces. */
#ifndef LC_FORMAT_V8_FRAMES_H
#define LC_FORMAT_V8_FRAMES_H

#include "format/common/importer.h"

/* The texts are the profile's. */
typedef struct {
    lc_string name, url;
    uint32_t line; /* where the function begins, from 1 */
} lc_v8_function;

/* V8 does not say from which line a call was made, so the frame has none. The tree's "(root)" is no frame, and is 0. */
lc_frame_id lc_v8_frame(lc_profile *profile, lc_v8_function function);

/* The same stack, with that line at its leaf. */
lc_stack_id lc_v8_stack_at_line(lc_profile *profile, lc_stack_id stack, uint32_t line);

#endif
