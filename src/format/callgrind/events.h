/* Callgrind's `event:` lines, which give an event a unit in its long name, or derive one from others:

       event: sysTime : sysTime (elapsed ns)
       event: L1m = I1mr + D1mr + 2 * D1mw : Misses */
#ifndef LC_FORMAT_CALLGRIND_EVENTS_H
#define LC_FORMAT_CALLGRIND_EVENTS_H

#include "format/common/importer.h"

/* The lines come in any order, so they are applied once all costs and edges are in the profile. Each text is what
   follows `event:`. In a file that linecost wrote, a long name is the metric's own name and unit. */
void lc_apply_callgrind_events(lc_profile *profile, const lc_strings *lines, bool ours);

#endif
