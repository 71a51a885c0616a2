/* A process's place in a parallel job, as its launcher wrote it into the environment. Signal-safe. */
#ifndef LC_WIRE_RANK_H
#define LC_WIRE_RANK_H

#include <stdint.h>

/* -1 outside a job, in a job of one task, and in the shell of a Slurm script or session. `environment` may be NULL. */
int32_t lc_rank_in(char *const *environment);

#endif
