/* Finds the lines that a loop of the machine code comes from, and gives the profile its row. */
#ifndef LC_RECORD_BUILD_STALLS_SOURCE_LOOPS_H
#define LC_RECORD_BUILD_STALLS_SOURCE_LOOPS_H

#include "record/build/stalls/hot_code.h"

/* For the loop and those around it. `start` is the function's address. */
void lc_place_loops(lc_hot_code *hot, lc_address_space *space, lc_hot_function *function, uint64_t start,
                    lc_loop_number loop);

/* The source loop takes this one's width, if it is the hottest of its kind. */
void lc_update_width(lc_hot_code *hot, lc_hot_function *function, lc_loop_number loop);

#endif
