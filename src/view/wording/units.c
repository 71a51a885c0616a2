#include "view/wording/units.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

LC_PRINTF(1, 2) static lc_figure figure(const char *format, ...) {
    lc_figure result;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

lc_figure lc_count_figure(double count) {
    if (!(fabs(count) < 1e18) || (fabs(count) < 100 && count != floor(count))) return figure("%.3g", count);
    lc_figure digits = figure("%.0f", fabs(count)), result = {{0}};
    size_t length = strlen(digits.text), at = 0;
    if (count < 0) result.text[at++] = '-';
    for (size_t i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0) result.text[at++] = ',';
        result.text[at++] = digits.text[i];
    }
    return result;
}

/* Each unit is a thousand of the one before. */
static lc_figure scaled(double value, const char *const *units, size_t count) {
    size_t step = 0;
    for (; step + 1 < count && fabs(value) >= 999.5; step++) value /= 1000;
    if (fabs(value) >= 99.95) return figure("%s %s", lc_count_figure(round(value)).text, units[step]);
    int decimals = step == 0 && value == floor(value) ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    return figure("%.*f %s", decimals, value, units[step]);
}

static const char *const times[] = {"ns", "us", "ms", "s"}, *const sizes[] = {"B", "kB", "MB", "GB", "TB"};

bool lc_is_time_unit(const char *unit) {
    for (size_t i = 0; i < LC_COUNT_OF(times); i++)
        if (strcmp(unit, times[i]) == 0) return true;
    return false;
}

lc_figure lc_value_figure(double value, const char *unit) {
    for (size_t i = 0; i < LC_COUNT_OF(times); i++)
        if (strcmp(unit, times[i]) == 0)
            return value == 0 ? figure("0 s") : scaled(value, times + i, LC_COUNT_OF(times) - i);
    return strcmp(unit, "bytes") == 0 ? scaled(value, sizes, LC_COUNT_OF(sizes)) : lc_count_figure(value);
}

/* More than three digits of an estimate would be noise. */
static lc_figure rough_count(double count) {
    static const char *const millions[] = {"M", "G", "T"};
    if (fabs(count) >= 999500) return scaled(count / 1e6, millions, LC_COUNT_OF(millions));
    double step = fabs(count) < 1e3 ? 1 : fabs(count) < 1e4 ? 10 : fabs(count) < 1e5 ? 100 : 1000;
    return lc_count_figure(round(count / step) * step);
}

lc_figure lc_amount_figure(double value, const char *unit, bool estimated) {
    if (!estimated || value == 0) return lc_value_figure(value, unit);
    return figure("~%.62s", (strcmp(unit, "count") == 0 ? rough_count(value) : lc_value_figure(value, unit)).text);
}

lc_figure lc_share_figure(double part, double whole) {
    if (whole == 0) return figure("-");
    double percent = 100 * part / whole;
    if (percent == 0) return figure("0%%");
    if (percent > 0 && percent < 0.05) return figure("<0.1%%");
    if (percent >= 99.5 && percent < 100 - 1e-9) return figure(">99%%");
    return figure("%.*f%%", fabs(percent) < 9.95 ? 1 : 0, percent);
}

/* Takes the zeros that rounding to `step` has left off the end of the figure's decimals. `value` is what it shows. */
static void drop_false_zeros(lc_figure *shown, double value, double step) {
    char *point = strchr(shown->text, '.');
    if (!point || strchr(point, 'e') == point + 1 + strspn(point + 1, "0123456789")) return;
    double units_per_digit = fabs(value / strtod(shown->text + (shown->text[0] == '~'), NULL));
    size_t decimals = strspn(point + 1, "0123456789");
    double sure = fmax(round(log10(units_per_digit / step)), 0);
    if (!(sure < (double)decimals)) return;
    const char *rest = point + 1 + decimals;
    memmove(sure > 0 ? point + 1 + (size_t)sure : point, rest, strlen(rest) + 1);
}

lc_figure lc_amount_within(double value, double margin, const char *unit, bool estimated) {
    /* The number of samples is a fact, whatever they estimate. */
    if (!(margin > 0) || value == 0 || strcmp(unit, "samples") == 0) return lc_amount_figure(value, unit, estimated);
    double step = pow(10, floor(log10(fmin(margin, fabs(value)))));
    value = round(value / step) * step;
    lc_figure shown = lc_amount_figure(value, unit, estimated);
    drop_false_zeros(&shown, value, step);
    return shown;
}

lc_figure lc_share_within(double part, double margin, double whole) {
    double percent = whole != 0 ? 100 * part / whole : 0;
    if (!(100 * margin >= fabs(whole)) || percent == 0 || fabs(percent) >= 9.95) return lc_share_figure(part, whole);
    return percent > 0 && percent < 0.5 ? figure("<1%%") : figure("%.0f%%", round(percent) + 0.0);
}

lc_figure lc_lanes_figure(unsigned lanes) {
    lc_figure width = {{0}};
    if (lanes == 1) return (lc_figure){"scalar"};
    if (lanes) (void)snprintf(width.text, sizeof width.text, "%u wide", lanes);
    return width;
}
