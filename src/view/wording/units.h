/* Numbers as people read them. Each text is returned by value, and lasts to the end of the caller's expression. */
#ifndef LC_VIEW_WORDING_UNITS_H
#define LC_VIEW_WORDING_UNITS_H

#include <stdbool.h>

typedef struct {
    char text[64];
} lc_figure;

/* `2,410` */
lc_figure lc_count_figure(double count);
/* Times and sizes to three digits, as in `1.38 s` and `610 ms`. Any other unit is a count, and is not named. */
lc_figure lc_value_figure(double value, const char *unit);
/* Likewise, but an estimate reads `~1.38 MB` or `~5.51 M`. */
lc_figure lc_amount_figure(double value, const char *unit, bool estimated);
/* `57%` and `0.4%`. A part that is not nothing, or not everything, never reads as if it were. */
lc_figure lc_share_figure(double part, double whole);

/* The same two for a value that is known only to within `margin`, or exactly if that is NAN. They end at the first
   digit that the margin can change: 1.38 s within 0.2 s is `1.4 s`. A share keeps its whole percents. */
lc_figure lc_amount_within(double value, double margin, const char *unit, bool estimated);
lc_figure lc_share_within(double part, double margin, double whole);

/* A loop's vector width: `scalar`, `4 wide`, or nothing for 0, which is unknown. */
lc_figure lc_lanes_figure(unsigned lanes);

bool lc_is_time_unit(const char *unit);

#endif
