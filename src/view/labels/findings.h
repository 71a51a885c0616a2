/* A profile's findings, by line. Those of a line come by their stakes, the largest first. The texts are the profile's.
 */
#ifndef LC_VIEW_LABELS_FINDINGS_H
#define LC_VIEW_LABELS_FINDINGS_H

#include "query/selection.h"

typedef struct {
    uint64_t place; /* lc_pair of the file and the line */
    size_t order;   /* in the profile */
    const char *kind, *message;
    uint32_t stake; /* ms, or 0 for lint */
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

/* A finding with a stake is about time, and says nothing of another metric, unless it is about allocations too. */
bool lc_finding_applies(const lc_selection *selection, const lc_finding_row *finding);
/* Those that have a stake and apply, on lines that the selection shows with a cost, the largest first. The caller frees
   the array. */
lc_finding_table lc_rank_findings(const lc_selection *selection);
/* Puts those on threads first, then the largest stakes, and otherwise keeps the order of the lines. */
void lc_sort_by_stake(lc_finding_row *findings, size_t count);

/* They may come from different tables of one profile. */
bool lc_holds_finding(lc_line_findings findings, const lc_finding_row *finding);

/* Without its folders. */
static inline const char *lc_file_name_of(const lc_profile *profile, const lc_finding_row *finding) {
    return lc_base_name(lc_profile_text(profile, (lc_string)(finding->place >> 32)));
}

bool lc_is_about_build(const lc_finding_row *finding);
/* Whether its message says, more exactly, what the general advice on that cause would. */
bool lc_finding_explains(const lc_finding_row *finding, lc_cause cause);

#endif
