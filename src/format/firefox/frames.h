/* Converts a row of the Firefox Profiler's frame table to a frame of the profile. */
#ifndef LC_FORMAT_FIREFOX_FRAMES_H
#define LC_FORMAT_FIREFOX_FRAMES_H

#include "format/firefox/document.h"

/* Where one thread's indexes lead. */
typedef struct {
    lc_profile *profile;
    const lc_firefox_document *document;
    const lc_firefox_tables *code, *strings;
    const lc_firefox_libraries *libraries;
} lc_firefox_scope;

lc_firefox_scope lc_firefox_scope_of(lc_profile *profile, const lc_firefox_document *document,
                                     const lc_firefox_thread *thread);

/* 0 if the file lacks the row, or its name. `is_return_address` moves an address back into the call before it. */
lc_frame_id lc_firefox_frame(const lc_firefox_scope *scope, uint32_t row, bool is_return_address);

/* Whether the frame is in the category Idle. One that has no category is in its caller's. */
bool lc_firefox_is_idle(const lc_firefox_scope *scope, uint32_t row, bool caller_is_idle);

#endif
