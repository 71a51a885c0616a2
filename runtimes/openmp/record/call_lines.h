/* gcc gives no line to most of the calls that it makes of OpenMP's directives, so each has that of whatever code lies
   before it: a function's header, or a loop's last statement. This finds the directive. */
#ifndef LC_RUNTIMES_OPENMP_RECORD_CALL_LINES_H
#define LC_RUNTIMES_OPENMP_RECORD_CALL_LINES_H

#include "record/build/stacks/runtime_calls.h"

/* As `frames_of_call` in runtimes/record.h. */
lc_inline_stack lc_openmp_frames_of_call(const lc_runtime_call *call);

#endif
