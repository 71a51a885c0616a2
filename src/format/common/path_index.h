/* Adds whole stacks to a profile quickly, for files that list them in no order. Looking a stack up frame by frame
   costs a cache miss for each frame. This index hashes the whole path, and finds its longest known part in a probe or
   two.

   All of the profile's stacks must come through one index. A zeroed index is empty. */
#ifndef LC_FORMAT_COMMON_PATH_INDEX_H
#define LC_FORMAT_COMMON_PATH_INDEX_H

#include "model/profile.h"

typedef struct {
    lc_index stacks;           /* by the hash of all their frames */
    LC_ARRAY(uint64_t) hashes; /* of the path in hand, by depth */
} lc_path_index;

/* The frames are from the root. */
lc_stack_id lc_path_index_add(lc_path_index *index, lc_profile *profile, const lc_frame_id *frames, size_t count);
void lc_path_index_free(lc_path_index *index);

#endif
