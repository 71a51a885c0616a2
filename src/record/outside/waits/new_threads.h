/* Finds the threads and processes that have started on this machine since the last call.

   The kernel hands out their ids in order, and /proc/loadavg has the latest. So a call costs one read while nothing
   starts, however many processes there are. */
#ifndef LC_RECORD_OUTSIDE_WAITS_NEW_THREADS_H
#define LC_RECORD_OUTSIDE_WAITS_NEW_THREADS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/array.h"

typedef struct {
    pid_t tid, pid, parent;
    int64_t at; /* an estimate, on CLOCK_MONOTONIC */
} lc_new_thread;

typedef struct {
    pid_t tid;
    int64_t at, retry_at;
} lc_expected_thread;

typedef struct {
    int fd;
    pid_t latest, limit;
    int64_t read_at;
    LC_ARRAY(lc_expected_thread) expected; /* an id is taken a moment before /proc shows it */
    LC_ARRAY(lc_new_thread) found;         /* by the last call, oldest first */
} lc_new_threads;

/* The first call of lc_new_threads_find gives those after `after`; or with 0, those from now on. */
void lc_new_threads_open(lc_new_threads *new_threads, pid_t after);
void lc_new_threads_find(lc_new_threads *new_threads);
void lc_new_threads_close(lc_new_threads *new_threads);

#endif
