/* A process that runs one command and cleans up after it. When the command ends or is stopped, or the server dies
   in any way, the supervisor ends every process that the command started, even one that has left the process group.
   The caller must have no other threads. */
#ifndef LC_UI_SERVE_SUPERVISOR_H
#define LC_UI_SERVE_SUPERVISOR_H

#include <sys/types.h>

#include "base/error.h"

typedef struct {
    pid_t pid;   /* 0 while there is none */
    int control; /* a socket, readable once the supervisor has ended */
} lc_supervisor;

/* The command's input is empty, and both of its outputs go to `output`. */
bool lc_supervisor_start(lc_supervisor *supervisor, char *const *command, int output, lc_error *error);
/* Interrupts the command's group as Ctrl-C would. If that is not enough, its children are killed, and then itself. */
void lc_supervisor_stop(const lc_supervisor *supervisor);
/* Waits, and returns the command's status as a shell would. */
int lc_supervisor_wait(lc_supervisor *supervisor);

/* For a new child: the server's signal settings and descriptors are not the command's. */
_Noreturn void lc_exec_in_child(char *const *command);

#endif
