/* Finds false sharing: threads that write, at the same time, to different bytes of one cache line. */
#ifndef LC_MACHINE_STALLS_SHARING_H
#define LC_MACHINE_STALLS_SHARING_H

#include "machine/stalls/footprint.h"

/* The lines that one process has written to lately. Zeroed to start with; its owner frees `lines`. */
typedef struct {
    struct lc_written_line *lines;
    uint32_t first_thread; /* until another writes, nothing is kept */
} lc_written_lines;

/* For a write that a sample met, at a time in ns. `thread` is not 0. Returns whether its line is falsely shared. */
bool lc_note_write(lc_written_lines *written, uint64_t address, uint32_t thread, int64_t time);

#endif
