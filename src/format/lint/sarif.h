/* Reads lint in SARIF 2.1: each result that is not suppressed, at its first location. */
#ifndef LC_FORMAT_LINT_SARIF_H
#define LC_FORMAT_LINT_SARIF_H

#include "format/lint.h"

bool lc_read_sarif(lc_lint *lint, const char *text, lc_error *error);

#endif
