/* lc_typical_margin for web/src/engine/figures.ts, which has the two numbers of a summary's `sampling`. */
#ifndef LC_WEB_MARGIN_H
#define LC_WEB_MARGIN_H

/* `weight` is 0 for an exact metric, and `whole` is 0 where it is not known. */
double lc_page_margin(double value, double weight, double whole);

#endif
