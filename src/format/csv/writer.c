#include <string.h>
#include <time.h>

#include "base/map.h"
#include "format/common/exporter.h"
#include "format/csv/csv.h"
#include "query/calls/edges.h"
#include "query/groups/loop_nest.h"

typedef struct {
    lc_thread_id thread;
    lc_frame_id frame;
    size_t last_sample; /* one more than the last that `total` has counted, so that recursion counts once */
    double self, total;
    lc_cost charged;
    lc_causes causes;
    uint32_t last_line, lanes; /* of a loop */
} line_cost;

typedef struct {
    LC_ARRAY(line_cost) lines;
    lc_map rows;
} line_table;

static line_cost *line_for(line_table *table, lc_thread_id thread, lc_frame_id frame) {
    uint32_t *row = lc_map_at(&table->rows, lc_pair(thread, frame));
    if (!*row) {
        LC_PUSH(table->lines, (line_cost){.thread = thread, .frame = frame});
        *row = (uint32_t)table->lines.count;
    }
    return &table->lines.items[*row - 1];
}

static void charge(line_cost *line, const lc_export *out, const lc_export_sample *sample, double value,
                   bool has_causes) {
    uint32_t count = out->selection->profile->samples.counts[sample->row];
    lc_cost_add(&line->charged, (lc_cost){.value = value, .samples = LC_MAX(count, 1U)});
    if (has_causes) line->causes.of[sample->cause] += value;
}

static void add_sample(line_table *table, const lc_export *out, size_t index, double value, bool has_causes) {
    const lc_export_sample *sample = &out->samples.items[index];
    const lc_stack *stacks = out->code->stacks.items;
    lc_thread_id thread = lc_export_context(out, sample)->thread;
    lc_frame_id leaf = stacks[sample->stack].frame, mine = 0;
    for (lc_stack_id at = sample->stack; at; at = stacks[at].parent) {
        line_cost *line = line_for(table, thread, stacks[at].frame);
        if (line->last_sample != index + 1) line->total += value;
        line->last_sample = index + 1;
        if (!mine && out->mine.items[line->frame]) mine = line->frame;
    }
    line_for(table, thread, leaf)->self += value;
    charge(line_for(table, thread, mine ? mine : leaf), out, sample, value, has_causes);
}

/* By loop, a row's frame is the loop's header, or 0 for what is in no loop. */
typedef struct {
    lc_loop_nest nest;
    lc_frame_id *headers; /* by row of the nest: its header among the export's frames */
} exported_loops;

static void add_sample_in_loops(line_table *table, const lc_export *out, const exported_loops *loops, size_t index,
                                double value, bool has_causes) {
    const lc_profile *profile = out->selection->profile;
    const lc_export_sample *sample = &out->samples.items[index];
    lc_thread_id thread = lc_export_context(out, sample)->thread;
    lc_frame_id innermost = 0;
    for (lc_stack_id at = profile->samples.stacks[sample->row]; at; at = profile->stacks.items[at].parent) {
        lc_frame_id frame = profile->stacks.items[at].frame;
        if (out->selection->marks[frame].role != LC_ROLE_SHOWN) continue;
        for (const lc_nested_loop *loop = lc_loop_of_frame(&loops->nest, profile, frame); loop;
             loop = lc_outer_loop(&loops->nest, loop)) {
            line_cost *line = line_for(table, thread, loops->headers[loop - loops->nest.items]);
            if (line->last_sample != index + 1) line->total += value;
            line->last_sample = index + 1;
            line->last_line = loop->last;
            line->lanes = loop->lanes;
            if (!innermost) innermost = line->frame;
        }
    }
    line_cost *line = line_for(table, thread, innermost);
    if (!innermost) line->total += value;
    line->self += value;
    charge(line, out, sample, value, has_causes);
}

/* What one thread cost, in a profile that has edges in the place of stacks. */
typedef struct {
    LC_ARRAY(size_t) samples;
    LC_ARRAY(lc_edge) edges;
} thread_calls;

static void add_calls_of(line_table *table, lc_export *out, lc_metric_id metric, lc_thread_id thread,
                         const thread_calls *calls) {
    const lc_profile *profile = out->selection->profile;
    double *own = lc_alloc(profile->frames.count, sizeof *own);
    for (size_t i = 0; i < calls->samples.count; i++) {
        const lc_export_sample *sample = &out->samples.items[calls->samples.items[i]];
        own[profile->stacks.items[profile->samples.stacks[sample->row]].frame] += lc_export_weight(out, sample, metric);
    }
    double *totals = lc_totals_of_frames(&(lc_call_costs){profile, own, calls->edges.items, calls->edges.count});
    for (lc_frame_id id = 1; id < profile->frames.count; id++)
        if (totals[id] > own[id]) line_for(table, thread, lc_export_frame(out, id))->total += totals[id] - own[id];
    free(totals);
    free(own);
}

static void add_calls(line_table *table, lc_export *out, lc_metric_id metric) {
    const lc_profile *profile = out->selection->profile;
    thread_calls *threads = lc_alloc(profile->threads.count, sizeof *threads);
    for (size_t i = 0; i < out->samples.count; i++)
        LC_PUSH(threads[lc_export_context(out, &out->samples.items[i])->thread].samples, i);
    for (const lc_edge *edge = profile->edges.items; edge < profile->edges.items + profile->edges.count; edge++)
        if (edge->metric == metric && lc_export_keeps_edge(out, edge))
            LC_PUSH(threads[profile->contexts.items[edge->context].thread].edges, *edge);
    for (lc_thread_id id = 0; id < profile->threads.count; id++) {
        if (threads[id].edges.count) add_calls_of(table, out, metric, id, &threads[id]);
        LC_ARRAY_FREE(threads[id].samples);
        LC_ARRAY_FREE(threads[id].edges);
    }
    free(threads);
}

/* A spreadsheet runs a cell that starts like a formula, even between quotes, unless an apostrophe comes first. */
static void put_text(FILE *stream, const char *text) {
    if (*text) {
        char first = text[strspn(text, " ")];
        (void)fputs(first && strchr("=+-@", first) ? "\"'" : "\"", stream);
        for (; *text; text++) {
            if (*text == '"') (void)fputc('"', stream);
            (void)fputc(*text, stream);
        }
        (void)fputc('"', stream);
    }
    (void)fputc(',', stream);
}

static void put_id(FILE *stream, bool known, int64_t number) {
    if (known) (void)fprintf(stream, "%lld", (long long)number);
    (void)fputc(',', stream);
}

static void put_origin(FILE *stream, lc_export *out, lc_thread_id id) {
    const lc_info *info = &out->selection->profile->info;
    const lc_thread *thread = &out->selection->profile->threads.items[id];
    const lc_process *process = &out->selection->profile->processes.items[thread->process];
    char started[32] = "";
    time_t seconds = info->started_at / 1000000000;
    struct tm parts;
    if (seconds > 0 && gmtime_r(&seconds, &parts))
        (void)strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", &parts);
    put_text(stream, started);
    put_text(stream, lc_export_text(out, process->host ? process->host : info->host));
    put_id(stream, thread->process && process->rank >= 0, process->rank);
    put_id(stream, process->pid, process->pid);
    put_text(stream, lc_export_text(out, process->name));
    put_id(stream, thread->tid, thread->tid);
    put_text(stream, lc_export_text(out, thread->name));
}

static void put_line(FILE *stream, lc_export *out, lc_metric_id metric, const line_cost *line) {
    const lc_frame *frame = &out->code->frames.items[line->frame];
    const lc_function *function = lc_frame_function(out->code, line->frame);
    put_origin(stream, out, line->thread);
    put_text(stream, lc_export_metric_name(out, metric));
    put_text(stream, lc_export_metric_unit(out, metric));
    put_text(stream, lc_profile_text(out->code, function->module));
    put_text(stream, lc_profile_text(out->code, function->name));
    put_text(stream, lc_profile_text(out->code, frame->file));
    put_id(stream, frame->line, frame->line);
    (void)fprintf(stream, "%s,%.16g,%.16g", out->mine.items[line->frame] ? "true" : "false", line->self, line->total);
    (void)fprintf(stream, ",%.16g,%llu", line->charged.value, (unsigned long long)line->charged.samples);
    for (int cause = LC_CAUSE_NONE + 1; cause < LC_CAUSE_COUNT; cause++)
        (void)fprintf(stream, ",%.16g", line->causes.of[cause]);
    if (out->selection->by == LC_BY_LOOP) {
        (void)fputc(',', stream);
        put_id(stream, line->last_line, line->last_line);
        if (line->lanes) (void)fprintf(stream, "%u", line->lanes);
    }
    (void)fputc('\n', stream);
}

static int compare_lines(const void *first, const void *second) {
    const line_cost *a = first, *b = second;
    if (a->thread != b->thread) return a->thread < b->thread ? -1 : 1;
    if (!a->frame != !b->frame) return a->frame ? -1 : 1;
    if (a->charged.value != b->charged.value) return a->charged.value > b->charged.value ? -1 : 1;
    return (a->frame > b->frame) - (a->frame < b->frame);
}

/* `loops` is NULL for a row on each line. */
static void put_metric(FILE *stream, lc_export *out, const exported_loops *loops, lc_metric_id metric) {
    line_table table = {0};
    bool has_causes = lc_has_causes(lc_measure_named(lc_export_metric_name(out, metric)));
    for (size_t i = 0; i < out->samples.count; i++) {
        double value = lc_export_weight(out, &out->samples.items[i], metric);
        if (value == 0) continue;
        if (loops)
            add_sample_in_loops(&table, out, loops, i, value, has_causes);
        else
            add_sample(&table, out, i, value, has_causes);
    }
    if (out->selection->edges.count && !loops) add_calls(&table, out, metric);
    if (table.lines.count) qsort(table.lines.items, table.lines.count, sizeof(line_cost), compare_lines);
    for (size_t i = 0; i < table.lines.count && !ferror(stream); i++) {
        const line_cost *line = &table.lines.items[i];
        if (line->self != 0 || line->total != 0 || line->charged.value != 0) put_line(stream, out, metric, line);
    }
    LC_ARRAY_FREE(table.lines);
    lc_map_free(&table.rows);
}

void lc_write_csv(FILE *stream, const lc_selection *selection) {
    (void)fputs("started,host,rank,pid,process,tid,thread,metric,unit,module,function,file,line,mine,"
                "self,total,charged,samples",
                stream);
    for (int cause = LC_CAUSE_NONE + 1; cause < LC_CAUSE_COUNT; cause++)
        (void)fprintf(stream, ",%s", lc_words_for((lc_cause)cause)->name);
    bool by_loop = selection->by == LC_BY_LOOP;
    (void)fputs(by_loop ? ",last_line,lanes\n" : "\n", stream);
    lc_export out = lc_export_new(selection);
    exported_loops loops = {lc_nest_loops(selection->profile), NULL};
    loops.headers = lc_alloc(loops.nest.count, sizeof *loops.headers);
    for (size_t i = 1; by_loop && i < loops.nest.count; i++)
        loops.headers[i] = lc_export_frame(&out, loops.nest.items[i].header);
    for (lc_metric_id metric = 0; metric < lc_export_metric_count(&out); metric++)
        put_metric(stream, &out, by_loop ? &loops : NULL, metric);
    free(loops.headers);
    LC_ARRAY_FREE(loops.nest);
    lc_export_free(&out);
}
