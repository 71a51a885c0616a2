/* Recognises the exports and pages that linecost wrote. `-o` may replace those, and no other file. */
#ifndef LC_FORMAT_OWN_FILES_H
#define LC_FORMAT_OWN_FILES_H

#include <stdbool.h>

/* Judges a plain file by its start. An empty one counts. Folded stacks of one frame each look like any list of names
   and numbers, so they count only with `expects_folded`. */
bool lc_is_own_export(const char *path, bool expects_folded);

#endif
