#include "view/timeline/thread_chart.h"

#include "view/flame/graph.h"
#include "view/labels/label.h"
#include "view/wording/units.h"

/* A rank's thread with less of the cost of its busiest one is a helper, and adds nothing to what the rank could do. */
#define HELPER_SHARE 0.05

typedef struct {
    int64_t key; /* its rank, or its thread */
    lc_context_id context;
    double cost;
} busy_thread;

typedef struct {
    busy_thread first;
    uint32_t thread_count;
    size_t end; /* of its moments in `order` */
} member;

typedef struct {
    lc_thread_chart *chart;
    const lc_selection *selection;
    LC_ARRAY(member) members;
    uint32_t *thread_members; /* by thread: its member, plus one; or 0 */
    uint32_t *order;          /* the moments, member after member */
    lc_activity own;          /* of one member, with `own_causes` */
    lc_causes *own_causes, *row_causes;
} charting;

static lc_thread_id thread_of(const lc_selection *selection, const lc_moment *moment) {
    return selection->profile->contexts.items[selection->profile->samples.contexts[moment->row]].thread;
}

static int by_key_and_cost(const void *left, const void *right) {
    const busy_thread *a = left, *b = right;
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    return (a->cost < b->cost) - (a->cost > b->cost);
}

/* In a job, processes that have no rank are left out, as launchers are. */
static void find_members(charting *work) {
    const lc_profile *profile = work->selection->profile;
    busy_thread *threads = lc_arena_alloc(&work->chart->arena, profile->threads.count, sizeof *threads);
    for (lc_context_id id = 1; id < profile->contexts.count; id++) {
        busy_thread *thread = &threads[profile->contexts.items[id].thread];
        thread->cost += work->selection->context_costs[id].value;
        thread->context = id;
    }
    size_t count = 0;
    for (lc_thread_id id = 1; id < profile->threads.count; id++) {
        lc_process_id process = profile->threads.items[id].process;
        int64_t rank = process ? profile->processes.items[process].rank : -1;
        threads[id].key = work->chart->of_ranks ? rank : id;
        if (threads[id].cost > 0 && threads[id].key >= 0) threads[count++] = threads[id];
    }
    qsort(threads, count, sizeof *threads, by_key_and_cost);
    for (const busy_thread *thread = threads; thread < threads + count; thread++) {
        if (thread == threads || thread[-1].key != thread->key) LC_PUSH(work->members, (member){.first = *thread});
        LC_LAST(work->members).thread_count += thread->cost >= HELPER_SHARE * LC_LAST(work->members).first.cost;
        work->thread_members[profile->contexts.items[thread->context].thread] = (uint32_t)work->members.count;
    }
}

static void sort_moments(charting *work) {
    const lc_selection *selection = work->selection;
    size_t *next = lc_alloc(work->members.count + 2, sizeof *next);
    for (size_t i = 0; i < selection->moments.count; i++)
        next[work->thread_members[thread_of(selection, &selection->moments.items[i])] + 1]++;
    next[1] = 0;
    for (size_t i = 0; i < work->members.count; i++) work->members.items[i].end = next[i + 2] += next[i + 1];
    work->order = lc_alloc(selection->moments.count, sizeof *work->order);
    for (size_t i = 0; i < selection->moments.count; i++) {
        uint32_t owner = work->thread_members[thread_of(selection, &selection->moments.items[i])];
        if (owner) work->order[next[owner]++] = (uint32_t)i;
    }
    free(next);
}

static bool is_waiting(const lc_selection *selection, lc_cause cause) {
    return cause == LC_CAUSE_SPIN || cause == LC_CAUSE_LOCK || (cause == LC_CAUSE_SYSTEM && selection->counts_waits);
}

static void add_member(charting *work, lc_chart_row *row, uint32_t index) {
    const lc_selection *selection = work->selection;
    for (size_t i = index ? work->members.items[index - 1].end : 0; i < work->members.items[index].end; i++)
        lc_spread_moment(&work->own, selection, &selection->moments.items[work->order[i]], work->own_causes);
    for (size_t column = 0; column < work->chart->column_count; column++) {
        if (work->own.slices.items[column] == 0) continue;
        double sums[2] = {0, 0};
        for (lc_cause cause = 0; cause < LC_CAUSE_COUNT; cause++)
            sums[is_waiting(selection, cause)] += work->own_causes[column].of[cause];
        /* Half of one thread is enough, since a rank's other threads spin through its serial parts. */
        if (sums[0] * 2 * work->members.items[index].thread_count > sums[0] + sums[1]) {
            row->cells[column].workers++;
            row->cells[column].worker = index;
        }
        lc_causes_add(&work->row_causes[column], &work->own_causes[column]);
        work->own_causes[column] = (lc_causes){0};
        work->own.slices.items[column] = 0;
    }
}

/* Leaves the costs for one thread of the row in its cells. */
static void fill_row(charting *work, lc_chart_row *row) {
    double threads = 0;
    for (uint32_t i = row->members.first; i < row->members.first + row->members.count; i++) {
        add_member(work, row, i);
        threads += work->members.items[i].thread_count;
    }
    for (size_t column = 0; column < work->chart->column_count; column++) {
        lc_chart_cell *cell = &row->cells[column];
        const double *costs = work->row_causes[column].of;
        cell->wait_cause = LC_CAUSE_SPIN;
        for (lc_cause cause = 0; cause < LC_CAUSE_COUNT; cause++) {
            bool waits = is_waiting(work->selection, cause);
            uint8_t *largest = waits ? &cell->wait_cause : &cell->work_cause;
            if (costs[cause] > costs[*largest]) *largest = (uint8_t)cause;
            *(waits ? &cell->wait : &cell->work) += (float)LC_MIN(LC_MAX(costs[cause] / threads, 0), 1e30);
        }
        work->row_causes[column] = (lc_causes){0};
    }
}

static void turn_into_shares(const charting *work) {
    const lc_thread_chart *chart = work->chart;
    bool is_time = lc_samples_last(work->selection);
    float full = is_time ? (float)work->own.to / (float)chart->column_count : 0;
    lc_chart_cell *cells = chart->rows.items->cells, *end = cells + chart->rows.count * chart->column_count;
    for (const lc_chart_cell *cell = cells; !is_time && cell < end; cell++)
        full = LC_MAX(full, cell->work + cell->wait);
    for (lc_chart_cell *cell = cells; full > 0 && cell < end; cell++) {
        float whole = LC_MAX(full, cell->work + cell->wait);
        cell->work /= whole;
        cell->wait /= whole;
    }
}

static void name_members(const charting *work, lc_member_range shown) {
    lc_thread_chart *chart = work->chart;
    lc_labeller labeller = lc_labeller_for(work->selection);
    chart->names = lc_arena_alloc(&chart->arena, chart->member_count, sizeof *chart->names);
    for (uint32_t i = shown.first; i < shown.first + shown.count; i++) {
        busy_thread thread = work->members.items[i].first;
        chart->names[i] =
            chart->of_ranks
                ? lc_arena_format(&chart->arena, "rank %d", (int)thread.key)
                : lc_arena_format(&chart->arena, "%s", lc_label_context(&labeller, thread.context, LC_BY_THREAD).name);
    }
    lc_labeller_free(&labeller);
}

static const char *label_of(const charting *work, lc_member_range band) {
    lc_thread_chart *chart = work->chart;
    uint32_t last = band.first + band.count - 1;
    if (band.count == 1) return chart->names[last];
    if (!chart->of_ranks) return lc_arena_format(&chart->arena, "threads %u-%u", band.first + 1, last + 1);
    return lc_arena_format(&chart->arena, "ranks %d-%d", (int)work->members.items[band.first].first.key,
                           (int)work->members.items[last].first.key);
}

static void fill_chart(charting *work, lc_member_range shown, size_t most_rows) {
    lc_thread_chart *chart = work->chart;
    size_t columns = chart->column_count;
    chart->member_count = (uint32_t)work->members.count;
    if (!shown.count || shown.first >= chart->member_count) shown = (lc_member_range){0, chart->member_count};
    shown.count = LC_MIN(shown.count, chart->member_count - shown.first);
    name_members(work, shown);
    sort_moments(work);
    LC_EXTEND(work->own.slices, columns);
    work->own_causes = lc_alloc(2 * columns, sizeof *work->own_causes);
    work->row_causes = work->own_causes + columns;
    uint32_t band = (uint32_t)((shown.count + most_rows - 1) / most_rows);
    lc_chart_cell *cells = lc_arena_alloc(&chart->arena, most_rows * columns, sizeof *cells);
    for (uint32_t done = 0; done < shown.count; done += band, cells += columns) {
        lc_member_range members = {shown.first + done, LC_MIN(band, shown.count - done)};
        LC_PUSH(chart->rows, (lc_chart_row){members, label_of(work, members), cells});
        fill_row(work, &LC_LAST(chart->rows));
    }
    turn_into_shares(work);
    free(work->order);
    free(work->own_causes);
    LC_ARRAY_FREE(work->own.slices);
}

lc_thread_chart lc_chart_threads(const lc_profile *profile, lc_query query, lc_member_range shown, size_t most_rows,
                                 size_t column_count) {
    lc_thread_chart chart = {.column_count = column_count};
    /* Elapsed time leaves out those who wait, and they are what the chart is for. */
    if (query.metric && lc_measure_named(query.metric) == LC_MEASURE_ELAPSED)
        query.metric = lc_measure_words_for(LC_MEASURE_CPU)->name;
    lc_selection selection;
    if (profile->threads.count <= 2 || !most_rows || !column_count || !lc_select_moments(profile, query, &selection))
        return chart;
    chart.of_ranks = selection.rank_count > 0;
    chart.counts_waits = selection.counts_waits;
    charting work = {&chart, &selection, .own.to = lc_end_of_moments(&selection)};
    work.thread_members = lc_alloc(profile->threads.count, sizeof *work.thread_members);
    if (lc_has_time_order(&selection)) find_members(&work);
    if (work.members.count > 1) fill_chart(&work, shown, most_rows);
    LC_ARRAY_FREE(work.members);
    free(work.thread_members);
    lc_selection_free(&selection);
    return chart;
}

const char *lc_cause_name_in_chart(const lc_thread_chart *chart, lc_cause cause) {
    return !cause ? "work" : (chart->counts_waits ? lc_words_on_waits : lc_words_for)(cause)->name;
}

void lc_describe_cell(lc_buffer *text, const lc_thread_chart *chart, size_t row, size_t column) {
    const lc_chart_row *band = &chart->rows.items[row];
    lc_chart_cell cell = band->cells[column];
    lc_buffer_format(text, "%s:%s", band->label, cell.work > 0 || cell.wait > 0 ? "" : " nothing");
    if (cell.work > 0) lc_buffer_format(text, " work %s", lc_share_figure(cell.work, 1).text);
    if (cell.work > 0 && cell.work_cause)
        lc_buffer_format(text, " (mostly %s)", lc_cause_name_in_chart(chart, cell.work_cause));
    if (cell.wait > 0)
        lc_buffer_format(text, "%s %s %s", cell.work > 0 ? "," : "", lc_cause_name_in_chart(chart, cell.wait_cause),
                         lc_share_figure(cell.wait, 1).text);
    if (band->members.count == 1 || !cell.workers) return;
    if (cell.workers == 1)
        lc_buffer_format(text, "; only %s is at work", chart->names[cell.worker]);
    else
        lc_buffer_format(text, "; %u of %u are at work", cell.workers, band->members.count);
}

void lc_thread_chart_free(lc_thread_chart *chart) {
    LC_ARRAY_FREE(chart->rows);
    lc_arena_free(&chart->arena);
    *chart = (lc_thread_chart){0};
}
