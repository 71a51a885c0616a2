#include "margin.h"

#include "query/margin.h"

double lc_page_margin(double value, double weight, double whole) {
    double scale = whole > 0 ? whole : 1; /* only the ratio of variance to value matters then */
    lc_sampling sampling = {weight == 0, whole > 0, {.value = scale, .variance = scale * weight}};
    return lc_typical_margin(&sampling, value);
}
