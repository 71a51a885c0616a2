#include "format/common/exporter.h"

#include <math.h>

#include "format/common/time_units.h"
#include "query/causes/stack_causes.h"
#include "view/wording/utf8.h"

void lc_add_printable(lc_buffer *buffer, const char *text) {
    while (*text) {
        const char *start = text;
        uint32_t code = lc_utf8_next(&text);
        if (lc_is_control(code) || (code >= LC_BAD_CHARACTER && code <= 0xffff))
            lc_buffer_add_text(buffer, "\xef\xbf\xbd");
        else
            lc_buffer_add(buffer, start, (size_t)(text - start));
    }
}

lc_string lc_export_string(lc_export *out, lc_string id) {
    lc_buffer printable = {0};
    lc_add_printable(&printable, lc_profile_text(out->selection->profile, id));
    lc_string result = lc_profile_intern(out->code, lc_buffer_text(&printable));
    LC_ARRAY_FREE(printable);
    return result;
}

const char *lc_export_text(lc_export *out, lc_string id) {
    return lc_profile_text(out->code, lc_export_string(out, id));
}

lc_frame_id lc_export_frame(lc_export *out, lc_frame_id id) {
    const lc_profile *profile = out->selection->profile;
    const lc_frame *frame = &profile->frames.items[id];
    const lc_function *original = lc_frame_function(profile, id);
    lc_function function = {.name = lc_export_string(out, original->name)};
    if (!function.name) function.name = lc_profile_intern(out->code, "[unknown]");
    function.module = lc_export_string(out, original->module);
    function.binary = lc_export_string(out, original->binary);
    function.file = lc_export_string(out, frame->file);
    function.line = frame->file == original->file ? original->line : 0;
    lc_function_id owner = lc_profile_add_function(out->code, function);
    lc_frame_id copy = lc_profile_add_frame(out->code, (lc_frame){owner, function.file, frame->line, 0});
    LC_EXTEND(out->mine, out->code->frames.count);
    out->mine.items[copy] = out->selection->marks[id].mine;
    return copy;
}

static lc_stack_id add_stack(lc_export *out, lc_stack_id parent, lc_frame_id frame, bool inlined) {
    lc_stack_id stack = lc_profile_add_stack(out->code, parent, frame);
    LC_EXTEND(out->inlined, out->code->stacks.count);
    out->inlined.items[stack] = inlined && parent;
    return stack;
}

/* Each stack's copy, or 0 where it is not in use or has only hidden frames. The caller frees the array. */
static lc_stack_id *copy_stacks(lc_export *out, const lc_stack_cause *stack_causes) {
    const lc_selection *selection = out->selection;
    const lc_profile *profile = selection->profile;
    const lc_stack *stacks = profile->stacks.items;
    /* At first an entry only says that the stack is in use. */
    lc_stack_id *copies = lc_alloc(profile->stacks.count, sizeof *copies);
    lc_frame_id *frames = lc_alloc(profile->frames.count, sizeof *frames);
    for (size_t i = 0; i < selection->rows.count; i++) copies[profile->samples.stacks[selection->rows.items[i]]] = 1;
    for (size_t id = profile->stacks.count - 1; id > 0; id--)
        if (copies[id] && !stack_causes[id].root) copies[stacks[id].parent] = 1;
    copies[0] = 0;
    for (size_t id = 1; id < profile->stacks.count; id++) {
        if (!copies[id]) continue;
        lc_stack_id parent = stack_causes[id].root ? 0 : stacks[id].parent;
        lc_frame_id frame = stacks[id].frame;
        copies[id] = copies[parent];
        if (selection->marks[frame].role == LC_ROLE_HIDDEN) continue;
        if (!frames[frame]) frames[frame] = lc_export_frame(out, frame);
        bool inlined = profile->frames.items[frame].flags & LC_FRAME_INLINED &&
                       selection->marks[stacks[parent].frame].role != LC_ROLE_HIDDEN;
        copies[id] = add_stack(out, copies[parent], frames[frame], inlined);
    }
    free(frames);
    return copies;
}

lc_export lc_export_new(const lc_selection *selection) {
    lc_export out = {.selection = selection, .code = lc_profile_new()};
    (void)lc_profile_find_metric(selection->profile, selection->metric, &out.metric);
    lc_stack_cause *stack_causes = lc_find_stack_causes(selection);
    lc_stack_id *copies = copy_stacks(&out, stack_causes), unknown = 0;
    for (size_t i = 0; i < selection->rows.count; i++) {
        size_t row = selection->rows.items[i];
        lc_stack_id stack = selection->profile->samples.stacks[row];
        /* Other tools leave a sample with no frames out of their rows, or out of the total. */
        if (!copies[stack] && !unknown) unknown = add_stack(&out, 0, lc_export_frame(&out, 0), false);
        LC_PUSH(out.samples,
                (lc_export_sample){row, copies[stack] ? copies[stack] : unknown, stack_causes[stack].cause});
    }
    free(copies);
    free(stack_causes);
    return out;
}

void lc_export_free(lc_export *out) {
    lc_profile_free(out->code);
    LC_ARRAY_FREE(out->mine);
    LC_ARRAY_FREE(out->inlined);
    LC_ARRAY_FREE(out->samples);
}

/* The selection holds one metric's edges, or none if a filter rules them out. */
bool lc_export_keeps_edge(const lc_export *out, const lc_edge *edge) {
    const lc_selection *selection = out->selection;
    return selection->edges.count && selection->context_costs[edge->context].samples &&
           selection->marks[edge->caller].role != LC_ROLE_HIDDEN &&
           selection->marks[edge->callee].role != LC_ROLE_HIDDEN;
}

lc_metric_id lc_export_metric_count(const lc_export *out) {
    return LC_MAX((lc_metric_id)out->selection->profile->metrics.count, 1U);
}

const char *lc_export_metric_name(lc_export *out, lc_metric_id metric) {
    const lc_profile *profile = out->selection->profile;
    return profile->metrics.count ? lc_export_text(out, profile->metrics.items[metric].name) : out->selection->metric;
}

const char *lc_export_metric_unit(lc_export *out, lc_metric_id metric) {
    const lc_profile *profile = out->selection->profile;
    return profile->metrics.count ? lc_export_text(out, profile->metrics.items[metric].unit) : out->selection->unit;
}

double lc_export_weight(const lc_export *out, const lc_export_sample *sample, lc_metric_id metric) {
    const lc_samples *samples = &out->selection->profile->samples;
    const double *weights = samples->weights[metric];
    if (!weights || !isfinite(weights[sample->row])) return 0;
    return weights[sample->row] * lc_share_in_time(&out->selection->scope, sample->row, samples->times[sample->row]);
}

const lc_context *lc_export_context(const lc_export *out, const lc_export_sample *sample) {
    const lc_profile *profile = out->selection->profile;
    return &profile->contexts.items[profile->samples.contexts[sample->row]];
}

lc_rounder lc_rounder_for(const char *unit) {
    const lc_time_unit *time = lc_find_time_unit(unit);
    return time ? (lc_rounder){"ns", time->nanoseconds, 0} : (lc_rounder){unit, 1, 0};
}

int64_t lc_round(lc_rounder *rounder, double value) {
    if (value == 0) return 0;
    double exact = fmax(fmin(value * rounder->scale + rounder->error, 9e18), -9e18), whole = rint(exact);
    rounder->error = exact - whole;
    return (int64_t)whole;
}

static int compare_steps(const void *first, const void *second) {
    const lc_timeline_step *a = first, *b = second;
    if (a->thread != b->thread) return a->thread < b->thread ? -1 : 1;
    if (a->time != b->time) return a->time < b->time ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void sum_by_stack(const lc_export *out, lc_timeline_steps *steps) {
    double *sums = lc_alloc(out->code->stacks.count, sizeof *sums);
    for (; steps->count; steps->count--) sums[LC_LAST(*steps).stack] += LC_LAST(*steps).value;
    for (lc_stack_id stack = 1; stack < out->code->stacks.count; stack++)
        if (sums[stack] > 0) LC_PUSH(*steps, (lc_timeline_step){.stack = stack, .value = sums[stack], .order = stack});
    free(sums);
}

lc_timeline_steps lc_export_steps(const lc_export *out) {
    lc_timeline_steps steps = {0};
    bool any_negative = false;
    for (size_t i = 0; i < out->samples.count; i++) {
        const lc_export_sample *sample = &out->samples.items[i];
        double value = lc_export_weight(out, sample, out->metric);
        int64_t time = out->selection->profile->samples.times[sample->row];
        any_negative |= value < 0;
        if (value != 0)
            LC_PUSH(steps, (lc_timeline_step){lc_export_context(out, sample)->thread, sample->stack, time, value, i});
    }
    if (any_negative) sum_by_stack(out, &steps);
    if (steps.count) qsort(steps.items, steps.count, sizeof *steps.items, compare_steps);
    return steps;
}

void lc_export_path(const lc_export *out, lc_stack_id stack, lc_stack_path *path) {
    const lc_stack *stacks = out->code->stacks.items;
    size_t depth = 0;
    for (lc_stack_id at = stack; at; at = stacks[at].parent) depth++;
    LC_RESERVE(*path, depth);
    for (path->count = depth; depth; stack = stacks[stack].parent) path->items[--depth] = stack;
}
