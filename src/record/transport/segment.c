#include "record/transport/segment.h"

#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/shm.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/memory.h"
#include "os/clock.h"

enum { SMALLEST_RING = 512 << 10, USUAL_LARGEST_RING = 1 << 20, LARGEST_RING = 64 << 20, BYTES_FOR_A_SAMPLE = 256 };
enum { WANTED_MS = 500, NEEDED_MS = 25 };

/* The ring counts towards the program's address space and resident size, so it grows only with the samples that can
   arrive. Agents wake the recorder as it fills, so it need only hold those that come while the recorder waits for a
   processor. It passes the usual size only for that: from 17 processors at 10 kHz. */
static size_t ring_bytes(int64_t period) {
    cpu_set_t allowed;
    long processors = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
    size_t each_ms = (size_t)(processors * BYTES_FOR_A_SAMPLE * LC_MILLISECOND / period);
    size_t wanted = LC_MAX(LC_MIN(each_ms * WANTED_MS, (size_t)USUAL_LARGEST_RING), each_ms * NEEDED_MS);
    size_t bytes = SMALLEST_RING;
    while (bytes < wanted && bytes < LARGEST_RING) bytes *= 2;
    return bytes;
}

static void hold_life(lc_session *session) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&session->recorder_life, &attributes);
    pthread_mutexattr_destroy(&attributes);
    pthread_mutex_lock(&session->recorder_life);
}

void *lc_shared_memory_new(size_t bytes, int flags, int *id, lc_error *error) {
    *id = shmget(IPC_PRIVATE, bytes, IPC_CREAT | 0600 | flags);
    void *memory = *id < 0 ? NULL : shmat(*id, NULL, 0);
    int cause = errno;
    /* Linux lets agents attach to a removed segment, and frees it after the last of us, however we end. */
    if (*id >= 0) shmctl(*id, IPC_RMID, NULL);
    if (memory && (intptr_t)memory != -1) return memory;
    lc_error_set(error, "cannot create shared memory: %s; `ipcs -l` shows its limits", strerror(cause));
    return NULL;
}

bool lc_segment_create(lc_segment *segment, int64_t period, lc_error *error) {
    size_t bytes = ring_bytes(period);
    int id;
    lc_session *session = lc_shared_memory_new(sizeof(lc_session) + bytes, 0, &id, error);
    if (!session) return false;
    session->token = lc_hash_word((uint64_t)lc_clock_read(CLOCK_REALTIME));
    session->layout = LC_SESSION_LAYOUT;
    session->recorder_pid = (uint32_t)getpid();
    session->pid_namespace = lc_pid_namespace();
    session->period = period;
    hold_life(session);
    lc_ring_init(&session->ring, bytes);
    segment->session = session;
    (void)snprintf(segment->variable, sizeof segment->variable, LC_SESSION_VARIABLE "=%d:%" PRIu64, id, session->token);
    return true;
}

void lc_segment_close(lc_segment *segment) {
    atomic_store(&segment->session->state, LC_SESSION_ENDED);
    lc_announce_change(&segment->session->state);
    pthread_mutex_unlock(&segment->session->recorder_life);
    shmdt(segment->session);
}
