/* A process that runs one command and answers for all that it starts. When the command ends, or is stopped, or the
   server dies in any way, the keeper ends what is left, even what has left the process group.
   The caller must have no other threads. */
#ifndef LC_UI_SERVE_KEEPER_H
#define LC_UI_SERVE_KEEPER_H

#include <sys/types.h>

#include "base/error.h"

typedef struct {
    pid_t pid;    /* 0 while there is none */
    int lifeline; /* readable once it has ended */
} lc_keeper;

/* The command's input is empty, and both of its outputs go to `output`. */
bool lc_keeper_start(lc_keeper *keeper, char *const *command, int output, lc_error *error);
/* Interrupts the command's group as Ctrl-C would. If that is not enough, its children are killed, and then itself. */
void lc_keeper_stop(const lc_keeper *keeper);
/* Waits, and returns the command's status as a shell would. */
int lc_keeper_wait(lc_keeper *keeper);

/* For a new child: the server's signal settings and descriptors are not the command's. */
_Noreturn void lc_become(char *const *command);

#endif
