/* The file of symbols that `samply record --unstable-presymbolicate` saves beside a profile. */
#ifndef LC_FORMAT_FIREFOX_SIDECAR_H
#define LC_FORMAT_FIREFOX_SIDECAR_H

#include "format/common/importer.h"

typedef struct lc_sidecar lc_sidecar;
typedef LC_ARRAY(lc_frame_id) lc_frame_list;

/* NULL if there is none. A damaged one is noted in the profile, to which the sidecar adds its frames too. */
lc_sidecar *lc_sidecar_beside(lc_profile *profile, const char *profile_path);
void lc_sidecar_free(lc_sidecar *sidecar);

/* Adds the frames at an offset in a binary, outermost first. False if it has none. */
bool lc_sidecar_frames(const lc_sidecar *sidecar, lc_binary_identity binary, uint64_t offset, lc_frame_list *frames);

#endif
