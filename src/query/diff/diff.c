#include "query/diff/diff.h"

#include <math.h>
#include <string.h>

#include "query/diff/noise.h"

/* With no name, the default. NULL if the run has none such. */
static const lc_metric *metric_of(const lc_profile *run, const char *name) {
    lc_metric_id id = 0;
    return (name ? lc_profile_find_metric(run, name, &id) : run->metrics.count) ? &run->metrics.items[id] : NULL;
}

bool lc_share_metric(const lc_join *join, const char *name) {
    const lc_metric *old = metric_of(&join->runs[LC_OLD], name), *new = metric_of(&join->runs[LC_NEW], name);
    return old && new && old->name == new->name && old->unit == new->unit;
}

static const char *describe_metric(lc_arena *arena, const lc_profile *run, const char *name) {
    const lc_metric *metric = metric_of(run, name) ? metric_of(run, name) : metric_of(run, NULL);
    if (!metric) return "nothing";
    return lc_arena_format(arena, "%s (in %s)", lc_profile_text(run, metric->name), lc_profile_text(run, metric->unit));
}

static bool check_metrics(const lc_join *join, const char *name, lc_error *error) {
    if (lc_share_metric(join, name)) return true;
    const lc_profile *old = &join->runs[LC_OLD], *new = &join->runs[LC_NEW];
    const char *shared = NULL;
    for (size_t i = new->metrics.count; i-- > 0;)
        if (lc_share_metric(join, lc_profile_text(new, new->metrics.items[i].name)))
            shared = lc_profile_text(new, new->metrics.items[i].name);
    lc_arena texts = {0};
    bool is_unknown = name && !metric_of(old, name) && !metric_of(new, name);
    lc_error_set(error, "%s: the old profile has %s, and the new one has %s. %s%s",
                 is_unknown ? lc_arena_format(&texts, "neither run has the metric '%s'", name) : "the metrics differ",
                 describe_metric(&texts, old, name), describe_metric(&texts, new, name),
                 shared ? "They can be compared with --metric " : "Record both in the same way", shared ? shared : "");
    lc_arena_free(&texts);
    return false;
}

/* The run's samples, with their variances as the metric's weights. `diff` reads only totals, and the page and the TUI
   keep every sample. A row at the threshold must get one verdict in all of them, so totals are always what counts,
   unless the query needs times. */
static lc_samples weigh_by_variance(const lc_join_input *input, lc_metric_id metric, bool by_time) {
    lc_profile source = *input->profile;
    lc_samples totals = {.totals_only = true}, weighed = {0};
    if (!by_time && !source.samples.totals_only) {
        lc_samples_add_all(&totals, &source.samples);
        source.samples = totals;
    }
    const lc_samples *samples = &source.samples;
    lc_variances variances = lc_find_variances(&source, samples->weights[metric]);
    for (size_t row = 0; row < samples->count; row++) {
        lc_weight weights[LC_MAX_METRICS];
        size_t count = lc_samples_weights(samples, row, weights);
        for (size_t i = 0; i < count; i++)
            if (weights[i].metric == metric)
                weights[i].value = lc_variance_of(&variances, samples, samples->weights[metric], row);
        lc_sample sample = lc_samples_get(samples, row);
        sample.stack = input->stacks[sample.stack];
        sample.context = input->contexts[sample.context];
        lc_samples_add(&weighed, sample, weights, count);
    }
    lc_variances_free(&variances);
    lc_samples_free(&totals);
    return weighed;
}

/* Variances add up as costs do, so the same query over them gives that of every row and branch. */
static bool select_run(const lc_join *join, int which, const lc_query *query, lc_diff_run *run, lc_error *error) {
    const lc_profile *profile = &join->runs[which];
    if (!lc_select(profile, query, &run->costs, error)) return false;
    lc_metric_id metric = (lc_metric_id)(metric_of(profile, query->metric) - profile->metrics.items);
    if (!lc_is_sampled(profile, metric)) return true;
    run->noise = lc_alloc(1, sizeof *run->noise);
    *run->noise = *profile;
    run->noise->samples = weigh_by_variance(&join->inputs[which], metric, query->by_time);
    return lc_select(run->noise, query, &run->variances, error);
}

static double step_of(const lc_change *change, int run) {
    return change->cost[run] == 0 ? 0 : fabs(change->variance[run] / change->cost[run]);
}

/* A run that has no sample of a row might have had them of its usual weight, or of the weight that the other has. */
static lc_estimate estimate_of(const lc_diff *diff, const lc_change *change, int run) {
    if (change->cost[run] != 0 || !diff->runs[run].noise) return (lc_estimate){change->cost[run], step_of(change, run)};
    return (lc_estimate){0, fmax(step_of(&diff->total, run), step_of(change, !run))};
}

/* Bonferroni's bound holds however the rows depend on each other, as a caller and its callee do. */
static void judge(const lc_diff *diff, lc_change *change, size_t family) {
    double chance = lc_chance_of_gap(estimate_of(diff, change, LC_OLD), estimate_of(diff, change, LC_NEW));
    change->significant = chance * (double)LC_MAX(family, (size_t)1) < LC_FALSE_ALARMS;
}

static bool charges_callers(const lc_selection *selection) {
    for (uint32_t index = 1; index < selection->node_count; index++) {
        const lc_node *node = &selection->nodes[index];
        if (node->parent && node->self.samples && selection->marks[node->frame].role == LC_ROLE_CALLED) return true;
    }
    return false;
}

/* Without stacks a line is not charged for its libraries, so the same work would seem to have moved. */
static bool check_shapes(const lc_diff *diff, lc_error *error) {
    for (int run = 0; run < LC_RUN_COUNT; run++)
        if (diff->runs[run].costs.edges.count && charges_callers(&diff->runs[!run].costs))
            return lc_fail(error,
                           "the %s profile has no stacks, so its lines leave out the library code that those of the "
                           "other take in. They can be compared with --all",
                           run == LC_OLD ? "old" : "new");
    return true;
}

bool lc_select_diff(const lc_join *join, const lc_query *query, lc_diff *diff, lc_error *error) {
    *diff = (lc_diff){.join = join};
    if (!check_metrics(join, query->metric, error)) return false;
    for (int run = 0; run < LC_RUN_COUNT; run++) {
        if (!select_run(join, run, query, &diff->runs[run], error)) {
            lc_diff_free(diff);
            return false;
        }
        diff->total.cost[run] = diff->runs[run].costs.cost.value;
        diff->total.variance[run] = diff->runs[run].variances.cost.value;
    }
    judge(diff, &diff->total, 1);
    if (check_shapes(diff, error)) return true;
    lc_diff_free(diff);
    return false;
}

void lc_diff_free(lc_diff *diff) {
    for (int run = 0; run < LC_RUN_COUNT; run++) {
        lc_profile *noise = diff->runs[run].noise;
        if (noise) lc_samples_free(&noise->samples);
        lc_selection_free(&diff->runs[run].costs);
        lc_selection_free(&diff->runs[run].variances);
        free(noise);
    }
    *diff = (lc_diff){0};
}

static void add_groups(lc_diff_groups *rows, lc_map *keys, const lc_selection *selection, lc_grouping by, int run,
                       bool are_variances) {
    lc_groups groups = lc_group_by(selection, by);
    for (size_t i = 0; i < groups.count; i++) {
        const lc_group *group = &groups.items[i];
        uint32_t *index = lc_map_at(keys, lc_group_key(selection->profile, group, by));
        if (!*index && are_variances) continue;
        if (!*index) {
            LC_PUSH(*rows, (lc_diff_group){.frame = group->frame, .context = group->context});
            *index = (uint32_t)rows->count;
        }
        lc_diff_group *row = &rows->items[*index - 1];
        (are_variances ? row->self.variance : row->self.cost)[run] = group->self.value;
        (are_variances ? row->total.variance : row->total.cost)[run] = group->total;
        if (!are_variances && run == LC_OLD) row->old_frame = group->frame;
        if (!are_variances && run == LC_NEW) row->causes = group->causes;
    }
    LC_ARRAY_FREE(groups);
}

lc_diff_groups lc_diff_by(const lc_diff *diff, lc_grouping by) {
    lc_diff_groups rows = {0};
    LC_RESERVE(rows, 1);
    lc_map keys = {0};
    for (int run = LC_NEW; run >= LC_OLD; run--) {
        add_groups(&rows, &keys, &diff->runs[run].costs, by, run, false);
        if (diff->runs[run].noise) add_groups(&rows, &keys, &diff->runs[run].variances, by, run, true);
    }
    lc_map_free(&keys);
    size_t with_self = 0;
    for (size_t i = 0; i < rows.count; i++)
        with_self += rows.items[i].self.cost[LC_OLD] != 0 || rows.items[i].self.cost[LC_NEW] != 0;
    for (size_t i = 0; i < rows.count; i++) {
        lc_change *total = &rows.items[i].total;
        /* An edge does not say of how many samples it is made. */
        for (int run = 0; run < LC_RUN_COUNT; run++)
            if (diff->runs[run].costs.edges.count) total->variance[run] = total->cost[run] * step_of(&diff->total, run);
        judge(diff, &rows.items[i].self, with_self);
        judge(diff, total, rows.count);
    }
    return rows;
}

typedef struct {
    lc_diff_tree merged;
    lc_frame_numbers numbers;
    lc_map children;
} grafting;

static void graft(grafting *work, const lc_selection *selection, int run, bool are_variances) {
    lc_tree tree = lc_call_tree(selection, LC_TREE_TOP_DOWN), *into = &work->merged.tree;
    uint32_t *places = lc_alloc(tree.count, sizeof *places);
    for (uint32_t id = 0; id < tree.count; id++) {
        const lc_branch *branch = &tree.items[id];
        if (id) {
            uint32_t parent = places[branch->parent];
            uint32_t number = branch->frame ? lc_frame_number(&work->numbers, branch->frame) : 0;
            uint32_t *child = lc_map_at(&work->children, lc_pair(parent, number));
            if (!*child) {
                *child = (uint32_t)into->count;
                LC_PUSH(*into, (lc_branch){.frame = branch->frame, .parent = parent});
                LC_PUSH(work->merged.changes, (lc_change){0});
            }
            places[id] = *child;
        }
        lc_change *change = &work->merged.changes.items[places[id]];
        (are_variances ? change->variance : change->cost)[run] += branch->total.value;
        if (are_variances) continue;
        lc_branch *sum = &into->items[places[id]];
        sum->self += branch->self;
        sum->recursion = LC_MAX(sum->recursion, branch->recursion);
        lc_cost_add(&sum->total, branch->total);
    }
    free(places);
    lc_tree_free(&tree);
}

lc_diff_tree lc_diff_tree_of(const lc_diff *diff) {
    grafting work = {.numbers = lc_frame_numbers_for(&diff->runs[LC_NEW].costs)};
    LC_EXTEND(work.merged.tree, 1);
    LC_EXTEND(work.merged.changes, 1);
    for (int run = LC_NEW; run >= LC_OLD; run--) {
        graft(&work, &diff->runs[run].costs, run, false);
        if (diff->runs[run].noise) graft(&work, &diff->runs[run].variances, run, true);
    }
    lc_link_branches(&work.merged.tree);
    work.merged.changes.items[0] = diff->total;
    for (size_t id = 1; id < work.merged.changes.count; id++)
        judge(diff, &work.merged.changes.items[id], work.merged.changes.count - 1);
    lc_frame_numbers_free(&work.numbers);
    lc_map_free(&work.children);
    return work.merged;
}

void lc_diff_tree_free(lc_diff_tree *tree) {
    lc_tree_free(&tree->tree);
    LC_ARRAY_FREE(tree->changes);
}
