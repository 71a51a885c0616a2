/* Tells the recorder of one MPI call. Not signal-safe. */
#ifndef LC_RUNTIMES_MPI_AGENT_REPORT_H
#define LC_RUNTIMES_MPI_AGENT_REPORT_H

#include "runtimes/mpi/agent/library.h"

typedef struct {
    const char *name;
    int64_t start, end;
    uint64_t bytes;
    uint32_t meeting, range_count;
    bool has_unknown_peer;
    lc_rank_range peers[LC_MOST_PEER_RANGES];
} lc_mpi_report;

/* Takes what lc_mpi_job_rank gives. Peers are kept in order and once each, so that equal sets read the same. */
void lc_mpi_add_peer(lc_mpi_report *report, int32_t rank);
/* Takes what lc_mpi_members gives, in place of any peers so far. */
void lc_mpi_set_peers(lc_mpi_report *report, lc_rank_range members);
void lc_mpi_send_report(const lc_mpi_report *report);

#endif
