/* A child that does a command's work in a session of its own. If its parent dies, even of SIGKILL, it gets SIGTERM and
   can end in good order. Call these on the main thread. */
#ifndef LC_RECORD_OUTSIDE_SHELTERED_CHILD_H
#define LC_RECORD_OUTSIDE_SHELTERED_CHILD_H

#include <sys/types.h>

/* As fork. */
pid_t lc_sheltered_child_start(void);
/* Passes the signals that end a recording on to the child. Returns its status, as a shell gives it. */
int lc_sheltered_child_wait(pid_t child);
/* For the child: gives its parent a status now, and goes on in the background with no descriptors. */
void lc_sheltered_child_leave(pid_t parent, int status);

#endif
