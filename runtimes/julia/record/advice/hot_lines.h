/* Which processes and lines Julia's inference is to be asked about. */
#ifndef LC_RUNTIMES_JULIA_RECORD_ADVICE_HOT_LINES_H
#define LC_RUNTIMES_JULIA_RECORD_ADVICE_HOT_LINES_H

#include "runtimes/julia/record/advice/survey.h"

/* Fills `pids` with the processes in which dispatch under the user's functions has a tenth of the running time, and the
   rest of it with zeros. */
void lc_list_dispatching_processes(const lc_survey *survey, uint32_t *pids, size_t room);

/* Writes the list that the package's lint/methods.jl reads, the most dispatch first. It has the lines that dispatch and
   their callers, and with `all` every other hot line of the user's too. */
void lc_list_hot_lines(const lc_survey *survey, bool all, char *list, size_t room);

#endif
