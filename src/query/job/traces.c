#include "query/job/traces.h"

#include "query/filter/mine.h"
#include "query/metric.h"
#include "query/runtimes.h"

/* A call is long once it spans this many periods. One that no hook reported is known only by a run of samples in it,
   which many short calls can also give, so that needs more. */
enum { PERIODS_IN_A_LONG_CALL = 3, PERIODS_IN_A_LONG_RUN = 8 };

/* What a stack says, in the input's terms. */
typedef struct {
    lc_frame_id line; /* the innermost frame of mine */
    const char *call; /* the outermost call between ranks, or NULL */
} stack_facts;

/* A sample or a communication of a thread that is followed. */
typedef struct {
    int32_t rank;
    int64_t time;
    size_t row;
} timed_row;

typedef LC_ARRAY(timed_row) timed_rows;

typedef struct {
    lc_traces *traces;
    const lc_profile *input;
    lc_placement placement;
    const double *cpu, *wall; /* `wall` may be NULL */
    stack_facts *stacks;
    bool *is_followed; /* by thread */
    LC_ARRAY(lc_step) steps;
    LC_ARRAY(const lc_communication *) calls; /* by step; or NULL */
} tracing;

static const double *weights_of(const lc_profile *profile, lc_measure measure) {
    lc_metric_id id;
    bool has = lc_profile_find_metric(profile, lc_measure_words_for(measure)->name, &id);
    return has ? profile->samples.weights[id] : NULL;
}

static stack_facts *study_stacks(const lc_profile *input) {
    stack_facts *frames = lc_alloc(input->frames.count, sizeof *frames);
    for (lc_frame_id id = 1; id < input->frames.count; id++) {
        if (input->frames.items[id].line && lc_frame_is_mine(input, id))
            frames[id].line = id;
        else
            frames[id].call = lc_call_between_ranks(lc_profile_text(input, lc_frame_function(input, id)->name));
    }
    stack_facts *stacks = lc_alloc(input->stacks.count, sizeof *stacks);
    for (size_t id = 1; id < input->stacks.count; id++) {
        stack_facts outer = stacks[input->stacks.items[id].parent], own = frames[input->stacks.items[id].frame];
        stacks[id] = outer.call ? outer : (stack_facts){own.line ? own.line : outer.line, own.call};
    }
    free(frames);
    return stacks;
}

static lc_thread_id thread_in(const lc_profile *input, lc_context_id context) {
    return input->contexts.items[context].thread;
}

static int32_t rank_of(const lc_profile *input, lc_thread_id thread) {
    lc_process_id process = input->threads.items[thread].process;
    return process ? input->processes.items[process].rank : -1;
}

/* In each process of a rank, the thread that is most often found in a call. False if there is none at all. */
static bool choose_threads(tracing *work) {
    const lc_profile *input = work->input;
    const lc_samples *samples = &input->samples;
    size_t *found = lc_alloc(input->threads.count, sizeof *found);
    for (size_t row = 0; row < samples->count; row++)
        found[thread_in(input, samples->contexts[row])] += work->stacks[samples->stacks[row]].call != NULL;
    for (size_t i = 0; i < samples->communications.count; i++)
        found[thread_in(input, samples->communications.items[i].context)]++;
    found[0] = 0;
    lc_thread_id *best = lc_alloc(input->processes.count, sizeof *best);
    bool any = false;
    for (lc_thread_id id = 1; id < input->threads.count; id++) {
        lc_thread_id *so_far = &best[input->threads.items[id].process];
        if (rank_of(input, id) < 0 || found[id] <= found[*so_far]) continue;
        work->is_followed[*so_far] = false;
        work->is_followed[id] = any = true;
        *so_far = id;
    }
    free(best);
    free(found);
    return any;
}

static int by_rank_and_time(const void *left, const void *right) {
    const timed_row *a = left, *b = right;
    if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
    if (a->time != b->time) return a->time < b->time ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

static void add_row(const tracing *work, timed_rows *rows, lc_context_id context, int64_t time, size_t row) {
    lc_thread_id thread = thread_in(work->input, context);
    if (work->is_followed[thread] && time >= 0 && time < LC_LATEST_SPAN)
        LC_PUSH(*rows, (timed_row){rank_of(work->input, thread), time, row});
}

static void sort_rows(timed_rows *rows) {
    for (size_t i = 1; i < rows->count; i++) {
        if (by_rank_and_time(&rows->items[i - 1], &rows->items[i]) < 0) continue;
        qsort(rows->items, rows->count, sizeof *rows->items, by_rank_and_time);
        return;
    }
}

static uint32_t site_of(tracing *work, lc_frame_id line, const char *call) {
    lc_traces *traces = work->traces;
    lc_frame frame = work->input->frames.items[line];
    lc_site site = {lc_profile_intern(traces->merged, lc_profile_text(work->input, frame.file)), frame.line,
                    lc_profile_intern(traces->merged, call)};
    if (!site.file && !site.call) return 0;
    uint32_t *number = lc_map_at(&traces->lines, lc_pair(site.file, site.line));
    if (!*number) *number = (uint32_t)traces->lines.count;
    uint32_t *id = lc_map_at(&traces->site_ids, lc_pair(*number, site.call));
    if (*id) return *id;
    *id = (uint32_t)traces->sites.count;
    LC_PUSH(traces->sites, site);
    LC_EXTEND(traces->bytes, traces->sites.count);
    return *id;
}

static void note_bytes(lc_byte_range *range, uint64_t bytes) {
    if (!range->most) range->least = bytes;
    range->least = LC_MIN(range->least, bytes);
    range->most = LC_MAX(range->most, bytes);
}

/* `call` is the reported one that the sample lies in, or NULL. The job's start and end count as a rank's own work. */
static void add_step(tracing *work, size_t row, const lc_communication *call) {
    const lc_profile *input = work->input;
    if (call && (call->meeting == LC_FIRST_MEETING || call->meeting == LC_LAST_MEETING || !call->name)) call = NULL;
    stack_facts facts = work->stacks[input->samples.stacks[row]];
    const char *name = call ? lc_profile_text(input, call->name) : facts.call;
    bool is_blocked = work->cpu[row] <= 0;
    lc_step step = {input->samples.times[row], (float)LC_MIN(is_blocked ? work->wall[row] : work->cpu[row], 1e18),
                    site_of(work, facts.line, name),
                    .flags = (name ? LC_STEP_IN_CALL : 0) | (is_blocked ? LC_STEP_BLOCKED : 0)};
    if (call) step.peers = lc_profile_intern(work->traces->merged, lc_profile_text(input, call->peers));
    if (call && call->bytes) note_bytes(&work->traces->bytes.items[step.site], call->bytes);
    LC_PUSH(work->steps, step);
    LC_PUSH(work->calls, call);
}

static double period_of(const tracing *work) {
    double sum = 0, count = 0;
    for (const lc_step *step = work->steps.items; step < work->steps.items + work->steps.count; step++) {
        if (step->flags & LC_STEP_BLOCKED) continue;
        sum += step->length;
        count++;
    }
    return count > 0 ? LC_MIN(LC_MAX(sum / count, 1e3), 1e9) : 1e6;
}

static void mark_long_calls(tracing *work, double period) {
    lc_step *steps = work->steps.items;
    const lc_communication **calls = work->calls.items;
    for (size_t first = 0, end; first < work->steps.count; first = end) {
        end = first + 1;
        if (!(steps[first].flags & LC_STEP_IN_CALL)) continue;
        while (end < work->steps.count && calls[end] == calls[first] && steps[end].site == steps[first].site) end++;
        int64_t length = (calls[first] ? calls[first]->end : steps[end - 1].time) - steps[first].time;
        if ((double)length < period * (calls[first] ? PERIODS_IN_A_LONG_CALL : PERIODS_IN_A_LONG_RUN)) continue;
        for (size_t i = first; i < end; i++)
            steps[i].flags |=
                LC_STEP_IN_LONG_CALL | (steps[i].time - steps[first].time > length / 2 ? LC_STEP_IN_SECOND_HALF : 0);
    }
}

/* A last step with no length tells a rank that sleeps from one that has ended. */
static void spool_trace(tracing *work, int32_t rank) {
    lc_traces *traces = work->traces;
    lc_rank_trace trace = {work->placement.job, rank, period_of(work), traces->spooled, work->steps.count + 1};
    mark_long_calls(work, trace.period);
    int64_t end = LC_MAX(LC_LAST(work->steps).time, LC_MIN(work->input->info.duration, LC_LATEST_SPAN));
    LC_PUSH(work->steps, (lc_step){.time = end});
    int64_t next_call = LC_LATEST_SPAN;
    for (lc_step *step = work->steps.items + work->steps.count; step-- > work->steps.items;) {
        step->time = lc_place_time(work->placement, step->time);
        if (step->flags & LC_STEP_IN_CALL)
            next_call = step->time;
        else
            step->until_call = (float)(next_call - step->time);
    }
    traces->has_failed |= !traces->spool.append(traces->spool.owner, work->steps.items, trace.size * sizeof(lc_step));
    traces->spooled += trace.size;
    LC_PUSH(traces->ranks, trace);
    work->steps.count = work->calls.count = 0;
}

static void trace_ranks(tracing *work) {
    const lc_samples *samples = &work->input->samples;
    timed_rows rows = {0}, calls = {0};
    for (size_t row = 0; row < samples->count; row++)
        if (work->cpu[row] > 0 || (work->wall && work->wall[row] > 0))
            add_row(work, &rows, samples->contexts[row], samples->times[row], row);
    for (size_t i = 0; i < samples->communications.count; i++)
        add_row(work, &calls, samples->communications.items[i].context, samples->communications.items[i].end, i);
    sort_rows(&rows);
    sort_rows(&calls);
    for (size_t i = 0, next = 0; i < rows.count; i++) {
        timed_row sample = rows.items[i], probe = {sample.rank, sample.time, 0};
        while (next < calls.count && by_rank_and_time(&calls.items[next], &probe) < 0) next++;
        const lc_communication *call = NULL;
        if (next < calls.count && calls.items[next].rank == sample.rank)
            call = &samples->communications.items[calls.items[next].row];
        /* A wait may lie between the call's `start` and its true beginning, so only its stack can tell. */
        bool may_be_in = work->cpu[sample.row] > 0 || work->stacks[samples->stacks[sample.row]].call;
        add_step(work, sample.row, call && call->start < sample.time && may_be_in ? call : NULL);
        if (i + 1 == rows.count || rows.items[i + 1].rank != sample.rank) spool_trace(work, sample.rank);
    }
    LC_ARRAY_FREE(rows);
    LC_ARRAY_FREE(calls);
}

void lc_traces_add(lc_traces *traces, const lc_profile *input, lc_placement placement) {
    tracing work = {traces, input, placement, weights_of(input, LC_MEASURE_CPU),
                    .wall = weights_of(input, LC_MEASURE_WALL)};
    if (!placement.job || !work.cpu || traces->has_failed) return;
    LC_EXTEND(traces->sites, 1);
    LC_EXTEND(traces->bytes, 1);
    work.stacks = study_stacks(input);
    work.is_followed = lc_alloc(input->threads.count, sizeof *work.is_followed);
    if (choose_threads(&work)) trace_ranks(&work);
    free(work.stacks);
    free(work.is_followed);
    LC_ARRAY_FREE(work.steps);
    LC_ARRAY_FREE(work.calls);
}

void lc_traces_free(lc_traces *traces) {
    LC_ARRAY_FREE(traces->ranks);
    LC_ARRAY_FREE(traces->sites);
    LC_ARRAY_FREE(traces->bytes);
    lc_map_free(&traces->lines);
    lc_map_free(&traces->site_ids);
}

void lc_trace_rewind(lc_trace_reader *reader, const lc_rank_trace *trace) {
    reader->offset = trace->offset;
    reader->left = trace->size;
    reader->at = reader->count = 0;
}

bool lc_trace_next(lc_traces *traces, lc_trace_reader *reader, lc_step *step) {
    if (reader->at == reader->count) {
        uint32_t count = (uint32_t)LC_MIN(reader->left, (uint64_t)LC_STEPS_READ_AT_ONCE);
        if (!count || traces->has_failed) return false;
        traces->has_failed = !traces->spool.read(traces->spool.owner, reader->offset * sizeof *step, reader->steps,
                                                 count * sizeof *step);
        if (traces->has_failed) return false;
        reader->offset += count;
        reader->left -= count;
        reader->at = 0;
        reader->count = count;
    }
    *step = reader->steps[reader->at++];
    return true;
}
