/* Tells, from the addresses that samples catch an instruction at, whether it goes through its array in order. This is
   for code that a look ahead cannot follow, such as a function that makes one lookup for each call. */
#ifndef LC_MACHINE_STALLS_SAMPLED_MOVES_H
#define LC_MACHINE_STALLS_SAMPLED_MOVES_H

#include <stdbool.h>
#include <stdint.h>

/* Zeroed to start with. */
typedef struct {
    uint64_t address;
    int64_t time;
    double paces[2];    /* of the latest move down and the latest up, in bytes a nanosecond */
    uint32_t counts[2]; /* of the moves down and up */
    uint32_t steady;    /* moves at about the pace of the one before in their direction */
} lc_sampled_moves;

/* For the samples of one thread. `time` is in ns, and `bytes` is the size of the array, or 0 if that is not known. */
void lc_add_move(lc_sampled_moves *moves, uint64_t address, int64_t time, uint64_t bytes);
/* False in doubt. */
bool lc_jumps_about(const lc_sampled_moves *moves);

#endif
