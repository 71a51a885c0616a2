/* PATTERNs: a function's name, `file:NAME`, `file:NAME:LINE[-LINE]`, `module:NAME`, `zone:NAME`, `cause:NAME` or
   `/regex/`. `function:NAME@FILE` is one row of a table by function, and `compiling:NAME@FILE` the compiler's work on
   it. */
#ifndef LC_QUERY_FILTER_PATTERN_H
#define LC_QUERY_FILTER_PATTERN_H

#include "base/buffer.h"
#include "base/error.h"
#include "model/profile.h"
#include "query/causes/cause.h"

/* Fails, naming the fault, if the text is no pattern. */
bool lc_pattern_check(const char *text, lc_error *error);

/* The cause that the text names, or LC_CAUSE_NONE. Such a pattern is of samples, and cannot be matched to frames. */
lc_cause lc_pattern_cause(const char *text);

/* Whether it is `zone:NAME`, which matches the frames of zones that have this name or this subsystem. */
bool lc_pattern_is_zone(const char *text);

/* Whether each of the profile's frames matches, in an array that the caller frees. NULL if the text is no pattern. */
bool *lc_pattern_match(const lc_profile *profile, const char *text, lc_error *error);

/* The same for `--of`, where it is also a failure that nothing matches. */
bool *lc_match_subject(const lc_profile *profile, const char *text, lc_error *error);

/* Adds a sentence with the nearest names of the pattern's kind, if there are any. */
void lc_pattern_suggest(const lc_profile *profile, const char *text, lc_buffer *sentence);

#endif
