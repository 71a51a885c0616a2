/* The findings on calls between ranks, and on the lines that other ranks waited for. */
#ifndef LC_VIEW_WORDING_LATENESS_H
#define LC_VIEW_WORDING_LATENESS_H

#include "query/job/traces.h"

/* Whether the profile comes from a merge that made such findings, so that its ranks have been judged. */
bool lc_has_lateness_findings(const lc_profile *profile);
/* Adds them to the merged profile, once all inputs are in. A call that has no line gets a note instead. */
void lc_add_lateness_findings(lc_traces *traces);

#endif
