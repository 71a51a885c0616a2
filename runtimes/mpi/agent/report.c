#include "runtimes/mpi/agent/report.h"

#include <string.h>

#include "agent/sample/sampler.h"
#include "agent/support/channel.h"

void lc_mpi_add_peer(lc_mpi_report *report, int32_t rank) {
    if (rank == LC_MPI_NO_PEER) return;
    uint32_t at = 0;
    while (at < report->range_count && report->peers[at].first < (uint32_t)rank) at++;
    if (at < report->range_count && report->peers[at].first == (uint32_t)rank) return;
    report->has_unknown_peer |= rank < 0 || report->range_count == LC_MOST_PEER_RANGES;
    if (report->has_unknown_peer) return;
    memmove(&report->peers[at + 1], &report->peers[at], (report->range_count++ - at) * sizeof *report->peers);
    report->peers[at] = (lc_rank_range){(uint32_t)rank, 1, 1};
}

void lc_mpi_set_peers(lc_mpi_report *report, lc_rank_range members) {
    report->peers[0] = members;
    report->range_count = 1;
    report->has_unknown_peer = !members.count;
}

void lc_mpi_send_report(const lc_mpi_report *report) {
    lc_agent_thread *thread = lc_thread_enter(NULL);
    if (!thread) return;
    uint32_t ranges = report->has_unknown_peer ? 0 : report->range_count;
    size_t size = sizeof(lc_wire_communication) + ranges * sizeof *report->peers;
    bool is_wanted = lc_session_is_recording(lc_channel_session()) && lc_announce_thread(thread);
    lc_wire_communication *record = is_wanted ? lc_channel_reserve(LC_WIRE_COMMUNICATION, size, thread->tid) : NULL;
    if (record) {
        *record = (lc_wire_communication){record->head,       report->start,   report->end,          report->bytes,
                                          thread->own.serial, report->meeting, .range_count = ranges};
        memcpy(record->name, report->name, strnlen(report->name, sizeof record->name));
        memcpy(record->peers, report->peers, ranges * sizeof *report->peers);
        lc_channel_send(record);
    }
    lc_thread_leave(thread);
}
