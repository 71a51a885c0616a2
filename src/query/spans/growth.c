#include "query/spans/growth.h"

#include <math.h>

#include "base/array.h"
#include "base/hash.h"

enum { FEWEST_POINTS = 6, MOST_POINTS = 300 };

/* These two are differences of natural logarithms. */
static const double least_size_step = 0.3, close_fit = 0.15;

/* Hoare's selection. What lies before `wanted` afterwards is no larger, and what lies after it no smaller. */
static double place(double *values, size_t count, ptrdiff_t wanted) {
    for (ptrdiff_t low = 0, high = (ptrdiff_t)count - 1; low < high;) {
        double pivot = values[low + (ptrdiff_t)(lc_hash_word((uint64_t)(low + high)) % (uint64_t)(high - low + 1))];
        ptrdiff_t up = low, down = high;
        while (up <= down) {
            while (up < high && values[up] < pivot) up++;
            while (down > low && values[down] > pivot) down--;
            if (up > down) break;
            double moved = values[up];
            values[up++] = values[down];
            values[down--] = moved;
        }
        if (down < wanted) low = up;
        if (wanted < up) high = down;
    }
    return values[wanted];
}

double lc_quantile(double *values, size_t count, double share) {
    return place(values, count, (ptrdiff_t)LC_MAX(ceil(share * (double)count) - 1, 0));
}

double lc_median(double *values, size_t count) {
    size_t middle = count / 2;
    double upper = place(values, count, (ptrdiff_t)middle);
    return count % 2 ? upper : (upper + place(values, middle, (ptrdiff_t)middle - 1)) / 2;
}

/* One point at random from each stretch, since a fixed stride could fall in step with the program's loop. */
static size_t choose_logarithms(const lc_point *points, size_t count, lc_point *chosen) {
    size_t stretch = count / MOST_POINTS + 1, kept = 0;
    for (size_t first = 0; first < count; first += stretch) {
        lc_point point = points[first + lc_hash_word(first) % LC_MIN(stretch, count - first)];
        if (point.size > 0 && point.time > 0) chosen[kept++] = (lc_point){log(point.size), log(point.time)};
    }
    return kept;
}

/* Finds the height of the line of that slope, and returns how far the points typically lie from it. */
static double scatter_about(const lc_point *points, size_t count, double slope, double *height) {
    double gaps[MOST_POINTS] = {0};
    for (size_t i = 0; i < count; i++) gaps[i] = points[i].time - slope * points[i].size;
    *height = lc_median(gaps, count);
    for (size_t i = 0; i < count; i++) gaps[i] = fabs(gaps[i] - *height);
    return lc_quantile(gaps, count, 0.7);
}

/* Theil and Sen's line through the logarithms: its slope is the median of the slopes between pairs of points. */
lc_power_law lc_fit_growth(const lc_point *points, size_t count) {
    lc_point logs[MOST_POINTS];
    count = choose_logarithms(points, count, logs);
    if (count < FEWEST_POINTS) return (lc_power_law){0};
    LC_ARRAY(double) slopes = {0};
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count; j++)
            if (logs[i].size - logs[j].size > least_size_step)
                LC_PUSH(slopes, (logs[i].time - logs[j].time) / (logs[i].size - logs[j].size));
    if (!slopes.count) return (lc_power_law){0};
    double slope = lc_median(slopes.items, slopes.count), height;
    LC_ARRAY_FREE(slopes);
    double without_size = scatter_about(logs, count, 0, &height),
           with_size = scatter_about(logs, count, slope, &height);
    if (with_size > close_fit && with_size > without_size / 2) return (lc_power_law){.verdict = LC_GROWTH_NOISY};
    return (lc_power_law){LC_GROWTH_FITTED, exp(height), slope};
}
