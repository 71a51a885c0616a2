#include "view/calls.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "query/filter/pattern.h"

enum { NAMES_OFFERED = 8, WIDEST_LINEAR_RANGE = 200 };

static void offer_names(const lc_profile *profile, lc_buffer *sentence) {
    bool *offered = lc_alloc(lc_strings_count(&profile->strings), sizeof *offered);
    size_t count = 0;
    for (size_t i = 0; i < profile->samples.spans.count && count <= NAMES_OFFERED; i++) {
        const lc_function *kind = lc_context_kind(profile, profile->samples.spans.items[i].context);
        if (offered[kind->name] || kind->flags & (LC_FUNCTION_MARK | LC_FUNCTION_PLOT)) continue;
        offered[kind->name] = true;
        lc_buffer_add_text(sentence, count ? ", " : " It has ");
        lc_buffer_format(sentence, "%.40s",
                         count++ < NAMES_OFFERED ? lc_profile_text(profile, kind->name) : "and more");
    }
    if (count) lc_buffer_add_text(sentence, ".");
    free(offered);
}

static void say_why_none(const lc_selection *selection, const char *pattern, const bool *matches, lc_error *error) {
    lc_span_filter open = lc_every_span(selection->profile);
    lc_invocations all = lc_find_invocations(&open, matches);
    lc_buffer names = {0};
    if (all.spans.count) {
        lc_error_set(error, "the filters leave no invocation of %s, which has %s", pattern,
                     lc_count_figure((double)all.spans.count).text);
    } else {
        offer_names(selection->profile, &names);
        lc_error_set(error, "--of %s matches no zone, tracked call or kernel of this profile.%s", pattern,
                     lc_buffer_text(&names));
    }
    LC_ARRAY_FREE(names);
    lc_invocations_free(&all);
}

bool lc_view_calls(const lc_selection *selection, const char *pattern, lc_invocations *found, lc_error *error) {
    bool *matches = lc_pattern_match(selection->profile, pattern, error);
    if (!matches) return false;
    *found = lc_find_invocations(&selection->spans, matches);
    if (!selection->profile->samples.spans.count)
        lc_error_set(error, "this profile has no zones, tracked calls or kernels. Record with --zones or --gpu");
    else if (!found->spans.count)
        say_why_none(selection, pattern, matches, error);
    free(matches);
    return found->spans.count;
}

lc_figure lc_power_figure(lc_power_law growth) {
    lc_figure figure = {{0}};
    if (growth.verdict == LC_GROWTH_FITTED)
        (void)snprintf(figure.text, sizeof figure.text, "size^%.1f",
                       fabs(growth.exponent) < 0.05 ? 0 : growth.exponent);
    return figure;
}

lc_figure lc_growth_sentence(lc_power_law growth) {
    if (growth.verdict == LC_GROWTH_UNKNOWN) return (lc_figure){{0}};
    if (growth.verdict == LC_GROWTH_NOISY) return (lc_figure){"Size explains little of the time."};
    if (fabs(growth.exponent) < 0.05) return (lc_figure){"Time does not grow with size."};
    lc_figure figure;
    (void)snprintf(figure.text, sizeof figure.text, "Time %s as %.20s.", growth.exponent > 0 ? "grows" : "falls",
                   lc_power_figure(growth).text);
    return figure;
}

const char *lc_span_noun(uint32_t function_flags) {
    if (function_flags & LC_FUNCTION_PLOT) return "plot";
    if (function_flags & LC_FUNCTION_MARK) return "mark";
    if (function_flags & LC_FUNCTION_ON_GPU) return "GPU work";
    return function_flags & LC_FUNCTION_TIMED_CALL ? "tracked call" : "zone";
}

double lc_axis_value(lc_axis axis, double share) {
    return axis.logarithmic ? axis.low * pow(axis.high / axis.low, share) : axis.low * (1 - share) + axis.high * share;
}

/* It is -1 off the axis. The halves keep the widest range finite. */
static int cell_along(lc_axis axis, double value, int cells) {
    double share = axis.logarithmic ? log(value / axis.low) / log(axis.high / axis.low)
                                    : (value / 2 - axis.low / 2) / (axis.high / 2 - axis.low / 2);
    double cell = axis.low == axis.high ? 0 : round(share * (cells - 1));
    return cell >= 0 && cell < cells ? (int)cell : -1;
}

static void widen(lc_axis *axis, double value) {
    axis->low = LC_MIN(axis->low, value);
    axis->high = LC_MAX(axis->high, value);
}

static void choose_scale(lc_axis *axis) {
    axis->logarithmic = axis->low > 0 && axis->high > axis->low * WIDEST_LINEAR_RANGE;
    if (!axis->logarithmic && axis->low > 0) axis->low = 0;
}

static lc_point point_of(const lc_invocations *found, bool by_size, size_t i) {
    return by_size ? found->points.items[i]
                   : (lc_point){(double)found->spans.items[i]->start, (double)found->spans.items[i]->duration};
}

lc_scatter lc_scatter_for(const lc_invocations *found, int width, int height) {
    if (found->spans.count <= LC_FIRST_INVOCATIONS) return (lc_scatter){0};
    lc_scatter scatter = {.x = {INFINITY, -INFINITY, false},
                          .y = {INFINITY, -INFINITY, false},
                          .counts = lc_alloc((size_t)width * (size_t)height, sizeof(uint32_t)),
                          .fitted = lc_alloc((size_t)width, sizeof(int))};
    for (size_t i = 1; i < found->points.count && !scatter.by_size; i++)
        scatter.by_size = found->points.items[i].size != found->points.items[0].size;
    size_t count = scatter.by_size ? found->points.count : found->spans.count;
    for (size_t i = 0; i < count; i++) {
        lc_point point = point_of(found, scatter.by_size, i);
        widen(&scatter.x, point.size);
        widen(&scatter.y, LC_MAX(point.time, 1));
    }
    if (scatter.by_size) choose_scale(&scatter.x);
    choose_scale(&scatter.y);
    for (size_t i = 0; i < count; i++) {
        lc_point point = point_of(found, scatter.by_size, i);
        int column = cell_along(scatter.x, point.size, width), row = cell_along(scatter.y, point.time, height);
        scatter.counts[LC_MAX(row, 0) * width + LC_MAX(column, 0)]++;
    }
    lc_power_law growth = found->figures.growth;
    for (int column = 0; column < width; column++) {
        double time = growth.factor * pow(lc_axis_value(scatter.x, column / (width - 1.0)), growth.exponent);
        scatter.fitted[column] = growth.verdict == LC_GROWTH_FITTED ? cell_along(scatter.y, time, height) : -1;
    }
    return scatter;
}

lc_figure lc_scatter_x_figure(const lc_scatter *scatter, double share) {
    double value = lc_axis_value(scatter->x, share);
    return scatter->by_size ? lc_count_figure(value) : lc_value_figure(value, "ns");
}

void lc_scatter_free(lc_scatter *scatter) {
    free(scatter->counts);
    free(scatter->fitted);
}
