#include "columns.h"

lc_columns lc_reply_other_columns(lc_reply *reply, const lc_request *request, lc_grouping by) {
    static const char *const metrics[] = {"cpu", "gpu", "alloc-bytes", "alloc-count"};
    lc_columns columns = {0};
    LC_EXTEND(columns, 1);
    lc_reply_open(reply, "columns", '[');
    for (size_t i = 0; i < LC_COUNT_OF(metrics); i++) {
        const lc_selection *other = lc_request_selection(request, metrics[i]);
        if (!other || other == request->selection || !other->cost.samples) continue;
        if (by == LC_BY_TYPE && !lc_measure_words_for(other->measure)->phrase) continue;
        LC_PUSH(columns, lc_side_metric_of(other, by));
        lc_reply_open(reply, NULL, '{');
        lc_reply_text(reply, "metric", other->metric);
        lc_reply_text(reply, "unit", other->unit);
        lc_reply_flag(reply, "estimated", other->estimated);
        lc_reply_number(reply, "total", other->cost.value);
        lc_reply_close(reply, '}');
    }
    lc_reply_close(reply, ']');
    return columns;
}

lc_columns lc_reply_columns(lc_reply *reply, const lc_request *request, lc_grouping by) {
    lc_columns columns = lc_reply_other_columns(reply, request, by);
    columns.items[0] = lc_side_metric_of(request->selection, by);
    return columns;
}

void lc_columns_free(lc_columns *columns) {
    for (size_t i = 0; i < columns->count; i++) lc_side_metric_free(&columns->items[i]);
    LC_ARRAY_FREE(*columns);
}

static const lc_group *group_in(const lc_side_metric *column, uint64_t key) {
    static const lc_group nothing;
    uint32_t row = lc_map_get(&column->rows, key);
    return row ? &column->groups.items[row - 1] : &nothing;
}

static void put_rank_stats(lc_reply *reply, const lc_rank_stats *rank_stats) {
    if (rank_stats->max <= 0) return;
    lc_reply_open(reply, "ranks", '{');
    lc_reply_number(reply, "min", rank_stats->min);
    lc_reply_number(reply, "mean", rank_stats->mean);
    lc_reply_number(reply, "max", rank_stats->max);
    lc_reply_number(reply, "slowest", rank_stats->slowest);
    lc_reply_close(reply, '}');
}

void lc_reply_costs(lc_reply *reply, const lc_columns *columns, const lc_group *group, uint64_t key) {
    lc_reply_number(reply, "self", group->self.value);
    lc_reply_number(reply, "total", group->total);
    lc_reply_number(reply, "samples", (double)group->self.samples);
    lc_reply_causes(reply, &group->causes);
    put_rank_stats(reply, &group->rank_stats);
    lc_reply_open(reply, "beside", '{');
    for (size_t i = 1; i < columns->count; i++)
        lc_reply_number(reply, columns->items[i].metric, group_in(&columns->items[i], key)->self.value);
    lc_reply_close(reply, '}');
}

void lc_reply_frame_row(lc_reply *reply, const char *name, const lc_columns *columns, lc_labeller *labeller,
                        lc_frame_id frame, lc_grouping by) {
    lc_label label = lc_label_frame(labeller, frame, by);
    lc_reply_open(reply, name, '{');
    lc_reply_label(reply, &label, by);
    uint64_t key = lc_frame_key(labeller->selection->profile, frame, by);
    lc_reply_costs(reply, columns, group_in(columns->items, key), key);
    lc_reply_close(reply, '}');
}
