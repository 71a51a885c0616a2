/* Stacks from a file that lists frames in any order, each with a link to its caller. */
#ifndef LC_FORMAT_COMMON_LINKED_STACKS_H
#define LC_FORMAT_COMMON_LINKED_STACKS_H

#include "format/common/importer.h"

/* Link 0 is blank, and stands for no caller. */
typedef struct {
    uint32_t caller;
    lc_frame_id frame; /* without one, the link has its caller's stack */
    lc_stack_id stack; /* the result */
} lc_linked_frame;

/* A cycle is cut, and noted as damage. */
void lc_resolve_links(lc_profile *profile, lc_linked_frame *links, size_t count);

/* Fails if the profile has a stack that is deeper than LC_DEEPEST_IMPORT. */
bool lc_check_stack_depth(const lc_profile *profile, lc_error *error);

#endif
