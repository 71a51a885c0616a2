#include "query/selection.h"

#include "base/shell_word.h"
#include "query/filter/filter.h"
#include "query/filter/pattern.h"
#include "query/groups/ranks.h"
#include "query/selection_cache.h"

/* What decides the fate of a sample. */
typedef struct {
    const lc_stack_cause *stack_causes;
    bool keeps_idle;
    uint32_t *stack_verdicts, *context_verdicts;
    bool any_weighed, any_in_time, all_settled;
    uint32_t last_verdict; /* the filter that dropped the samples that got furthest */
} filter_pass;

/* NULL is the profile's first. Only GPU time has kernels, and only allocations have types. */
static const char *metric_asked_for(const lc_profile *profile, const lc_query *query) {
    if (query->metric) return query->metric;
    if (query->by == LC_BY_KERNEL) return "gpu";
    return query->by == LC_BY_TYPE && lc_profile_measures(profile, LC_MEASURE_ALLOC_BYTES) ? "alloc-bytes" : NULL;
}

static bool choose_metric(lc_selection *selection, const char *name, const double **weights, lc_error *error) {
    const lc_profile *profile = selection->profile;
    lc_metric_id id = 0;
    if (name && !lc_profile_find_metric(profile, name, &id)) {
        if (lc_measure_named(name) == LC_MEASURE_ELAPSED)
            return lc_fail(error, "elapsed needs the moment of each sample of CPU time, which this file does not hold. "
                                  "Record with: linecost run COMMAND");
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
    selection->counts_waits =
        selection->measure == LC_MEASURE_WALL || selection->measure == LC_MEASURE_BLOCKING ||
        (selection->measure == LC_MEASURE_ELAPSED && lc_profile_measures(profile, LC_MEASURE_WALL));
    *weights = profile->samples.weights[id];
    return true;
}

static bool passes(const filter_pass *pass, lc_stack_id stack, lc_context_id context) {
    return !pass->stack_verdicts[stack] && !pass->context_verdicts[context] &&
           (!pass->stack_causes[stack].idle || pass->keeps_idle);
}

static void leave_out(lc_selection *selection, filter_pass *pass, const lc_sum *sum) {
    uint32_t by_stack = pass->stack_verdicts[sum->stack], by_context = pass->context_verdicts[sum->context];
    uint32_t first = by_stack && by_context ? LC_MIN(by_stack, by_context) : by_stack | by_context;
    pass->last_verdict = LC_MAX(pass->last_verdict, first);
    if (!first) selection->idle += sum->cost.value;
}

static void filter_sums(lc_selection *selection, const lc_selection_cache *cache, filter_pass *pass,
                        lc_cost *stack_costs) {
    pass->any_weighed = cache->any_weighed;
    pass->any_in_time = cache->sums.count > 1;
    selection->sampling =
        (lc_sampling){.is_exact = cache->is_exact, .whole_is_known = !lc_measure_words_for(selection->measure)->phrase};
    for (const lc_sum *sum = cache->sums.items + 1; sum < cache->sums.items + cache->sums.count; sum++) {
        lc_cost_add(&selection->sampling.whole, sum->cost);
        if (!passes(pass, sum->stack, sum->context)) {
            leave_out(selection, pass, sum);
            continue;
        }
        uint8_t cause = pass->stack_causes[sum->stack].cause;
        lc_cost_add(&stack_costs[sum->stack], sum->cost);
        lc_cost_add(&selection->context_costs[sum->context], sum->cost);
        lc_cost_add(&selection->cost, sum->cost);
        selection->context_causes[sum->context].of[cause] += sum->cost.value;
        selection->causes.of[cause] += sum->cost.value;
    }
}

/* For the few views that need more than sums. */
static void list_samples(lc_selection *selection, const lc_query *query, const filter_pass *pass) {
    const lc_samples *samples = &selection->profile->samples;
    const lc_sample_scope *scope = &selection->scope;
    for (size_t row = 0; row < samples->count; row++) {
        double share = lc_share_in_time(scope, row, samples->times[row]);
        if (share == 0 || !passes(pass, samples->stacks[row], samples->contexts[row])) continue;
        if (query->keeps_rows) LC_PUSH(selection->rows, row);
        if (!scope->weights || !lc_is_weighed(scope, row)) continue;
        double value = share * scope->weights[row];
        /* A moment holds its stack until that has a node. */
        if (query->keeps_moments)
            LC_PUSH(selection->moments, (lc_moment){samples->times[row], value, (uint32_t)row, samples->stacks[row]});
        if (selection->passed) selection->passed[row] = value;
    }
}

/* No edge tells which of its cost lies under some frame, so none is kept once stacks are filtered. */
static void choose_edges(lc_selection *selection, const filter_pass *pass) {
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

/* See lc_has_causes. */
static lc_stack_cause *without_causes(const lc_stack_cause *stack_causes, size_t count, lc_measure measure) {
    lc_stack_cause *bare = lc_alloc(count, sizeof *bare);
    for (size_t id = 0; id < count; id++) {
        bare[id].root = stack_causes[id].root;
        if (measure != LC_MEASURE_GPU && stack_causes[id].cause == LC_CAUSE_COMPILE) bare[id].cause = LC_CAUSE_COMPILE;
    }
    return bare;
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

static char *explain_empty(const lc_selection *selection, const lc_query *query, const filter_pass *pass) {
    const char *nothing = lc_measure_words_for(selection->measure)->nothing;
    if (pass->all_settled && query->by_time) return lc_format("All that was allocated in that time was also freed.");
    if (nothing && (pass->all_settled || !pass->any_weighed)) return lc_format("%s", nothing);
    if (!pass->any_weighed) return lc_format("This profile has no %s samples.", selection->metric);
    if (!pass->any_in_time)
        return lc_format("No sample is left after --time: the recording lasted %.3f s.",
                         (double)selection->profile->info.duration / 1e9);
    if (selection->idle != 0) return lc_format("Only idle threads are left. --all shows them.");
    const lc_filter *filter = &query->filters.items[pass->last_verdict - 1];
    bool asks_too_much = lc_measure_words_for(selection->measure)->phrase && lc_pattern_is_zone(filter->text);
    lc_buffer sentence = {0};
    lc_buffer_format(&sentence, "No sample is left after --%s ", lc_filter_name(filter->kind));
    lc_write_shell_word(&sentence, filter->text);
    lc_buffer_add_text(&sentence, asks_too_much ? ". Allocations from --allocs do not know Tracy's zones." : ".");
    return lc_buffer_text(&sentence);
}

/* A subtree's size gives each child its place, so no walk is needed. */
static void lay_out_nodes(lc_selection *selection, const lc_stack_cause *stack_causes, const lc_cost *stack_costs) {
    const lc_stack *stacks = selection->profile->stacks.items;
    size_t count = selection->profile->stacks.count;
    /* `next` holds a stack's size until the stack is placed, and from then on the place of its next child. */
    struct {
        uint32_t node, next;
    } *places = lc_alloc(count, sizeof *places);
    for (size_t id = count - 1; id > 0; id--) {
        __builtin_prefetch(&places[stacks[id - LC_MIN(id, (size_t)LC_STACKS_AHEAD)].parent], 1);
        if (places[id].next || stack_costs[id].samples)
            places[stack_causes[id].root ? 0 : stacks[id].parent].next += ++places[id].next;
    }
    selection->node_count = places[0].next + 1;
    lc_node *nodes = selection->nodes = lc_alloc(selection->node_count, sizeof *nodes);
    nodes[0] = (lc_node){.end = selection->node_count, .self = stack_costs[0], .total = stack_costs[0].value};
    places[0].next = 1;
    for (size_t id = 1; id < count; id++) {
        __builtin_prefetch(&places[lc_parent_ahead(selection->profile, id + LC_STACKS_AHEAD)], 1);
        __builtin_prefetch(&nodes[LC_MIN(places[lc_parent_ahead(selection->profile, id)].next, selection->node_count)],
                           1);
        if (!places[id].next) continue;
        lc_stack_id parent = stack_causes[id].root ? 0 : stacks[id].parent;
        uint32_t node = places[parent].next, end = places[parent].next += places[id].next;
        nodes[node] = (lc_node){stacks[id].frame,       places[parent].node, end,
                                stack_causes[id].cause, stack_costs[id],     stack_costs[id].value};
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
}

/* Takes over the verdicts. */
static void keep_for_spans(lc_selection *selection, const lc_query *query, const filter_pass *pass) {
    lc_span_filter *spans = &selection->spans;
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

bool lc_select_with(lc_selection_cache *cache, const lc_profile *profile, const lc_query *query,
                    lc_selection *selection, lc_error *error) {
    *selection = (lc_selection){
        .profile = profile, .by_time = query->by_time, .by = query->by, .duration = duration_kept(profile, query)};
    if (query->by_time && query->metric && lc_measure_named(query->metric) == LC_MEASURE_PEAK)
        return lc_fail(error, "the peak is one moment, so --time does not apply. For what was live at T seconds, use "
                              "--metric leaked-bytes --time :T");
    if (query->by_time && profile->samples.totals_only)
        return lc_fail(error, "--time needs the time of each sample, and this profile has only totals");
    selection->scope = lc_scope_of(profile, query);
    filter_pass pass = {0};
    const char *metric = metric_asked_for(profile, query);
    if (choose_metric(selection, metric, &selection->scope.weights, error) && lc_mark_frames(selection, query, error)) {
        lc_update_stack_causes(cache, selection);
        pass.stack_causes = cache->stack_causes;
        pass.stack_verdicts = lc_filter_stacks(selection, query, pass.stack_causes, error);
    }
    if (!pass.stack_verdicts) {
        lc_selection_free(selection);
        return false;
    }
    lc_stack_cause *bare = NULL;
    if (!lc_has_causes(selection->measure))
        pass.stack_causes = bare = without_causes(cache->stack_causes, profile->stacks.count, selection->measure);
    pass.context_verdicts = lc_filter_contexts(selection, query);
    selection->context_costs = lc_alloc(profile->contexts.count, sizeof *selection->context_costs);
    selection->context_causes = lc_alloc(profile->contexts.count, sizeof *selection->context_causes);
    pass.keeps_idle = query->all || lc_asks_for_cause(query, LC_CAUSE_SPIN);
    lc_cost *stack_costs = lc_alloc(profile->stacks.count, sizeof *stack_costs);
    prepare_for_ranks(selection);
    if (selection->rank_count || profile->instructions.count)
        selection->stack_nodes = lc_alloc(profile->stacks.count, sizeof *selection->stack_nodes);
    lc_sum_samples(cache, profile, selection->scope);
    filter_sums(selection, cache, &pass, stack_costs);
    if (lc_is_balance(selection->measure) && selection->cost.samples) {
        drop_settled(selection->context_costs, profile->contexts.count);
        selection->cost.samples = drop_settled(stack_costs, profile->stacks.count);
        pass.all_settled = !selection->cost.samples;
    }
    if (query->keeps_rows || query->keeps_moments || selection->passed) list_samples(selection, query, &pass);
    choose_edges(selection, &pass);
    keep_for_spans(selection, query, &pass);
    lay_out_nodes(selection, pass.stack_causes, stack_costs);
    free(bare);
    free(stack_costs);
    if (!selection->cost.samples && !query->needs_no_samples)
        LC_PUSH(selection->warnings, explain_empty(selection, query, &pass));
    else if (query->by == LC_BY_LOOP && !profile->loops.count)
        LC_PUSH(selection->warnings,
                lc_format("This profile holds no loops. They are found while linecost records, "
                          "in machine code that has lines of yours; 0.1.0 did not look for them."));
    return true;
}

bool lc_select(const lc_profile *profile, const lc_query *query, lc_selection *selection, lc_error *error) {
    lc_selection_cache cache = {0};
    bool selected = lc_select_with(&cache, profile, query, selection, error);
    lc_selection_cache_free(&cache);
    return selected;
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
