#include <math.h>

#include "base/map.h"
#include "format/common/exporter.h"
#include "format/common/time_units.h"
#include "format/json_output.h"
#include "format/trace/span_writer.h"
#include "format/trace/trace.h"

/* Linux gives out no id as large as this. */
enum { FIRST_SPARE_ID = 1 << 22 };

typedef struct {
    lc_export out;
    yajl_gen json;
    const lc_time_unit *unit; /* or NULL, and then one of the metric's is drawn as a microsecond */
    uint32_t *pids;           /* by process */
    lc_map taken;
    uint32_t pid, tid; /* of the thread being written */
    double now;        /* ns, where its last sample ended */
    lc_stack_path open, next;
} writer;

static void start_event(writer *to, const char *phase, const char *name) {
    yajl_gen_map_open(to->json);
    lc_json_put_text(to->json, "ph", phase);
    lc_json_put_text(to->json, "name", name);
    yajl_gen_integer(lc_json_key(to->json, "pid"), to->pid);
    yajl_gen_integer(lc_json_key(to->json, "tid"), to->tid);
}

static void put_name(writer *to, const char *kind, const char *name) {
    if (!*name) return;
    start_event(to, "M", kind);
    yajl_gen_map_open(lc_json_key(to->json, "args"));
    lc_json_put_text(to->json, "name", name);
    yajl_gen_map_close(to->json);
    yajl_gen_map_close(to->json);
}

/* speedscope pairs a beginning with its end by name and arguments, so both have them. */
static void put_edge(writer *to, const char *phase, lc_stack_id stack) {
    const lc_profile *code = to->out.code;
    lc_frame_id id = code->stacks.items[stack].frame;
    const lc_frame *frame = &code->frames.items[id];
    start_event(to, phase, lc_profile_text(code, lc_frame_function(code, id)->name));
    lc_json_put_number(lc_json_key(to->json, "ts"), rint(to->now) / 1e3);
    if (frame->file) {
        yajl_gen_map_open(lc_json_key(to->json, "args"));
        lc_json_put_text(to->json, "file", lc_profile_text(code, frame->file));
        if (frame->line) yajl_gen_integer(lc_json_key(to->json, "line"), frame->line);
        yajl_gen_map_close(to->json);
    }
    yajl_gen_map_close(to->json);
}

static void move_to(writer *to, lc_stack_id stack) {
    lc_export_path(&to->out, stack, &to->next);
    size_t same = 0;
    while (same < to->open.count && same < to->next.count && to->open.items[same] == to->next.items[same]) same++;
    for (; to->open.count > same; to->open.count--) put_edge(to, "E", LC_LAST(to->open));
    for (; same < to->next.count; same++) {
        LC_PUSH(to->open, to->next.items[same]);
        put_edge(to, "B", LC_LAST(to->open));
    }
}

/* An id comes twice after exec, or on two hosts, and a viewer would mix the two tracks. */
static uint32_t unique_id(writer *to, uint32_t scope, uint32_t wanted) {
    uint32_t id = wanted;
    for (uint32_t spare = FIRST_SPARE_ID + (uint32_t)to->taken.count; lc_map_get(&to->taken, lc_pair(scope, id));)
        id = spare++;
    *lc_map_at(&to->taken, lc_pair(scope, id)) = 1;
    return id;
}

static void start_thread(writer *to, lc_thread_id id, const char *title) {
    const lc_thread *thread = &to->out.selection->profile->threads.items[id];
    const lc_process *process = &to->out.selection->profile->processes.items[thread->process];
    bool new_process = !to->pids[thread->process];
    if (new_process) to->pids[thread->process] = unique_id(to, 0, LC_MAX(process->pid, 1U));
    to->pid = to->pids[thread->process];
    to->tid = unique_id(to, to->pid, LC_MAX(thread->tid, 1U));
    to->now = 0;
    if (new_process) {
        lc_buffer name = {0};
        if (thread->process && process->rank >= 0) lc_buffer_format(&name, "rank %d: ", process->rank);
        lc_buffer_add_text(&name, lc_export_text(&to->out, process->name));
        put_name(to, "process_name", lc_buffer_text(&name));
        LC_ARRAY_FREE(name);
    }
    put_name(to, "thread_name", title ? title : lc_export_text(&to->out, thread->name));
}

/* They get tracks of their own, since they need not nest with the samples. */
static void put_spans(writer *to, FILE *stream) {
    lc_span_tracks tracks = lc_find_tracks(&to->out.selection->spans);
    for (size_t i = 0; i < tracks.count && !ferror(stream); i++) {
        const lc_span_track *track = &tracks.items[i];
        const char *name = lc_export_text(&to->out, to->out.selection->profile->threads.items[track->thread].name);
        char *title = track->role == LC_TRACK_TASK     ? lc_format("task %u", track->which)
                      : track->role == LC_TRACK_THREAD ? lc_format("%s (zones)", *name ? name : "thread")
                      : track->role == LC_TRACK_PLOT   ? lc_format("%s", "")
                                                       : lc_format("%s", name);
        start_thread(to, track->thread, title);
        free(title);
        lc_write_trace_spans(&(lc_trace_lane){&to->out, to->json, to->pid, to->tid}, track);
    }
    lc_span_tracks_free(&tracks);
}

/* A step is exactly as long as its weight. A sample of CPU or wall time ends near its time, and a gap shorter than it
   is only jitter. Any other step is a span, which starts at its time. */
static void put_step(writer *to, const lc_timeline_step *step) {
    double length = step->value * (to->unit ? to->unit->nanoseconds : 1e3);
    lc_measure measure = to->out.selection->measure;
    bool sampled = measure == LC_MEASURE_CPU || measure == LC_MEASURE_WALL;
    double start = (double)step->time - (sampled ? length : 0), jitter = sampled && to->open.count ? length : 1;
    if (to->unit && start > to->now + jitter) {
        move_to(to, 0);
        to->now = start;
    }
    move_to(to, step->stack);
    to->now += length;
}

void lc_write_trace(FILE *stream, const lc_selection *selection) {
    writer to = {.out = lc_export_new(selection), .unit = lc_find_time_unit(selection->unit)};
    to.pids = lc_alloc(selection->profile->processes.count, sizeof *to.pids);
    to.json = lc_json_start_document(stream);
    yajl_gen_array_open(lc_json_key(to.json, "traceEvents"));
    lc_timeline_steps steps = lc_export_steps(&to.out);
    for (size_t i = 0; i < steps.count && !ferror(stream); i++) {
        if (!i || steps.items[i].thread != steps.items[i - 1].thread) {
            move_to(&to, 0);
            start_thread(&to, steps.items[i].thread, NULL);
        }
        put_step(&to, &steps.items[i]);
    }
    move_to(&to, 0);
    put_spans(&to, stream);
    yajl_gen_array_close(to.json);
    yajl_gen_map_open(lc_json_key(to.json, "otherData"));
    lc_json_put_text(to.json, "command", lc_export_text(&to.out, selection->profile->info.command));
    lc_json_put_text(to.json, "metric", lc_export_metric_name(&to.out, to.out.metric));
    lc_json_put_text(to.json, "unit", to.unit ? "us" : lc_export_metric_unit(&to.out, to.out.metric));
    yajl_gen_map_close(to.json);
    lc_json_end_document(to.json, stream);
    LC_ARRAY_FREE(steps);
    LC_ARRAY_FREE(to.open);
    LC_ARRAY_FREE(to.next);
    lc_map_free(&to.taken);
    free(to.pids);
    lc_export_free(&to.out);
}
