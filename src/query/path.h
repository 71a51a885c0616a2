/* Paths as text: they may come from another machine, so nothing here looks at a disk. */
#ifndef LC_QUERY_PATH_H
#define LC_QUERY_PATH_H

#include <stdbool.h>
#include <stddef.h>

/* Whether `path` is `place` or lies under it. A place that does not start with a slash may start at any folder of the
   path. A `*` stands for the rest of one name. */
bool lc_path_within(const char *path, const char *place);
/* The length of the path up to the end of the last such place in it, or 0 if there is none. */
size_t lc_innermost_place(const char *path, const char *place);

/* Whether the last names of `path` are those of `ending`. */
bool lc_path_ends_with(const char *path, const char *ending);

/* Removes `.`, `..` and doubled slashes, in place. A relative path stays relative. */
void lc_fold_path(char *path);

#endif
