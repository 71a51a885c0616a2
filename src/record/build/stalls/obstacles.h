/* Names what keeps a loop from being vectorised, where only symbols can tell: bounds checks, and the function that it
   calls. */
#ifndef LC_RECORD_BUILD_STALLS_OBSTACLES_H
#define LC_RECORD_BUILD_STALLS_OBSTACLES_H

#include "record/build/stalls/hot_code.h"

/* `start` is the function's address. */
void lc_find_obstacles(lc_address_space *space, lc_hot_function *function, uint64_t start, lc_loop_number loop);

#endif
