/* Where a Julia statement ends. */
#ifndef LC_RUNTIMES_JULIA_RULES_STATEMENT_SYNTAX_H
#define LC_RUNTIMES_JULIA_RULES_STATEMENT_SYNTAX_H

#include "runtimes/rules.h"

extern const lc_statement_syntax lc_julia_statement_syntax;

#endif
