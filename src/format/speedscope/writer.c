#include "format/common/exporter.h"
#include "format/common/time_units.h"
#include "format/json_output.h"
#include "format/speedscope/speedscope.h"

/* The file's frames count from 0, and the export's from 1. */
static void put_frames(yajl_gen json, const lc_profile *code) {
    yajl_gen_map_open(lc_json_key(json, "shared"));
    yajl_gen_array_open(lc_json_key(json, "frames"));
    for (lc_frame_id id = 1; id < code->frames.count; id++) {
        const lc_frame *frame = &code->frames.items[id];
        yajl_gen_map_open(json);
        lc_json_put_text(json, "name", lc_profile_text(code, lc_frame_function(code, id)->name));
        if (frame->file) lc_json_put_text(json, "file", lc_profile_text(code, frame->file));
        if (frame->line) yajl_gen_integer(lc_json_key(json, "line"), frame->line);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
}

static void put_thread_name(yajl_gen json, lc_export *out, lc_thread_id id) {
    const lc_thread *thread = &out->selection->profile->threads.items[id];
    const lc_process *process = &out->selection->profile->processes.items[thread->process];
    lc_buffer name = {0};
    if (thread->process && process->rank >= 0) lc_buffer_format(&name, "rank %d: ", process->rank);
    lc_buffer_add_text(&name, thread->name ? lc_export_text(out, thread->name)
                              : id         ? "thread"
                                           : lc_export_metric_name(out, out->metric));
    if (thread->tid) lc_buffer_format(&name, " (%u)", thread->tid);
    lc_json_put_text(json, "name", lc_buffer_text(&name));
    LC_ARRAY_FREE(name);
}

static const char *unit_word(const char *unit) {
    const lc_time_unit *time = lc_find_time_unit(unit);
    return time ? time->word : strcmp(unit, "bytes") == 0 ? unit : "none";
}

static double put_thread(yajl_gen json, lc_export *out, const lc_timeline_step *steps, size_t count) {
    yajl_gen_map_open(json);
    lc_json_put_text(json, "type", "sampled");
    put_thread_name(json, out, count ? steps->thread : 0);
    lc_json_put_text(json, "unit", unit_word(out->selection->unit));
    yajl_gen_array_open(lc_json_key(json, "samples"));
    lc_stack_path path = {0};
    for (size_t i = 0; i < count; i++) {
        lc_export_path(out, steps[i].stack, &path);
        yajl_gen_array_open(json);
        for (size_t depth = 0; depth < path.count; depth++)
            yajl_gen_integer(json, out->code->stacks.items[path.items[depth]].frame - 1);
        yajl_gen_array_close(json);
    }
    LC_ARRAY_FREE(path);
    yajl_gen_array_close(json);
    yajl_gen_array_open(lc_json_key(json, "weights"));
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        lc_json_put_number(json, steps[i].value);
        total += steps[i].value;
    }
    yajl_gen_array_close(json);
    yajl_gen_integer(lc_json_key(json, "startValue"), 0);
    lc_json_put_number(lc_json_key(json, "endValue"), total);
    yajl_gen_map_close(json);
    return total;
}

/* speedscope draws a run of samples with one stack as one anyway, and the file is far smaller. */
static void join_runs(lc_timeline_steps *steps) {
    size_t kept = 0;
    for (size_t i = 0; i < steps->count; i++) {
        lc_timeline_step step = steps->items[i];
        if (kept && steps->items[kept - 1].thread == step.thread && steps->items[kept - 1].stack == step.stack)
            steps->items[kept - 1].value += step.value;
        else
            steps->items[kept++] = step;
    }
    steps->count = kept;
}

void lc_write_speedscope(FILE *stream, const lc_selection *selection) {
    lc_export out = lc_export_new(selection);
    lc_timeline_steps steps = lc_export_steps(&out);
    join_runs(&steps);
    yajl_gen json = lc_json_start_document(stream);
    lc_json_put_text(json, "$schema", "https://www.speedscope.app/file-format-schema.json");
    lc_json_put_text(json, "exporter", "linecost@" LINECOST_VERSION);
    lc_string command = selection->profile->info.command;
    if (command) lc_json_put_text(json, "name", lc_export_text(&out, command));
    put_frames(json, out.code);
    yajl_gen_array_open(lc_json_key(json, "profiles"));
    if (!steps.count) put_thread(json, &out, NULL, 0);
    double most = 0;
    long long busiest = 0, index = 0;
    for (size_t first = 0, end = 0; first < steps.count && !ferror(stream); first = end, index++) {
        while (end < steps.count && steps.items[end].thread == steps.items[first].thread) end++;
        double total = put_thread(json, &out, steps.items + first, end - first);
        if (total > most) busiest = index;
        most = LC_MAX(most, total);
    }
    yajl_gen_array_close(json);
    yajl_gen_integer(lc_json_key(json, "activeProfileIndex"), busiest);
    lc_json_end_document(json, stream);
    LC_ARRAY_FREE(steps);
    lc_export_free(&out);
}
