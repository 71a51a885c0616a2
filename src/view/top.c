#include "view/top.h"

#include <math.h>

#include "query/groups/group.h"
#include "view/order.h"
#include "view/wrappers.h"

/* The report leaves out rows below this share, once it has a few and they cover enough. */
#define SMALLEST_HIGHLIGHT 0.005
#define ENOUGH_COVERED 0.8
/* A profile is flat if its first few statements cover less than this, and as many functions that much more. */
#define FLAT_COVER 0.4
#define BETTER_COVER 1.25
/* It keeps a row that has more than this share of a side metric. */
#define LARGE_SIDE_SHARE 0.25
enum { FEWEST_HIGHLIGHTS = 3, FIRST_FEW = 5 };

static lc_label label_of(lc_top_view *view, const lc_group *group) {
    if (group->statement.first) return lc_label_statement(&view->labeller, group->frame, group->statement);
    return lc_groups_frames(view->by) ? lc_label_frame(&view->labeller, group->frame, view->by)
                                      : lc_label_context(&view->labeller, group->context, view->by);
}

static void add_row(lc_top_view *view, const lc_group *group) {
    lc_top_row row = {
        .self = group->self, .causes = group->causes, .rank_stats = group->rank_stats, .total = group->total};
    row.margin = lc_margin_of(&view->selection->sampling, group->self);
    row.label = label_of(view, group);
    row.frame = group->frame;
    if (group->mostly_in && (group->frame || !view->of_compilation))
        row.mostly_in = lc_profile_text(view->selection->profile, group->mostly_in);
    row.key = lc_group_key(view->selection->profile, group, view->by);
    lc_side_metric_values(&view->side_metrics, row.key, row.side_metrics);
    LC_PUSH(view->rows, row);
}

static void leave_out(lc_top_view *view, const lc_group *group) {
    view->left_out += group->self.samples > 0;
    view->left_out_cost += group->self.value;
}

static lc_top_view empty_view(const lc_selection *selection, const lc_query *query, lc_grouping by) {
    return (lc_top_view){.selection = selection,
                         .by = by == LC_BY_STATEMENT ? LC_BY_LINE : by,
                         .grouping = by,
                         .side_metrics = lc_find_side_metrics(selection, query, by),
                         .of_compilation = selection->cost.value != 0 &&
                                           selection->causes.of[LC_CAUSE_COMPILE] == selection->cost.value,
                         .labeller = lc_labeller_for(selection)};
}

/* They come sorted by self. */
static void sort_groups(lc_top_view *view, lc_groups *groups, lc_order order) {
    if (order.column <= LC_SORT_SELF && !order.reversed) return;
    lc_sort_key *keys = lc_alloc(groups->count, sizeof *keys);
    for (size_t i = 0; i < groups->count; i++) {
        const lc_group *each = &groups->items[i];
        lc_label label = order.column == LC_SORT_NAME ? label_of(view, each) : (lc_label){0};
        keys[i] = lc_sort_key_for(order, each->self.value, each->total, &each->causes, &label);
    }
    lc_sort_rows(groups->items, sizeof *groups->items, keys, groups->count, order);
    free(keys);
}

static bool exceeds_side_share(const lc_top_view *view, const lc_group *group, double share) {
    return lc_side_metrics_exceed(&view->side_metrics, lc_group_key(view->selection->profile, group, view->by), share);
}

/* The rest is no candidate, since nobody can act on it. */
static size_t count_tied(const lc_top_view *view) {
    const lc_top_row *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < view->rows.count; i++) {
        const lc_top_row *row = &view->rows.items[i];
        if (row->label.is_rest) continue;
        if (!first) first = row;
        if (!row->self.samples ||
            (row != first && lc_can_tell_apart(&view->selection->sampling, first->self, row->self)))
            break;
        count++;
    }
    return count > 1 ? count : 0;
}

/* The time in no loop is not what was asked for. It stays in view, as the last row, so that the rows add up. */
static void put_rest_last(lc_groups *groups, size_t limit) {
    size_t from = 0, to = (limit > 1 ? LC_MIN(limit, groups->count) : groups->count) - 1;
    while (from < groups->count && groups->items[from].frame) from++;
    if (from == groups->count) return;
    lc_group rest = groups->items[from];
    for (; from < to; from++) groups->items[from] = groups->items[from + 1];
    for (; from > to; from--) groups->items[from] = groups->items[from - 1];
    groups->items[to] = rest;
}

/* A group with no sample gets a row if it has more than `notable` of a side metric. */
static lc_top_view top(lc_top_view view, lc_order order, size_t limit, double notable) {
    lc_groups groups = lc_group_with_side_metrics(view.selection, view.grouping, &view.side_metrics, notable);
    sort_groups(&view, &groups, order);
    if (view.by == LC_BY_LOOP) put_rest_last(&groups, limit);
    /* Without stacks, a line that only calls a library has its cost in its total alone. */
    bool all_matter = view.selection->edges.count || order.column == LC_SORT_TOTAL || view.by == LC_BY_PROCESS ||
                      view.by == LC_BY_LOOP;
    for (const lc_group *group = groups.items; group < groups.items + groups.count; group++) {
        bool is_kept = !limit || (view.rows.count < limit &&
                                  (all_matter || group->self.samples || exceeds_side_share(&view, group, notable)));
        (is_kept ? add_row : leave_out)(&view, group);
    }
    if (order.column <= LC_SORT_SELF && !order.reversed) view.tied = count_tied(&view);
    LC_ARRAY_FREE(groups);
    return view;
}

lc_top_view lc_view_top(const lc_selection *selection, lc_grouping by, lc_order order, size_t limit) {
    return top(empty_view(selection, NULL, by), order, limit, INFINITY);
}

lc_top_view lc_view_top_with_side_metrics(const lc_selection *selection, const lc_query *query, size_t limit,
                                          bool unsampled) {
    return top(empty_view(selection, query, query->by), query->order, limit,
               unsampled ? LC_NOTABLE_SIDE_SHARE : INFINITY);
}

void lc_top_add_side_metrics(lc_top_view *view, const lc_query *query) {
    view->side_metrics = lc_find_side_metrics(view->selection, query, view->grouping);
    for (size_t i = 0; i < view->rows.count; i++)
        lc_side_metric_values(&view->side_metrics, view->rows.items[i].key, view->rows.items[i].side_metrics);
}

lc_top_view lc_view_highlights(const lc_selection *selection, const lc_query *query, lc_grouping by, size_t limit) {
    if (by == LC_BY_STATEMENT && selection->nothing_mine) by = LC_BY_FUNCTION;
    lc_top_view view = empty_view(selection, query, by);
    lc_groups groups = lc_group_by(selection, by);
    const lc_group *rest = NULL;
    double whole = fabs(selection->cost.value), covered = 0;
    for (size_t i = 0; i < groups.count; i++) {
        const lc_group *group = &groups.items[i];
        bool matters =
            fabs(group->self.value) >= SMALLEST_HIGHLIGHT * whole ||
            ((view.rows.count < FEWEST_HIGHLIGHTS || covered < ENOUGH_COVERED * whole) && group->self.samples);
        covered += fabs(group->self.value);
        bool is_large = group->self.samples && exceeds_side_share(&view, group, LARGE_SIDE_SHARE);
        if (!group->frame && !group->context)
            rest = group;
        else
            ((matters && view.rows.count < limit) || is_large ? add_row : leave_out)(&view, group);
    }
    if (rest) add_row(&view, rest);
    lc_name_callers_of_wrappers(&view);
    view.tied = count_tied(&view);
    LC_ARRAY_FREE(groups);
    return view;
}

/* The share that the first few groups have, of all but the rest. `count` is how many have a cost. */
static double cover_of_first(const lc_selection *selection, lc_grouping by, size_t *count) {
    lc_groups groups = lc_group_by(selection, by);
    double first = 0, all = 0;
    *count = 0;
    for (const lc_group *group = groups.items; group < groups.items + groups.count; group++) {
        if (!group->frame || !(group->self.value > 0)) continue;
        all += group->self.value;
        if (++*count <= FIRST_FEW) first = all;
    }
    LC_ARRAY_FREE(groups);
    return all > 0 ? first / all : 1;
}

bool lc_is_flat(const lc_selection *selection) {
    if (selection->nothing_mine) return false;
    size_t count;
    double statements = cover_of_first(selection, LC_BY_STATEMENT, &count);
    return statements < FLAT_COVER && cover_of_first(selection, LC_BY_FUNCTION, &count) >= BETTER_COVER * statements &&
           count > 1;
}

char *lc_top_describe_tie(const lc_top_view *view) {
    size_t count = LC_MIN(view->tied, lc_top_named_rows(view));
    if (count < 2) return NULL;
    const lc_top_row *first = view->rows.items + view->rows.items[0].label.is_rest;
    double points = fmin(100 * first->margin / fabs(view->selection->cost.value), 100);
    return lc_format("The first %zu rows are too close to rank: a share may be off by %.*f points.", count,
                     points < 1.5 ? 1 : 0, fmax(points, 0.1));
}

size_t lc_top_named_rows(const lc_top_view *view) {
    return view->rows.count - (view->rows.count && LC_LAST(view->rows).label.is_rest);
}

void lc_top_drop_row(lc_top_view *view) {
    lc_top_row *dropped = &view->rows.items[lc_top_named_rows(view) - 1];
    view->left_out++;
    view->left_out_cost += dropped->self.value;
    *dropped = view->rows.items[--view->rows.count];
}

void lc_top_view_free(lc_top_view *view) {
    LC_ARRAY_FREE(view->rows);
    lc_side_metrics_free(&view->side_metrics);
    lc_labeller_free(&view->labeller);
}
