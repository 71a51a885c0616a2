/* Names that all parts of the support for Julia share. Portable. */
#ifndef LC_RUNTIMES_JULIA_JULIA_H
#define LC_RUNTIMES_JULIA_JULIA_H

#include "model/profile.h"

#define LC_LANGUAGE_JULIA LC_FIRST_RUNTIME_LANGUAGE
#define LC_JULIA_TOP_LEVEL "top-level scope"
/* Starts the name that a profile has for a process that precompiles a package. */
#define LC_JULIA_PRECOMPILE_LABEL "precompile"

#endif
