/* Source text without its comments and directives, and with each string or character as one quote. Whatever looks for
   brackets or keywords reads this, so that it is not misled by those. Lines keep their numbers and indentation. */
#ifndef LC_QUERY_STRIPPED_SOURCE_H
#define LC_QUERY_STRIPPED_SOURCE_H

#include "base/lines.h"
#include "base/map.h"
#include "query/runtimes.h"

typedef struct {
    const lc_statement_syntax *syntax;
    lc_language language;
    char *text;        /* terminated */
    lc_lines lines;    /* of `text` */
    lc_lines original; /* as many, which point into the source */
} lc_stripped_source;

/* The source must be terminated, and outlive the result. */
lc_stripped_source lc_strip_source(lc_text source, const char *path, lc_language language);
void lc_stripped_source_free(lc_stripped_source *source);

/* Starts zeroed. */
typedef struct {
    lc_map rows; /* from the address of a text to one more than its row */
    LC_ARRAY(lc_stripped_source) sources;
} lc_stripped_sources;

/* That of the frame's file, which the cache owns. It has no lines if the profile lacks the source. */
lc_stripped_source lc_stripped_source_of(lc_stripped_sources *cache, const lc_profile *profile, lc_frame frame);
void lc_stripped_sources_free(lc_stripped_sources *cache);

#endif
