/* Survives a mapped file that is cut short while it is being read, which would otherwise end the process with SIGBUS.
   Between the two calls, such pages read as zeros. One thread at a time may be between them. */
#ifndef LC_SYMBOL_GUARD_H
#define LC_SYMBOL_GUARD_H

#include <stdbool.h>

void lc_guard_begin(void);
/* False if a page was missing, so that what was read cannot be trusted. */
bool lc_guard_end(void);

#endif
