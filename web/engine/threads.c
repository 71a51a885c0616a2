/* A row for each thread or rank, over the whole recording. The fields `columns`, `first` and `count` say what to show.
 */
#include "request.h"
#include "view/timeline/thread_chart.h"

enum { MOST_ROWS = 64, MOST_COLUMNS = 1024 };

static uint32_t field_up_to(const lc_page_request *request, const char *name, uint32_t most) {
    double number = lc_request_number(request, name, 0);
    return number > 0 ? (uint32_t)LC_MIN(number, (double)most) : 0;
}

static lc_thread_chart chart_for(const lc_page_request *request) {
    lc_member_range shown = {field_up_to(request, "first", UINT32_MAX), field_up_to(request, "count", UINT32_MAX)};
    return lc_chart_threads(request->selection->profile, request->query, shown, MOST_ROWS,
                            field_up_to(request, "columns", MOST_COLUMNS));
}

/* Each cell is five floats in the bytes, and one of its row's `texts`. */
static void write_row(const lc_page_request *request, lc_json_writer *json, const lc_thread_chart *chart,
                      size_t index) {
    const lc_chart_row *row = &chart->rows.items[index];
    lc_buffer texts = {0};
    for (size_t column = 0; column < chart->column_count; column++) {
        lc_chart_cell cell = row->cells[column];
        float numbers[] = {cell.work, cell.wait, cell.work_cause, cell.wait_cause, lc_cell_shows_work(cell)};
        lc_buffer_add(request->bytes, numbers, sizeof numbers);
    }
    lc_json_open(json, NULL, '{');
    lc_json_text(json, "label", row->label);
    lc_json_number(json, "first", row->members.first);
    lc_json_number(json, "count", row->members.count);
    lc_json_open(json, "texts", '[');
    for (size_t column = 0; column < chart->column_count; column++, texts.count = 0) {
        lc_describe_cell(&texts, chart, index, column);
        lc_json_text(json, NULL, lc_buffer_text(&texts));
    }
    lc_json_close(json, ']');
    lc_json_close(json, '}');
    LC_ARRAY_FREE(texts);
}

bool lc_answer_threads(const lc_page_request *request, lc_json_writer *json, lc_error *error __attribute__((unused))) {
    lc_thread_chart chart = chart_for(request);
    lc_json_flag(json, "of_ranks", chart.of_ranks);
    lc_json_number(json, "member_count", chart.member_count);
    lc_json_open(json, "causes", '[');
    for (lc_cause cause = 0; cause < LC_CAUSE_COUNT; cause++)
        lc_json_text(json, NULL, cause ? lc_words_for(cause)->name : "none");
    lc_json_close(json, ']');
    lc_json_open(json, "rows", '[');
    for (size_t i = 0; i < chart.rows.count; i++) write_row(request, json, &chart, i);
    lc_json_close(json, ']');
    lc_thread_chart_free(&chart);
    return true;
}
