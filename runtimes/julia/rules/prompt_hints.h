/* The keywords and functions of the package LineCost that stand for the command line's options. */
#ifndef LC_RUNTIMES_JULIA_RULES_PROMPT_HINTS_H
#define LC_RUNTIMES_JULIA_RULES_PROMPT_HINTS_H

#include "runtimes/rules.h"

extern const lc_prompt_hint lc_julia_prompt_hints[];

#endif
