/* Gives the profile the findings on which enough time is at stake, each under one line. */
#ifndef LC_RECORD_BUILD_STALLS_FINDINGS_H
#define LC_RECORD_BUILD_STALLS_FINDINGS_H

#include "record/build/stalls/hot_code.h"

/* It may be called again, and then adds only those that are new. */
void lc_add_stall_findings(lc_hot_code *hot);

#endif
