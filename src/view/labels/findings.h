/* A profile's lint, found by line. The texts are the profile's. */
#ifndef LC_VIEW_LABELS_FINDINGS_H
#define LC_VIEW_LABELS_FINDINGS_H

#include "model/profile.h"

typedef struct {
    uint64_t place; /* lc_pair of the file and the line */
    size_t order;   /* in the profile */
    const char *kind, *message;
} lc_finding_row;

/* Its owner frees the array. */
typedef LC_ARRAY(lc_finding_row) lc_finding_table;

/* Those of a line or a few, which point into a table. */
typedef struct {
    const lc_finding_row *items;
    size_t count;
} lc_line_findings;

lc_finding_table lc_sort_findings(const lc_profile *profile);
/* Those from line `from` up to, but not including, line `to`. */
lc_line_findings lc_findings_between(const lc_finding_table *table, lc_string file, uint32_t from, uint32_t to);
lc_line_findings lc_findings_at(const lc_finding_table *table, lc_string file, uint32_t line);

#endif
