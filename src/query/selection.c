#include "query/selection.h"

#include "base/buffer.h"
#include "query/filter.h"
#include "query/ranks.h"

enum { ROWS_AT_ONCE = 128, LEFT_OUT = LC_CAUSE_COUNT };

/* What the one pass over the samples works with. */
typedef struct {
    const double *weights; /* or NULL, if no sample has the metric */
    lc_reason *reasons;
    bool keeps_idle;
    uint32_t *stack_verdicts, *context_verdicts;
    bool any_weighed, any_in_time, all_settled;
    uint32_t last_verdict; /* the filter that dropped the samples that got furthest */
} sieve;

static bool choose_metric(lc_selection *selection, const char *name, const double **weights, lc_error *error) {
    const lc_profile *profile = selection->profile;
    lc_metric_id id = 0;
    if (name && !lc_profile_find_metric(profile, name, &id)) {
        lc_buffer names = {0};
        for (size_t i = 0; i < profile->metrics.count; i++)
            lc_buffer_format(&names, "%s%s", i ? ", " : "", lc_profile_text(profile, profile->metrics.items[i].name));
        const char *flag = lc_measure_words_for(lc_measure_named(name))->flag;
        lc_error_set(error, "this profile has no metric '%s'; it has %s%s%s", name,
                     names.count ? lc_buffer_text(&names) : "none", flag ? ". To get it, record with " : "",
                     flag ? flag : "");
        LC_ARRAY_FREE(names);
        return false;
    }
    /* A recording that was cut off at its very start names no metric. */
    selection->metric = profile->metrics.count ? lc_profile_text(profile, profile->metrics.items[id].name) : "cpu";
    selection->unit = profile->metrics.count ? lc_profile_text(profile, profile->metrics.items[id].unit) : "ns";
    selection->measure = lc_measure_named(selection->metric);
    selection->estimated = profile->metrics.count && profile->metrics.items[id].flags & LC_METRIC_ESTIMATED;
    selection->counts_waits = selection->measure == LC_MEASURE_WALL;
    *weights = profile->samples.weights[id];
    return true;
}

/* By stack: its cause, or LEFT_OUT. Samples name their stacks in no order, and one byte each stays in the cache. */
static uint8_t *fates_of_stacks(const sieve *pass, size_t count) {
    uint8_t *fates = lc_resize(NULL, count, sizeof *fates);
    for (size_t id = 0; id < count; id++) {
        lc_reason reason = pass->reasons[id];
        fates[id] = pass->stack_verdicts[id] || (reason.idle && !pass->keeps_idle) ? LEFT_OUT : reason.cause;
    }
    return fates;
}

/* Loads in a tight loop wait for memory together. WebAssembly has no prefetch. */
static void fetch_costs(const volatile lc_cost *stack_costs, const lc_samples *samples, size_t first) {
    size_t end = LC_MIN(first + ROWS_AT_ONCE, samples->count);
    for (size_t row = first; row < end; row++) (void)stack_costs[samples->stacks[row]].samples;
}

static void leave_out(lc_selection *selection, sieve *pass, size_t row) {
    const lc_samples *samples = &selection->profile->samples;
    uint32_t by_stack = pass->stack_verdicts[samples->stacks[row]];
    uint32_t by_context = pass->context_verdicts[samples->contexts[row]];
    uint32_t first = by_stack && by_context ? LC_MIN(by_stack, by_context) : by_stack | by_context;
    pass->last_verdict = LC_MAX(pass->last_verdict, first);
    if (!first) selection->idle += pass->weights[row];
}

static void sum_samples(lc_selection *selection, const lc_query *query, sieve *pass, lc_cost *stack_costs) {
    const lc_profile *profile = selection->profile;
    const lc_samples *samples = &profile->samples;
    lc_metric_id cpu;
    const double *running =
        query->waits_only && lc_profile_find_metric(profile, "cpu", &cpu) ? samples->weights[cpu] : NULL;
    uint8_t *fates = fates_of_stacks(pass, profile->stacks.count);
    for (size_t row = 0; pass->weights && row < samples->count; row++) {
        if (row % ROWS_AT_ONCE == 0) fetch_costs(stack_costs, samples, row);
        if (pass->weights[row] == 0 || (running && running[row] != 0)) continue;
        pass->any_weighed = true;
        if (query->by_time && (samples->times[row] < query->from || samples->times[row] >= query->to)) continue;
        pass->any_in_time = true;
        lc_stack_id stack = samples->stacks[row];
        lc_context_id context = samples->contexts[row];
        uint8_t cause = fates[stack];
        if (cause == LEFT_OUT || pass->context_verdicts[context]) {
            leave_out(selection, pass, row);
            continue;
        }
        lc_cost cost = {pass->weights[row], LC_MAX(samples->counts[row], 1U)};
        /* A moment holds its stack until that has a node. */
        if (query->keeps_moments)
            LC_PUSH(selection->moments, (lc_moment){samples->times[row], cost.value, (uint32_t)row, stack});
        if (selection->passed) selection->passed[row] = cost.value;
        lc_cost_add(&stack_costs[stack], cost);
        lc_cost_add(&selection->context_costs[context], cost);
        lc_cost_add(&selection->cost, cost);
        selection->context_causes[context].of[cause] += cost.value;
        selection->causes.of[cause] += cost.value;
    }
    free(fates);
}

static void list_rows(lc_selection *selection, const lc_query *query, const sieve *pass) {
    const lc_profile *profile = selection->profile;
    for (size_t row = 0; row < profile->samples.count; row++) {
        lc_sample sample = lc_samples_get(&profile->samples, row);
        bool dropped = (query->by_time && (sample.time < query->from || sample.time >= query->to)) ||
                       pass->stack_verdicts[sample.stack] || pass->context_verdicts[sample.context] ||
                       (pass->reasons[sample.stack].idle && !pass->keeps_idle);
        if (!dropped) LC_PUSH(selection->rows, row);
    }
}

/* No edge tells which of its cost lies under some frame, so none is kept once stacks are filtered. */
static void choose_edges(lc_selection *selection, const sieve *pass) {
    const lc_profile *profile = selection->profile;
    lc_metric_id metric;
    if (!profile->edges.count || !lc_profile_find_metric(profile, selection->metric, &metric)) return;
    for (size_t id = 0; id < profile->stacks.count; id++) {
        if (!pass->stack_verdicts[id]) continue;
        LC_PUSH(
            selection->warnings,
            lc_format(
                "This profile has no stacks, so the filters see only where a cost arose, and totals leave out calls."));
        return;
    }
    for (size_t i = 0; i < profile->edges.count; i++) {
        lc_edge edge = profile->edges.items[i];
        if (edge.metric == metric && !pass->context_verdicts[edge.context]) LC_PUSH(selection->edges, edge);
    }
}

/* Causes explain time. Of bytes, they would only say that each was allocated. */
static void forget_causes(lc_reason *reasons, size_t count) {
    for (size_t id = 0; id < count; id++) reasons[id] = (lc_reason){.root = reasons[id].root};
}

/* Memory that was given back is no cost. Returns how many samples are left. */
static uint64_t drop_settled(lc_cost *costs, size_t count) {
    uint64_t left = 0;
    for (size_t i = 0; i < count; i++) {
        if (costs[i].value == 0) costs[i].samples = 0;
        left += costs[i].samples;
    }
    return left;
}

static char *why_empty(const lc_selection *selection, const lc_query *query, const sieve *pass) {
    const char *nothing = lc_measure_words_for(selection->measure)->nothing;
    if (pass->all_settled && query->by_time) return lc_format("All that was allocated in that time was also freed.");
    if (nothing && (pass->all_settled || !pass->any_weighed)) return lc_format("%s", nothing);
    if (!pass->any_weighed) return lc_format("This profile has no %s samples.", selection->metric);
    if (!pass->any_in_time)
        return lc_format("No sample is left after --time: the recording lasted %.3f s.",
                         (double)selection->profile->info.duration / 1e9);
    if (selection->idle != 0) return lc_format("Only idle threads are left. --all shows them.");
    const lc_filter *filter = &query->filters.items[pass->last_verdict - 1];
    return lc_format("No sample is left after --%s %s.", lc_filter_name(filter->kind), filter->text);
}

/* A subtree's size gives each child its place, so no walk is needed. */
static void lay_out_nodes(lc_selection *selection, const lc_reason *reasons, const lc_cost *stack_costs) {
    const lc_stack *stacks = selection->profile->stacks.items;
    size_t count = selection->profile->stacks.count;
    /* `next` holds a stack's size until the stack is placed, and from then on the place of its next child. */
    struct {
        uint32_t node, next;
    } *places = lc_alloc(count, sizeof *places);
    for (size_t id = count - 1; id > 0; id--)
        if (places[id].next || stack_costs[id].samples)
            places[reasons[id].root ? 0 : stacks[id].parent].next += ++places[id].next;
    selection->node_count = places[0].next + 1;
    lc_node *nodes = selection->nodes = lc_alloc(selection->node_count, sizeof *nodes);
    nodes[0] = (lc_node){.end = selection->node_count, .self = stack_costs[0], .total = stack_costs[0].value};
    places[0].next = 1;
    for (size_t id = 1; id < count; id++) {
        if (!places[id].next) continue;
        lc_stack_id parent = reasons[id].root ? 0 : stacks[id].parent;
        uint32_t node = places[parent].next, end = places[parent].next += places[id].next;
        nodes[node] = (lc_node){stacks[id].frame,  places[parent].node, end,
                                reasons[id].cause, stack_costs[id],     stack_costs[id].value};
        places[id].node = node;
        if (selection->stack_nodes) selection->stack_nodes[id] = node;
        places[id].next = node + 1;
    }
    for (uint32_t node = selection->node_count - 1; node > 0; node--)
        nodes[nodes[node].parent].total += nodes[node].total;
    for (size_t i = 0; i < selection->moments.count; i++)
        selection->moments.items[i].node = places[selection->moments.items[i].node].node;
    free(places);
}

static void prepare_for_ranks(lc_selection *selection) {
    const lc_profile *profile = selection->profile;
    uint32_t count = lc_count_ranks(profile);
    if (count < 2) return;
    selection->rank_count = count;
    selection->passed = lc_alloc(profile->samples.count, sizeof *selection->passed);
    selection->stack_nodes = lc_alloc(profile->stacks.count, sizeof *selection->stack_nodes);
}

/* Takes over the verdicts. */
static void keep_for_spans(lc_selection *selection, const lc_query *query, const sieve *pass) {
    lc_span_sieve *spans = &selection->spans;
    *spans = lc_every_span(selection->profile);
    if (query->by_time) spans->from = query->from, spans->to = query->to;
    if (selection->profile->samples.spans.count) {
        spans->stack_verdicts = pass->stack_verdicts;
        spans->context_verdicts = pass->context_verdicts;
    } else {
        free(pass->stack_verdicts);
        free(pass->context_verdicts);
    }
}

static int64_t duration_kept(const lc_profile *profile, const lc_query *query) {
    if (!query->by_time) return profile->info.duration;
    int64_t from = LC_MAX(query->from, 0), to = LC_MIN(query->to, profile->info.duration);
    return to > from ? to - from : 0;
}

bool lc_select(const lc_profile *profile, const lc_query *query, lc_selection *selection, lc_error *error) {
    *selection =
        (lc_selection){.profile = profile, .by_time = query->by_time, .duration = duration_kept(profile, query)};
    if (query->by_time && query->metric && lc_measure_named(query->metric) == LC_MEASURE_PEAK)
        return lc_fail(error, "the peak is one moment, so --time does not apply. For what was live at T seconds, use "
                              "--metric leaked-bytes --time :T");
    if (query->by_time && profile->samples.totals_only)
        return lc_fail(error, "--time needs the time of each sample, and this profile has only totals");
    sieve pass = {0};
    /* No other metric has kernels. */
    const char *metric = !query->metric && query->by == LC_BY_KERNEL ? "gpu" : query->metric;
    if (choose_metric(selection, metric, &pass.weights, error) && lc_mark_frames(selection, query, error)) {
        pass.reasons = lc_find_reasons(selection);
        pass.stack_verdicts = lc_filter_stacks(selection, query, pass.reasons, error);
    }
    if (!pass.stack_verdicts) {
        free(pass.reasons);
        lc_selection_free(selection);
        return false;
    }
    if (lc_measure_words_for(selection->measure)->phrase) forget_causes(pass.reasons, profile->stacks.count);
    pass.context_verdicts = lc_filter_contexts(selection, query);
    selection->context_costs = lc_alloc(profile->contexts.count, sizeof *selection->context_costs);
    selection->context_causes = lc_alloc(profile->contexts.count, sizeof *selection->context_causes);
    pass.keeps_idle = query->all || lc_asks_for_cause(query, LC_CAUSE_SPIN);
    lc_cost *stack_costs = lc_alloc(profile->stacks.count, sizeof *stack_costs);
    prepare_for_ranks(selection);
    sum_samples(selection, query, &pass, stack_costs);
    if (lc_is_balance(selection->measure) && selection->cost.samples) {
        drop_settled(selection->context_costs, profile->contexts.count);
        selection->cost.samples = drop_settled(stack_costs, profile->stacks.count);
        pass.all_settled = !selection->cost.samples;
    }
    if (query->keeps_rows) list_rows(selection, query, &pass);
    choose_edges(selection, &pass);
    keep_for_spans(selection, query, &pass);
    lay_out_nodes(selection, pass.reasons, stack_costs);
    free(pass.reasons);
    free(stack_costs);
    if (!selection->cost.samples && !query->needs_no_samples)
        LC_PUSH(selection->warnings, why_empty(selection, query, &pass));
    return true;
}

lc_frame_id lc_span_place(const lc_selection *selection, const lc_span *span) {
    const lc_stack *stacks = selection->profile->stacks.items;
    for (lc_stack_id stack = span->stack; stack; stack = stacks[stack].parent)
        if (selection->marks[stacks[stack].frame].mine && selection->profile->frames.items[stacks[stack].frame].line)
            return stacks[stack].frame;
    return lc_context_zone(selection->profile, span->context);
}

void lc_selection_free(lc_selection *selection) {
    for (size_t i = 0; i < selection->warnings.count; i++) free(selection->warnings.items[i]);
    LC_ARRAY_FREE(selection->warnings);
    LC_ARRAY_FREE(selection->moments);
    LC_ARRAY_FREE(selection->rows);
    LC_ARRAY_FREE(selection->edges);
    free(selection->nodes);
    free(selection->context_costs);
    free(selection->context_causes);
    free(selection->passed);
    free(selection->stack_nodes);
    free(selection->marks);
    free(selection->spans.stack_verdicts);
    free(selection->spans.context_verdicts);
    *selection = (lc_selection){0};
}
