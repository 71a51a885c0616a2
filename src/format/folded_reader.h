/* Reads folded stacks: `main;solve;step 12` on each line. They have no mark, so they are tried last. */
#ifndef LC_FORMAT_FOLDED_READER_H
#define LC_FORMAT_FOLDED_READER_H

#include "format/importer.h"

bool lc_folded_recognises(const void *bytes, size_t length);
bool lc_read_folded(lc_profile *profile, const void *bytes, size_t length, lc_error *error);

#endif
