/* Lint as compilers print it: `file:line:column: warning: message [rule]`, and the forms that gfortran and rustc spread
   over several lines. A build's whole log will do, since any other line is skipped. */
#ifndef LC_FORMAT_LINT_DIAGNOSTICS_H
#define LC_FORMAT_LINT_DIAGNOSTICS_H

#include "format/lint.h"

void lc_read_diagnostics(lc_lint *lint, const char *text);

#endif
