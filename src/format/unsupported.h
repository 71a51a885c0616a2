/* Files that are mistaken for profiles, or are profiles that linecost does not read. Each is known by its first bytes,
   so that its refusal can name it and say what to do. */
#ifndef LC_FORMAT_UNSUPPORTED_H
#define LC_FORMAT_UNSUPPORTED_H

#include "format/common/importer.h"

/* A file has the format if it has all of the marks that the row gives. The texts are static. */
typedef struct {
    const char *name; /* with its article */
    const char *advice;
    lc_text magic;      /* what it starts with */
    const char *phrase; /* somewhere in its first lines */
    bool (*recognises)(lc_text start);
} lc_unsupported_format;

/* Or NULL. */
const lc_unsupported_format *lc_find_unsupported_format(lc_text start);

/* Whether its mark outweighs those of the formats that are read. A phrase alone may be quoted in any text. */
static inline bool lc_is_sure_mark(const lc_unsupported_format *format) {
    return format->magic.length || format->recognises;
}

#endif
