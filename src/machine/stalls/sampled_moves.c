#include "machine/stalls/sampled_moves.h"

#include "base/memory.h"

/* No core goes through memory faster than so many bytes a nanosecond. */
enum { FASTEST_PACE = 32, FEWEST_MOVES = 24 };
#define SAME_PACE 1.25

/* Two samples tell nothing if the whole array could have been gone through between them. */
void lc_add_move(lc_sampled_moves *moves, uint64_t address, int64_t time, uint64_t bytes) {
    int64_t pause = time - moves->time;
    if (moves->address && pause > 0 && (uint64_t)pause < bytes / FASTEST_PACE) {
        bool is_up = address > moves->address;
        double pace = (double)(is_up ? address - moves->address : moves->address - address) / (double)pause;
        moves->steady += pace <= SAME_PACE * moves->paces[is_up] && moves->paces[is_up] <= SAME_PACE * pace;
        moves->paces[is_up] = pace;
        moves->counts[is_up]++;
    }
    moves->address = address;
    moves->time = time;
}

/* Random addresses go up as often as down, and about one move in seven keeps the pace by chance. */
bool lc_jumps_about(const lc_sampled_moves *moves) {
    uint32_t all = moves->counts[0] + moves->counts[1];
    return all >= FEWEST_MOVES && 8 * LC_MIN(moves->counts[0], moves->counts[1]) >= 3 * all &&
           10 * moves->steady < 3 * all;
}
