/* Finding Go's runtime, which has its own ideas about signals and stacks. */
#ifndef LC_RUNTIMES_GO_AGENT_DETECTION_H
#define LC_RUNTIMES_GO_AGENT_DETECTION_H

#include <stdbool.h>

#include "agent/hook/hook.h"

/* Whether the executable is written in Go. It makes no system call, and is not signal-safe. */
bool lc_is_go_program(void);

/* Starts to look for Go in the libraries, those that are loaded later too. Not signal-safe. */
void lc_watch_for_go_libraries(void);
/* Signal-safe. */
bool lc_has_go_library(void);

extern const lc_hook lc_go_hooks[];

#endif
