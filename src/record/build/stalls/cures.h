/* The cures for findings in machine code, by language. */
#ifndef LC_RECORD_BUILD_STALLS_CURES_H
#define LC_RECORD_BUILD_STALLS_CURES_H

#include "runtimes/record.h"

/* Never NULL. A language that is not known gets those that hold for any. */
const lc_cures *lc_cures_for(lc_language language);

#endif
