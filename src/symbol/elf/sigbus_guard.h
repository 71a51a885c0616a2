/* Survives a mapped file that is cut short while it is being read, which would otherwise end the process with SIGBUS.
   Between a thread's begin and its end, such pages read as zeros. */
#ifndef LC_SYMBOL_ELF_SIGBUS_GUARD_H
#define LC_SYMBOL_ELF_SIGBUS_GUARD_H

#include <stdbool.h>

/* Comes first. The handler stays, and passes every other SIGBUS on. */
void lc_sigbus_guard_install(void);
void lc_sigbus_guard_begin(void);
/* False if a page was missing, so that what was read cannot be trusted. */
bool lc_sigbus_guard_end(void);

#endif
