/* PATTERNs: a function's name, `file:NAME`, `file:NAME:LINE`, `module:NAME` or `/regex/`. */
#ifndef LC_QUERY_PATTERN_H
#define LC_QUERY_PATTERN_H

#include "base/buffer.h"
#include "base/error.h"
#include "model/profile.h"

/* Fails, naming the fault, if the text is no pattern. */
bool lc_pattern_check(const char *text, lc_error *error);

/* Whether each of the profile's frames matches, in an array that the caller frees. NULL if the text is no pattern. */
bool *lc_pattern_match(const lc_profile *profile, const char *text, lc_error *error);

/* Adds a sentence with the nearest names of the pattern's kind, if there are any. */
void lc_pattern_suggest(const lc_profile *profile, const char *text, lc_buffer *sentence);

#endif
