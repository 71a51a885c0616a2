/* Some processors take a hundred cycles more for a subnormal number, and others next to none. */
#ifndef LC_RECORD_BUILD_STALLS_SUBNORMAL_COST_H
#define LC_RECORD_BUILD_STALLS_SUBNORMAL_COST_H

#include <stdbool.h>

/* Whether they make multiplication several times as slow here. It tries, for less than 0.1 ms. */
bool lc_subnormals_are_slow(void);

#endif
