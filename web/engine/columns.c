#include "columns.h"

lc_columns lc_page_other_columns(lc_json_writer *json, const lc_page_request *request, lc_grouping by) {
    static const char *const metrics[] = {"cpu", "gpu", "alloc-bytes", "alloc-count"};
    lc_columns columns = {0};
    LC_EXTEND(columns, 1);
    lc_json_open(json, "columns", '[');
    for (size_t i = 0; i < LC_COUNT_OF(metrics); i++) {
        const lc_selection *other = lc_request_selection(request, metrics[i]);
        if (!other || other == request->selection || !other->cost.samples) continue;
        if (by == LC_BY_TYPE && !lc_measure_words_for(other->measure)->phrase) continue;
        LC_PUSH(columns, lc_side_metric_of(other, by));
        lc_json_open(json, NULL, '{');
        lc_json_measure(json, other);
        lc_json_close(json, '}');
    }
    lc_json_close(json, ']');
    return columns;
}

lc_columns lc_page_columns(lc_json_writer *json, const lc_page_request *request, lc_grouping by) {
    lc_columns columns = lc_page_other_columns(json, request, by);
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

void lc_page_costs(lc_json_writer *json, const lc_selection *selection, const lc_columns *columns,
                   const lc_group *group, uint64_t key) {
    lc_json_number(json, "self", group->self.value);
    lc_json_number(json, "total", group->total);
    lc_json_number(json, "samples", (double)group->self.samples);
    lc_page_causes(json, &group->causes);
    if (group->rank_stats.max > 0) lc_json_rank_stats(json, selection->rank_count, &group->rank_stats);
    lc_json_open(json, "beside", '{');
    for (size_t i = 1; i < columns->count; i++)
        lc_json_number(json, columns->items[i].metric, group_in(&columns->items[i], key)->self.value);
    lc_json_close(json, '}');
}

void lc_page_frame_row(lc_json_writer *json, const char *name, const lc_columns *columns, lc_labeller *labeller,
                       lc_frame_id frame, lc_grouping by) {
    lc_label label = lc_label_frame(labeller, frame, by);
    lc_json_open(json, name, '{');
    lc_page_label(json, &label, by);
    uint64_t key = lc_frame_key(labeller->selection->profile, frame, by);
    lc_page_costs(json, labeller->selection, columns, group_in(columns->items, key), key);
    lc_json_close(json, '}');
}
