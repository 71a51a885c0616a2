/* What the name of a file says about it. */
#ifndef LC_QUERY_SOURCE_FILES_H
#define LC_QUERY_SOURCE_FILES_H

#include "model/profile.h"

/* Whether it ends in the extension of a programming language. */
bool lc_is_source_name(lc_text path);
/* LC_LANGUAGE_UNKNOWN also for a language that has no number, and for a header that C and C++ share. */
uint32_t lc_language_of_source(const char *path);

#endif
