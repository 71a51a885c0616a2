/* Recording a command from its start to its end. */
#ifndef LC_RECORD_LAUNCH_COMMAND_H
#define LC_RECORD_LAUNCH_COMMAND_H

#include "record/recording.h"

typedef struct {
    int exec_error;       /* an errno if the command could not be started; nothing was then recorded or saved */
    int status;           /* its exit status, or 128 plus the signal that killed it */
    bool was_interrupted; /* it died of SIGINT */
} lc_command_outcome;

/* Takes a recording that has just been created, and ends it. It fails only before the command starts.
   Standard input and output, and other inherited descriptors, are given up to the command.
   Call it on the main thread, before any other exists. */
bool lc_record_command(lc_recording *recording, char *const *command, lc_command_outcome *outcome, lc_error *error);

#endif
