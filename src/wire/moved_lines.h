/* Where the lines of one definition are now, in a file that was edited after the definition was compiled. */
#ifndef LC_WIRE_MOVED_LINES_H
#define LC_WIRE_MOVED_LINES_H

#include "wire/records.h"

typedef struct {
    uint32_t compiled, current;
} lc_line_pair;

typedef struct {
    lc_wire_head head;
    uint32_t count;
    char function[256], file[4096]; /* each terminated, unless it fills its field */
    lc_line_pair pairs[];           /* in rising order of `compiled` */
} lc_wire_moved_lines;

#endif
