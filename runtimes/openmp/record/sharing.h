/* How OpenMP's directives share the lines of a region among its threads. */
#ifndef LC_RUNTIMES_OPENMP_RECORD_SHARING_H
#define LC_RUNTIMES_OPENMP_RECORD_SHARING_H

#include "record/build/stacks/runtime_calls.h"

/* As `sharing_at` of an lc_threading_runtime. */
lc_sharing lc_openmp_sharing_at(const lc_stripped_source *source, uint32_t line);

#endif
