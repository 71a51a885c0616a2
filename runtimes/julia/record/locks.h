/* Tells from a stack whether a Julia task is waiting for a lock. */
#ifndef LC_RUNTIMES_JULIA_RECORD_LOCKS_H
#define LC_RUNTIMES_JULIA_RECORD_LOCKS_H

#include "runtimes/record.h"

lc_lock_kind lc_julia_lock_in(const lc_profile *profile, lc_stack_id stack);

#endif
