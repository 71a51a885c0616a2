/* Units of time, as linecost spells them and as pprof and speedscope do. The texts are static. */
#ifndef LC_FORMAT_COMMON_TIME_UNITS_H
#define LC_FORMAT_COMMON_TIME_UNITS_H

#include <string.h>

#include "base/memory.h"

typedef struct {
    const char *symbol, *word;
    double nanoseconds;
} lc_time_unit;

/* By either spelling. NULL if the unit is not one of time. */
static inline const lc_time_unit *lc_find_time_unit(const char *unit) {
    static const lc_time_unit units[] = {
        {"ns", "nanoseconds", 1}, {"us", "microseconds", 1e3}, {"ms", "milliseconds", 1e6}, {"s", "seconds", 1e9}};
    for (size_t i = 0; i < LC_COUNT_OF(units); i++)
        if (strcmp(unit, units[i].symbol) == 0 || strcmp(unit, units[i].word) == 0) return &units[i];
    return NULL;
}

#endif
