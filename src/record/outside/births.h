/* The threads and processes that have started on this machine since the last call.

   The kernel hands out their ids in order, and /proc/loadavg has the latest. So a call costs one read while nothing
   starts, however many processes there are. */
#ifndef LC_RECORD_OUTSIDE_BIRTHS_H
#define LC_RECORD_OUTSIDE_BIRTHS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/array.h"

typedef struct {
    pid_t tid, pid, parent;
    int64_t at; /* an estimate, on CLOCK_MONOTONIC */
} lc_birth;

typedef struct {
    pid_t tid;
    int64_t at, retry_at;
} lc_expected_birth;

typedef struct {
    int fd;
    pid_t latest, limit;
    int64_t read_at;
    LC_ARRAY(lc_expected_birth) expected; /* an id is taken a moment before /proc shows it */
    LC_ARRAY(lc_birth) found;             /* by the last call, oldest first */
} lc_births;

/* The first call of lc_births_find gives those after `after`; or with 0, those from now on. */
void lc_births_open(lc_births *births, pid_t after);
void lc_births_find(lc_births *births);
void lc_births_close(lc_births *births);

#endif
