#include "record/build/metrics/queueing.h"

#include "os/clock.h"
#include "os/tasks.h"

#define TIME_BETWEEN_LOOKS (80 * LC_MILLISECOND)

void lc_queueing_add_sample(lc_queueing *queueing, lc_thread_id thread) {
    LC_EXTEND(queueing->threads, (size_t)thread + 1);
    lc_queueing_thread *sampled = &queueing->threads.items[thread];
    if (sampled->is_listed) return;
    sampled->is_listed = true;
    LC_PUSH(queueing->listed, thread);
}

static void look_at(lc_queueing *queueing, lc_profile *profile, lc_thread_id id, int64_t time) {
    const lc_thread *thread = &profile->threads.items[id];
    lc_queueing_thread *known = &queueing->threads.items[id];
    known->is_listed = false;
    lc_schedule now;
    if (!lc_read_schedule((pid_t)profile->processes.items[thread->process].pid, (pid_t)thread->tid, &now)) return;
    bool is_older_than_recording = !known->queued && now.cpu_time + now.queued > time;
    if (!is_older_than_recording) profile->info.queued += LC_MAX(now.queued - known->queued, 0);
    known->queued = now.queued;
    cpu_set_t allowed;
    if (sched_getaffinity((pid_t)thread->tid, sizeof allowed, &allowed) == 0)
        CPU_OR(&queueing->cores, &queueing->cores, &allowed);
}

void lc_queueing_look(lc_queueing *queueing, lc_profile *profile, int64_t time) {
    if (!queueing->listed.count || time - queueing->looked_at < TIME_BETWEEN_LOOKS) return;
    for (size_t i = 0; i < queueing->listed.count; i++) look_at(queueing, profile, queueing->listed.items[i], time);
    queueing->listed.count = 0;
    queueing->looked_at = time;
    profile->info.cores = (uint32_t)CPU_COUNT(&queueing->cores);
}

void lc_queueing_free(lc_queueing *queueing) {
    LC_ARRAY_FREE(queueing->threads);
    LC_ARRAY_FREE(queueing->listed);
}
