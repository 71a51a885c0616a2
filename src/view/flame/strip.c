#include "view/flame/strip.h"

#include <math.h>

enum { BLOCK = 64 };

static lc_flame_strip start_strip(const lc_selection *selection, const lc_tree *tree, size_t most_steps) {
    lc_flame_strip strip = {.selection = selection, .tree = tree, .leaves = 1};
    while (strip.leaves <= most_steps) strip.leaves *= 2;
    strip.branches = lc_alloc(most_steps + 1, sizeof *strip.branches);
    strip.last_rows = lc_alloc(most_steps + 1, sizeof *strip.last_rows);
    strip.starts = lc_alloc(most_steps + 1, sizeof *strip.starts);
    strip.sums = lc_alloc(most_steps + 1, sizeof *strip.sums);
    strip.shared = lc_alloc(2 * strip.leaves, sizeof *strip.shared);
    lc_lineage *of = strip.lineage = lc_alloc(tree->count, sizeof *of);
    for (size_t id = 1; id < tree->count; id++) {
        uint32_t parent = tree->items[id].parent, jump = of[parent].jump;
        bool doubles = of[parent].row - of[jump].row == of[jump].row - of[of[jump].jump].row;
        of[id] = (lc_lineage){of[parent].row + 1, doubles ? of[jump].jump : parent};
    }
    return strip;
}

static void add_step(lc_flame_strip *strip, uint32_t branch, double cost, uint32_t shared_rows) {
    uint32_t step = strip->count++;
    strip->branches[step] = branch;
    strip->last_rows[step] = strip->lineage[branch].row;
    strip->starts[step + 1] = strip->starts[step] + fabs(cost);
    strip->sums[step + 1] = strip->sums[step] + cost;
    strip->shared[strip->leaves + step] = shared_rows;
}

static void find_minima(lc_flame_strip *strip) {
    for (size_t at = strip->leaves - 1; at > 0; at--)
        strip->shared[at] = LC_MIN(strip->shared[2 * at], strip->shared[2 * at + 1]);
}

lc_flame_strip lc_strip_by_cost(const lc_selection *selection, const lc_tree *tree) {
    const lc_branch *branches = tree->items;
    size_t steps = 0;
    for (size_t id = 0; id < tree->count; id++) steps += branches[id].self != 0;
    lc_flame_strip strip = start_strip(selection, tree, steps);
    /* In postorder, so that a branch's own cost lies to the right of its children. */
    uint32_t shared_rows = 0;
    for (uint32_t id = 0, descends = true;;) {
        while (descends && branches[id].first_child) id = branches[id].first_child;
        if (branches[id].self != 0) {
            add_step(&strip, id, branches[id].self, shared_rows);
            shared_rows = UINT32_MAX;
        }
        if (!id) break;
        shared_rows = LC_MIN(shared_rows, strip.lineage[id].row);
        descends = branches[id].next_sibling;
        id = descends ? branches[id].next_sibling : branches[id].parent;
    }
    find_minima(&strip);
    return strip;
}

static uint32_t ancestor(const lc_flame_strip *strip, uint32_t branch, uint32_t row) {
    const lc_lineage *of = strip->lineage;
    while (of[branch].row > row)
        branch = of[of[branch].jump].row >= row ? of[branch].jump : strip->tree->items[branch].parent;
    return branch;
}

static uint32_t rows_in_common(const lc_flame_strip *strip, uint32_t a, uint32_t b) {
    const lc_lineage *of = strip->lineage;
    a = ancestor(strip, a, of[b].row);
    b = ancestor(strip, b, of[a].row);
    while (a != b) {
        bool jumps = of[a].jump != of[b].jump;
        a = jumps ? of[a].jump : strip->tree->items[a].parent;
        b = jumps ? of[b].jump : strip->tree->items[b].parent;
    }
    return of[a].row + 1;
}

typedef struct {
    int64_t time;
    lc_thread_id thread;
    uint32_t moment;
} timed;

static int earliest_first(const void *left, const void *right) {
    const timed *a = left, *b = right;
    if (a->time != b->time) return a->time < b->time ? -1 : 1;
    return (a->moment > b->moment) - (a->moment < b->moment);
}

static lc_thread_id thread_of(const lc_profile *profile, const lc_moment *moment) {
    return profile->contexts.items[profile->samples.contexts[moment->row]].thread;
}

/* A thread's samples are nearly always in order already. */
static timed *sort_moments(const lc_selection *selection) {
    const lc_profile *profile = selection->profile;
    const lc_moment *moments = selection->moments.items;
    size_t *ends = lc_alloc(profile->threads.count + 1, sizeof *ends);
    for (size_t i = 0; i < selection->moments.count; i++) ends[thread_of(profile, &moments[i]) + 1]++;
    for (size_t thread = 1; thread < profile->threads.count; thread++) ends[thread] += ends[thread - 1];
    timed *order = lc_alloc(selection->moments.count + 1, sizeof *order);
    for (uint32_t i = 0; i < selection->moments.count; i++) {
        lc_thread_id thread = thread_of(profile, &moments[i]);
        order[ends[thread]++] = (timed){moments[i].time, thread, i};
    }
    for (size_t thread = 0, first = 0; thread < profile->threads.count; first = ends[thread++]) {
        size_t sorted = first + 1;
        while (sorted < ends[thread] && order[sorted - 1].time <= order[sorted].time) sorted++;
        if (sorted < ends[thread]) qsort(order + first, ends[thread] - first, sizeof *order, earliest_first);
    }
    free(ends);
    return order;
}

lc_flame_strip lc_strip_by_time(const lc_selection *selection, const lc_tree *tree, const uint32_t *placed) {
    size_t count = selection->moments.count;
    lc_flame_strip strip = start_strip(selection, tree, count);
    strip.moments = lc_alloc(count + 1, sizeof *strip.moments);
    strip.causes = lc_alloc(count + 1, sizeof *strip.causes);
    strip.cause_sums = lc_alloc(count / BLOCK + 1, sizeof *strip.cause_sums);
    timed *order = sort_moments(selection);
    lc_causes sum = {0};
    for (size_t i = 0, previous = 0; i < count; i++) {
        const lc_moment *moment = &selection->moments.items[order[i].moment];
        if (moment->value == 0) continue;
        uint32_t step = strip.count, branch = placed[moment->node];
        bool continues = step && order[previous].thread == order[i].thread;
        add_step(&strip, branch, moment->value,
                 continues ? rows_in_common(&strip, strip.branches[step - 1], branch) : 0);
        strip.moments[step] = order[i].moment;
        strip.causes[step] = (uint8_t)selection->nodes[moment->node].cause;
        sum.of[strip.causes[step]] += moment->value;
        if (strip.count % BLOCK == 0) strip.cause_sums[strip.count / BLOCK] = sum;
        previous = i;
    }
    free(order);
    find_minima(&strip);
    return strip;
}

void lc_strip_free(lc_flame_strip *strip) {
    free(strip->lineage);
    free(strip->branches);
    free(strip->last_rows);
    free(strip->starts);
    free(strip->sums);
    free(strip->shared);
    free(strip->moments);
    free(strip->causes);
    free(strip->cause_sums);
    *strip = (lc_flame_strip){0};
}

uint32_t lc_step_at(const lc_flame_strip *strip, uint32_t first, uint32_t end, double position) {
    while (end - first > 1) {
        uint32_t middle = first + (end - first) / 2;
        if (strip->starts[middle] <= position)
            first = middle;
        else
            end = middle;
    }
    return first;
}

/* From that step on, to the right (1) or to the left (0), the first that does not share the row with the one before
   it. There is one each way: the first step shares nothing, and nor does the leaf after the last. */
static uint32_t nearest_break(const lc_flame_strip *strip, uint32_t step, uint32_t row, size_t rightwards) {
    size_t at = strip->leaves + step;
    while (strip->shared[at] > row) {
        while (at % 2 == rightwards) at /= 2;
        at ^= 1;
    }
    while (at < strip->leaves) {
        at = 2 * at + !rightwards;
        at ^= strip->shared[at] > row;
    }
    return (uint32_t)(at - strip->leaves);
}

lc_flame_run lc_run_around(const lc_flame_strip *strip, uint32_t step, uint32_t row) {
    return (lc_flame_run){row, nearest_break(strip, step, row, 0), nearest_break(strip, step + 1, row, 1)};
}

uint32_t lc_run_branch(const lc_flame_strip *strip, lc_flame_run run) {
    return ancestor(strip, strip->branches[run.first], run.row);
}

lc_causes lc_run_causes(const lc_flame_strip *strip, lc_flame_run run) {
    if (!strip->moments) return lc_branch_causes(strip->tree, lc_run_branch(strip, run));
    lc_causes causes = {0};
    for (uint32_t step = run.first; step < run.end;) {
        uint32_t block = step / BLOCK, last = run.end / BLOCK;
        if (step % BLOCK || block == last) {
            causes.of[strip->causes[step]] += strip->sums[step + 1] - strip->sums[step];
            step++;
            continue;
        }
        for (int cause = 0; cause < LC_CAUSE_COUNT; cause++)
            causes.of[cause] += strip->cause_sums[last].of[cause] - strip->cause_sums[block].of[cause];
        step = last * BLOCK;
    }
    return causes;
}

lc_cost lc_run_cost(const lc_flame_strip *strip, lc_flame_run run, double *self) {
    const lc_branch *branch = &strip->tree->items[lc_run_branch(strip, run)];
    *self = strip->moments ? 0 : branch->self;
    if (!strip->moments) return branch->total;
    lc_cost cost = {0};
    for (uint32_t step = run.first; step < run.end; step++) {
        const lc_moment *moment = lc_step_moment(strip, step);
        lc_cost_add(&cost, (lc_cost){.value = moment->value,
                                     .samples = LC_MAX(strip->selection->profile->samples.counts[moment->row], 1U)});
        if (strip->last_rows[step] == run.row) *self += moment->value;
    }
    return cost;
}
