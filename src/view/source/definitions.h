/* The shown functions as the source defines them. Unlike in a table, methods and overloads of one name are apart. */
#ifndef LC_VIEW_SOURCE_DEFINITIONS_H
#define LC_VIEW_SOURCE_DEFINITIONS_H

#include "query/selection.h"

typedef struct {
    lc_string name, file;
    uint32_t line; /* where it starts, or else the first with a cost */
    double total;
} lc_definition;

typedef LC_ARRAY(lc_definition) lc_definitions;

/* `rows` gets, by frame, one more than the row of its function, or 0 if it is not shown. The caller frees both. */
lc_definitions lc_find_definitions(const lc_selection *selection, uint32_t **rows);

/* False of a script and of the body of a macro, which have no line for a total to stand above. */
bool lc_has_head(const lc_profile *profile, const lc_definition *function);
/* Of two with code on a line, the costlier encloses it, unless that is a script which only defines the other there. */
bool lc_encloses_rather(const lc_profile *profile, const lc_definition *function, const lc_definition *rival,
                        uint32_t line);

#endif
