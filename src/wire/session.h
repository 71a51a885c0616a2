/* The shared memory of one recording: its settings, its state, and the ring. Everything here is signal-safe.

   It is a System V segment, private to its user. Unlike a file it costs the program no descriptor, no limit on file
   sizes applies to it, and the kernel frees it when its last process has gone. */
#ifndef LC_WIRE_SESSION_H
#define LC_WIRE_SESSION_H

#include <pthread.h>

#include "wire/gpu.h"
#include "wire/locks.h"
#include "wire/pace.h"
#include "wire/ring.h"
#include "wire/tracy.h"
#include "wire/zones.h"

/* Holds "SEGMENT:TOKEN", both in decimal. The token tells the segment from a later one with its number. */
#define LC_SESSION_VARIABLE "LINECOST_SESSION"

enum { LC_SESSION_LAYOUT = 10, LC_HOT_LINES_BYTES = 1 << 17, LC_MOST_DUE = 256, LC_MOST_LEAVING = 2 };

typedef enum { LC_SESSION_RECORDING, LC_SESSION_STOPPING, LC_SESSION_ENDED } lc_session_state;

typedef struct {
    bool wanted;
    uint64_t interval; /* mean bytes between samples; 1 records every allocation, and 0 leaves it to the agent */
    bool by_count;     /* instead, every allocation has the chance `rate` */
    double rate;
} lc_allocation_settings;

static inline bool lc_allocations_are_exact(const lc_allocation_settings *settings) {
    return settings->by_count ? settings->rate == 1 : settings->interval == 1;
}

/* A Julia task that is suspended. The recorder charges its wait so far and moves `since` on, by compare and exchange,
   so a wait is seen even if it never ends or its process is killed. The agent charges the rest when the task resumes.
 */
typedef struct {
    _Atomic uint64_t task; /* who holds the slot, or 0 */
    _Atomic int64_t since; /* CLOCK_MONOTONIC, or 0 while the fields below mean nothing */
    uint32_t image, thread;
    uint16_t origin;       /* its stack */
    uint32_t frame;        /* the low half of where on that stack it waits; for the agent alone */
    uint32_t awaited;      /* an lc_task_lock_name, or 0 */
    _Atomic uint32_t held; /* likewise */
} lc_open_wait;

/* The bits of `task` that a sample has too. The image is above them. */
#define LC_TASK_IN_OPEN_WAIT ((UINT64_C(1) << 48) - 1)

enum { LC_OPEN_WAITS = 1 << 14, LC_READ_TESTS = 1024 };

typedef struct {
    uint64_t token;
    uint32_t layout;
    uint32_t recorder_pid;
    uint64_t pid_namespace; /* the recorder's */
    int64_t period;         /* ns of CPU time between samples */
    int64_t wall_since;     /* CLOCK_MONOTONIC, or 0 if waits are not wanted */
    lc_allocation_settings allocations;
    lc_zone_settings zones;
    lc_gpu_settings gpu;
    lc_tracy_settings tracy;

    /* A robust mutex that the recorder holds throughout, so the kernel marks it if the recorder dies. */
    pthread_mutex_t recorder_life;
    _Atomic uint32_t state;
    _Atomic uint32_t doorbell; /* changes when an agent wants the ring read now */
    _Atomic uint32_t last_serial;
    _Atomic uint64_t lost;
    _Atomic bool has_had_agent;
    _Atomic bool misses_runtime_objects; /* allocations are wanted, and a runtime's allocator could not be hooked */

    /* An agent takes the next number, and the recorder echoes it once all that came before is named and written. */
    _Atomic uint32_t flush_asked, flush_done;
    char failure[512]; /* why the file could not be written, or empty; set before `flush_done` and `state` */
    char path[4096];   /* where the file is now; set as `failure` is */

    struct {
        char script[4096];     /* the path of lint.jl, or empty if no lint is wanted */
        bool always;           /* or else only in the processes that are due, and for a limited time */
        _Atomic bool question; /* an agent sets it, and the next flush brings `due` and `hot_lines` up to date */
        _Atomic bool has_run;
        _Atomic uint32_t version;                  /* odd while they are being written */
        uint32_t due[LC_MOST_DUE];                 /* pids, and then zeros */
        _Atomic uint32_t leaving[LC_MOST_LEAVING]; /* the pids of workers that run it as they exit, or zeros */
        char hot_lines[LC_HOT_LINES_BYTES];
        _Atomic int64_t duration, cpu_time; /* ns that the longest lint took, and that all of them used */
    } lint;

    _Atomic uint32_t readable_pids[LC_READ_TESTS]; /* at its pid modulo the size, a process that passed a read test */

    lc_pace pace;
    lc_open_wait open_waits[LC_OPEN_WAITS];
    _Atomic uint64_t thread_notes[LC_THREAD_NOTES]; /* at its tid modulo the size, the address of a thread's note */
    lc_ring ring;
} lc_session;

bool lc_session_recorder_lives(const lc_session *session);
/* Whether records are still wanted. */
bool lc_session_is_recording(const lc_session *session);
void lc_session_ring_doorbell(lc_session *session);

/* Sleeps while the word holds `value`, for `nanoseconds` at most. It may return early. */
void lc_wait_for_change(_Atomic uint32_t *word, uint32_t value, int64_t nanoseconds);
void lc_announce_change(_Atomic uint32_t *word);

/* The calling process's, or 0 where /proc cannot tell. */
uint64_t lc_pid_namespace(void);

#endif
