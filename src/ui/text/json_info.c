/* What was recorded, and how well. */
#include <math.h>

#include "ui/text/json.h"
#include "view/wording/exit_status.h"

static void put_metrics(yajl_gen json, const lc_profile *profile, const lc_quality *quality) {
    yajl_gen_array_open(lc_json_key(json, "metrics"));
    for (size_t i = 0; i < profile->metrics.count; i++) {
        yajl_gen_map_open(json);
        lc_json_string_field(json, "name", profile, profile->metrics.items[i].name);
        lc_json_string_field(json, "unit", profile, profile->metrics.items[i].unit);
        lc_json_number_field(json, "total", quality->metric_totals[i]);
        yajl_gen_bool(lc_json_key(json, "estimated"), (profile->metrics.items[i].flags & LC_METRIC_ESTIMATED) != 0);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void put_heap(yajl_gen json, const lc_activity *heap) {
    lc_json_key(json, "heap");
    if (!heap->slices.count) {
        yajl_gen_null(json);
        return;
    }
    yajl_gen_map_open(json);
    lc_json_number_field(json, "from_ns", (double)heap->from);
    lc_json_number_field(json, "to_ns", (double)heap->to);
    yajl_gen_bool(lc_json_key(json, "estimated"), heap->estimated);
    yajl_gen_array_open(lc_json_key(json, "bytes"));
    for (size_t i = 0; i < heap->slices.count; i++) lc_json_figure(json, heap->slices.items[i]);
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
}

static void put_processes(yajl_gen json, const lc_profile *profile) {
    yajl_gen_array_open(lc_json_key(json, "processes"));
    for (size_t id = 1; id < profile->processes.count; id++) {
        const lc_process *process = &profile->processes.items[id];
        yajl_gen_map_open(json);
        lc_json_known_field(json, "pid", process->pid);
        lc_json_string_field(json, "name", profile, process->name);
        lc_json_string_field(json, "command", profile, process->command);
        lc_json_string_field(json, "host", profile, process->host);
        lc_json_number_field(json, "rank", process->rank < 0 ? NAN : (double)process->rank);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void put_threads(yajl_gen json, const lc_profile *profile) {
    yajl_gen_array_open(lc_json_key(json, "threads"));
    for (size_t id = 1; id < profile->threads.count; id++) {
        const lc_thread *thread = &profile->threads.items[id];
        yajl_gen_map_open(json);
        lc_json_known_field(json, "tid", thread->tid);
        lc_json_known_field(json, "pid", profile->processes.items[thread->process].pid);
        lc_json_string_field(json, "name", profile, thread->name);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

void lc_json_info(FILE *stream, const lc_profile *profile, const lc_quality *quality, const lc_activity *heap) {
    const lc_info *info = &profile->info;
    yajl_gen json = lc_json_start_document(stream);
    lc_json_string_field(json, "command", profile, info->command);
    lc_json_string_field(json, "directory", profile, info->directory);
    lc_json_string_field(json, "host", profile, info->host);
    lc_json_string_field(json, "engine", profile, info->engine);
    yajl_gen_bool(lc_json_key(json, "complete"), info->complete);
    lc_ending_words ending = lc_describe_ending(info);
    lc_json_number_field(json, "exit_status", info->ending == LC_ENDED_BY_EXIT ? (double)info->ending_code : NAN);
    lc_json_text_field(json, "signal", *ending.signal ? ending.signal : NULL);
    lc_json_number_field(json, "samples", (double)quality->samples);
    lc_json_number_field(json, "spans", (double)lc_span_count(&profile->samples));
    lc_json_number_field(json, "lost", (double)info->lost);
    lc_json_number_field(json, "truncated", (double)quality->truncated);
    lc_json_number_field(json, "collections", (double)info->collections);
    lc_json_known_field(json, "rate_hz", quality->rate);
    lc_json_known_field(json, "asked_rate_hz", info->asked_rate);
    lc_json_known_field(json, "duration_ns", (double)info->duration);
    lc_json_known_field(json, "cpu_time_ns", (double)info->cpu_time);
    lc_json_number_field(json, "uncovered_cpu_ns", info->cpu_time ? quality->uncovered_cpu : NAN);
    put_metrics(json, profile, quality);
    put_heap(json, heap);
    put_processes(json, profile);
    put_threads(json, profile);
    yajl_gen_array_open(lc_json_key(json, "notes"));
    for (size_t i = 0; i < profile->notes.count; i++)
        lc_json_valid_text(json, lc_profile_text(profile, profile->notes.items[i]));
    lc_json_end_view(json, stream);
}
