/* The Firefox Profiler's formats: the processed one, which it saves and samply writes, and the Gecko one, which Firefox
   itself writes. */
#ifndef LC_FORMAT_FIREFOX_FIREFOX_H
#define LC_FORMAT_FIREFOX_FIREFOX_H

#include <stdio.h>

#include "format/common/importer.h"
#include "query/selection.h"

#define LC_FIREFOX "firefox"

bool lc_is_firefox(const void *bytes, size_t length);

/* An address that the file does not name becomes a function `binary+0x1234` with LC_FUNCTION_NO_SYMBOL, and its binary
   gets a row among the profile's. The offset counts from where the binary's first segment was loaded. */
bool lc_read_firefox(lc_profile *profile, const void *bytes, size_t length, lc_error *error);

/* The selection must have kept its rows. */
void lc_write_firefox(FILE *stream, const lc_selection *selection);

#endif
