/* Questions to the process's MPI library, whose header the agent was built without. Open MPI's handles are pointers and
   MPICH's are ints, and the two give their constants different values. Either kind of handle fits in a word.

   A library ends the job when it is given a bad handle. So ask only about the arguments of a call that has just
   succeeded, on its thread. Every question is answered locally. Not signal-safe. */
#ifndef LC_RUNTIMES_MPI_AGENT_LIBRARY_H
#define LC_RUNTIMES_MPI_AGENT_LIBRARY_H

#include "agent/hook/hook.h"
#include "wire/communication.h"

/* An argument of any type. Where it is an int, the upper bits are undefined. */
typedef uintptr_t lc_mpi_word;

/* In place of a rank. */
enum { LC_MPI_UNKNOWN_PEER = -1, LC_MPI_NO_PEER = -2 };

/* These only look symbols up. */
extern const lc_hook lc_mpi_lookups[];

/* Whether the library has one of the two interfaces. Nothing below may be asked otherwise. */
bool lc_mpi_is_known(void);

bool lc_mpi_is_world(lc_mpi_word communicator);
bool lc_mpi_is_in_place(lc_mpi_word buffer);
/* The handle at `index` in an array of requests. */
lc_mpi_word lc_mpi_request_at(lc_mpi_word requests, int index);
uint64_t lc_mpi_bytes(int64_t count, lc_mpi_word type);

/* The ranks that a call on the communicator deals with, and this one's own number in it. */
int lc_mpi_peer_count(lc_mpi_word communicator);
int lc_mpi_own_rank(lc_mpi_word communicator);
uint32_t lc_mpi_job_size(void);
/* The job's number for a source, a destination or a root; or one of the two values above. */
int32_t lc_mpi_job_rank(lc_mpi_word communicator, int peer);
/* Its count is 0 unless the peers' numbers in the job are evenly spaced, as those of a grid's row or column are. */
lc_rank_range lc_mpi_members(lc_mpi_word communicator);
/* A communicator was freed, so its handle may come to mean another. */
void lc_mpi_forget_communicators(void);

#endif
