/* What the commands that record have in common. */
#ifndef LC_CLI_RECORDING_H
#define LC_CLI_RECORDING_H

#include "cli/arguments.h"
#include "record/recording.h"

lc_record_options lc_record_options_from(const lc_arguments *arguments);

/* Prints the report of a recording that has ended; or with -q, only what went wrong. */
void lc_report_recording(const lc_recording *recording, const lc_arguments *arguments);
/* For one rank of a job, whose file is named by `pattern`. Rank 0 says how to merge, and the notes wait for that. */
void lc_report_rank(const lc_recording *recording, const lc_arguments *arguments, const char *pattern);

#endif
