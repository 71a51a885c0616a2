/* Where a long name may be cut, so that what tells it from the others stays. */
#ifndef LC_VIEW_LABELS_NAME_PARTS_H
#define LC_VIEW_LABELS_NAME_PARTS_H

#include "base/map.h"

/* Offsets that split a name in three. The first part is the first to go, then the end of the second, and the third
   goes last. One offset is where the bare name starts, after its namespaces or folders. The other is the start of the
   last word that tells the name from all others.

   Beside `app::fast::detail::run`, the name `app::exact::detail::run` has the parts `app::`, `exact::detail::` and
   `run`, and may read `…exact::d…run`. */
typedef struct {
    uint32_t second, third;
} lc_name_parts;

/* How many names have each ending of whole words. A zeroed one has no names. */
typedef struct {
    lc_map counts; /* by an ending's hash */
} lc_name_endings;

/* Each name must be added once. */
void lc_add_name_endings(lc_name_endings *endings, const char *name);
void lc_name_endings_free(lc_name_endings *endings);

/* With NULL for `endings`, the name has no others beside it. */
lc_name_parts lc_split_name(const lc_name_endings *endings, const char *name);

#endif
