#include "runtimes/julia/record/advice/hot_lines.h"

#include <stdio.h>
#include <string.h>

#include "os/clock.h"
#include "runtimes/julia/julia.h"

/* Of a process's running time. A short run is not worth the second that inference takes. */
#define DISPATCH_TO_ASK 0.1
#define LEAST_DISPATCH_TIME (20.0 * LC_MILLISECOND)
enum { FEWEST_DISPATCH_SAMPLES = 10 };
/* Of all dispatch, and of the time in the user's lines. */
#define LEAST_DISPATCH 0.02
#define LEAST_SHARE 0.001
/* Of a line's time, with its callee's. With less dispatch, the call is a function barrier that does its job. */
#define FUNCTION_BARRIER 0.05
/* One call that is dispatched once may happen to be sampled. */
#define LEAST_SAMPLES_ON_LINE 2.5
/* Frames that are looked at, around the innermost one of the user's. */
enum { MOST_CALLERS = 3, MOST_STEPS = 200 };

/* Inference knows nothing of code at top level. */
static bool dispatches_in_method(const lc_survey *survey, lc_stack_id stack) {
    lc_stack_survey state = survey->stacks[stack];
    return survey->causes[stack].cause == LC_CAUSE_DISPATCH && state.payer &&
           (state.operation != LC_OWN_WORK || !lc_is_at_top_level(survey->profile, state.payer));
}

/* Dispatch boxes its arguments, and that garbage can cost several times as much as the search itself. */
static bool is_cost_of_garbage(lc_cause cause) {
    return cause == LC_CAUSE_ALLOC || cause == LC_CAUSE_GC;
}

void lc_list_dispatching_processes(const lc_survey *survey, uint32_t *pids, size_t room) {
    const lc_profile *profile = survey->profile;
    const lc_samples *samples = &profile->samples;
    struct {
        double running, dispatching, samples;
    } *sums = lc_alloc(profile->processes.count, sizeof *sums);
    for (size_t row = 0; row < samples->count; row++) {
        lc_process_id id = profile->threads.items[profile->contexts.items[samples->contexts[row]].thread].process;
        if (survey->weights[row] <= 0 || !lc_is_running(survey, samples->stacks[row])) continue;
        /* Starting Julia and loading packages take most of a short script. */
        if (survey->stacks[samples->stacks[row]].payer &&
            !is_cost_of_garbage(survey->causes[samples->stacks[row]].cause))
            sums[id].running += survey->weights[row];
        if (!dispatches_in_method(survey, samples->stacks[row])) continue;
        sums[id].dispatching += survey->weights[row];
        sums[id].samples += samples->counts[row];
    }
    size_t count = 0;
    for (size_t id = profile->processes.count; id-- > 1 && count < room;)
        if (sums[id].samples >= FEWEST_DISPATCH_SAMPLES &&
            sums[id].dispatching >= LC_MAX(DISPATCH_TO_ASK * sums[id].running, LEAST_DISPATCH_TIME))
            pids[count++] = profile->processes.items[id].pid;
    while (count < room) pids[count++] = 0;
    free(sums);
}

typedef struct {
    lc_frame_id frame;
    lc_frame_id owner; /* for a package's line, the user's that called it; or 0 */
    double cost;       /* of the samples in which it is the user's innermost */
    double in_callees; /* of those in which it called that one */
    double dispatch;   /* in the machine code that holds it, or in the library beneath */
    double in_library; /* the part of that in the library */
    double on_path;    /* all dispatch beneath it */
    lc_stack_id site;  /* ends with the library's frame that dispatched, on the costliest stack */
    double site_cost;
} hot_line;

typedef struct {
    const lc_survey *survey;
    LC_ARRAY(hot_line) lines;
    lc_map by_frames; /* an index, plus one */
    double cost, dispatch, dispatch_samples;
} tally;

static hot_line *line_for(tally *all, lc_frame_id frame, lc_frame_id owner) {
    uint32_t *entry = lc_map_at(&all->by_frames, lc_pair(frame, owner));
    if (!*entry) {
        LC_PUSH(all->lines, (hot_line){.frame = frame, .owner = owner});
        *entry = (uint32_t)all->lines.count;
    }
    return &all->lines.items[*entry - 1];
}

static bool is_julia(const lc_profile *profile, lc_stack_id stack) {
    return lc_stack_function(profile, stack)->language == LC_LANGUAGE_JULIA;
}

static bool is_inlined(const lc_profile *profile, lc_stack_id stack) {
    return profile->frames.items[profile->stacks.items[stack].frame].flags & LC_FRAME_INLINED;
}

/* Returns the innermost Julia frame beneath the user's, or 0. */
static lc_stack_id add_package_lines(tally *all, lc_stack_id leaf, double cost) {
    const lc_profile *profile = all->survey->profile;
    lc_stack_id payer = all->survey->stacks[leaf].payer, site = 0, at = leaf;
    bool is_near = true; /* no call into another package's function lies between it and the dispatch */
    for (int steps = 0; at != payer && steps < MOST_STEPS; at = profile->stacks.items[at].parent, steps++) {
        if (!is_julia(profile, at)) continue;
        if (!site) site = at;
        lc_frame_id frame = profile->stacks.items[at].frame;
        if (!is_near || lc_comes_with_julia(lc_profile_text(profile, profile->frames.items[frame].file)) ||
            all->survey->selection.marks[frame].host)
            continue;
        hot_line *line = line_for(all, frame, profile->stacks.items[payer].frame);
        line->dispatch += cost;
        line->on_path += cost;
        if (at != site) line->in_library += cost;
        if (at != site && cost > line->site_cost) line->site = site, line->site_cost = cost;
        is_near = is_inlined(profile, at);
    }
    return site;
}

static void add_dispatch(tally *all, lc_stack_id leaf, double cost) {
    const lc_profile *profile = all->survey->profile;
    lc_stack_id site = add_package_lines(all, leaf, cost), at = all->survey->stacks[leaf].payer;
    all->dispatch += cost;
    /* A function that was inlined has the types that its caller knew. */
    bool shares_code = true, is_direct = true;
    for (lc_stack_id below = site; site && is_direct && below != at; below = profile->stacks.items[below].parent)
        is_direct = is_inlined(profile, below);
    for (int callers = 0, steps = 0; at && callers < MOST_CALLERS && steps < MOST_STEPS; steps++) {
        hot_line *line = line_for(all, profile->stacks.items[at].frame, 0);
        line->on_path += cost;
        if (shares_code && (is_direct || !steps)) line->dispatch += cost;
        if (site && !steps) line->in_library += cost;
        if (site && !steps && cost > line->site_cost) line->site = site, line->site_cost = cost;
        lc_stack_id caller = all->survey->stacks[profile->stacks.items[at].parent].payer;
        for (; shares_code && at != caller; at = profile->stacks.items[at].parent)
            shares_code = is_inlined(profile, at);
        callers += !shares_code;
        at = caller;
    }
}

static void add_to_caller(tally *all, lc_stack_id payer, double cost) {
    const lc_stack *stacks = all->survey->profile->stacks.items;
    lc_stack_id caller = all->survey->stacks[stacks[payer].parent].payer;
    if (caller && stacks[caller].frame != stacks[payer].frame)
        line_for(all, stacks[caller].frame, 0)->in_callees += cost;
}

/* A `!` on the result of a comparison is dispatched too. */
static bool says_much(const char *signature) {
    return *signature && strcmp(signature, "(::Bool)") != 0;
}

/* The compiler saw no type for the call at that frame, but the method that it found was sampled under it. */
static const lc_function *callee_at(const lc_profile *profile, lc_stack_id site) {
    lc_frame_id frame = profile->stacks.items[site].frame;
    for (lc_stack_id id = site + 1; site && id < profile->stacks.count; id++)
        if (profile->stacks.items[profile->stacks.items[id].parent].frame == frame && is_julia(profile, id) &&
            !is_inlined(profile, id) && !(lc_stack_function(profile, id)->flags & LC_FUNCTION_COMPILED) &&
            says_much(lc_profile_text(profile, lc_stack_function(profile, id)->signature)))
            return lc_stack_function(profile, id);
    return &profile->functions.items[0];
}

static int per_thousand(double part, double whole) {
    return part > 0 ? 1 + (int)(999 * LC_MIN(part / whole, 1)) : 0;
}

/* The caller frees it. NULL if a text would break the list's form. */
static char *row_for(const tally *all, const hot_line *line) {
    const lc_profile *profile = all->survey->profile;
    const lc_frame *frame = &profile->frames.items[line->frame], *owner = &profile->frames.items[line->owner];
    const lc_function *callee = callee_at(profile, line->site);
    const lc_string texts[] = {profile->functions.items[frame->function].signature, frame->file, owner->file,
                               callee->name, callee->signature};
    for (size_t i = 0; i < LC_COUNT_OF(texts); i++)
        if (strpbrk(lc_profile_text(profile, texts[i]), "\t\n")) return NULL;
    return lc_format("%d\t%d\t%d\t%s\t%s\t%u\t%s\t%u\t%s%s\n", per_thousand(line->cost, all->cost),
                     per_thousand(line->dispatch, all->dispatch), per_thousand(line->in_library, all->dispatch),
                     lc_profile_text(profile, texts[0]), lc_profile_text(profile, texts[1]), frame->line,
                     lc_profile_text(profile, texts[2]), owner->line, lc_profile_text(profile, texts[3]),
                     lc_profile_text(profile, texts[4]));
}

static int most_dispatch_first(const void *left, const void *right) {
    const hot_line *a = left, *b = right;
    if (a->dispatch != b->dispatch) return a->dispatch > b->dispatch ? -1 : 1;
    return (a->cost < b->cost) - (a->cost > b->cost);
}

void lc_list_hot_lines(const lc_survey *survey, bool all, char *list, size_t room) {
    const lc_samples *samples = &survey->profile->samples;
    tally sum = {.survey = survey};
    for (size_t row = 0; row < samples->count; row++) {
        lc_stack_id stack = samples->stacks[row], payer = survey->stacks[stack].payer;
        double cost = survey->weights[row];
        if (!payer || cost <= 0 || !lc_is_running(survey, stack)) continue;
        sum.cost += cost;
        line_for(&sum, survey->profile->stacks.items[payer].frame, 0)->cost += cost;
        add_to_caller(&sum, payer, cost);
        if (!dispatches_in_method(survey, stack)) continue;
        add_dispatch(&sum, stack, cost);
        sum.dispatch_samples += samples->counts[row];
    }
    if (sum.lines.count) qsort(sum.lines.items, sum.lines.count, sizeof *sum.lines.items, most_dispatch_first);
    size_t used = 0;
    list[0] = '\0';
    double least = LC_MAX(LEAST_DISPATCH, LEAST_SAMPLES_ON_LINE / LC_MAX(sum.dispatch_samples, 1)) * sum.dispatch;
    for (size_t i = 0; i < sum.lines.count; i++) {
        hot_line *line = &sum.lines.items[i];
        if (line->dispatch <= LC_MAX(least, FUNCTION_BARRIER * (line->cost + line->in_callees))) line->dispatch = 0;
        if (line->in_library <= least) line->in_library = 0;
        if (line->on_path <= least && !(all && line->cost > LEAST_SHARE * sum.cost)) continue;
        char *row = row_for(&sum, line);
        if (row && strlen(row) < room - used) used += (size_t)snprintf(list + used, room - used, "%s", row);
        free(row);
    }
    LC_ARRAY_FREE(sum.lines);
    lc_map_free(&sum.by_frames);
}
