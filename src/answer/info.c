/* What was recorded, and how well. */
#include <math.h>

#include "answer/views.h"
#include "view/wording/exit_status.h"

static void put_metrics(lc_json_writer *json, const lc_profile *profile, const lc_quality *quality) {
    lc_json_open(json, "metrics", '[');
    for (size_t i = 0; i < profile->metrics.count; i++) {
        lc_json_open(json, NULL, '{');
        lc_json_string(json, "name", profile, profile->metrics.items[i].name);
        lc_json_string(json, "unit", profile, profile->metrics.items[i].unit);
        lc_json_number(json, "total", quality->metric_totals[i]);
        lc_json_flag(json, "estimated", (profile->metrics.items[i].flags & LC_METRIC_ESTIMATED) != 0);
        lc_json_close(json, '}');
    }
    lc_json_close(json, ']');
}

static void put_heap(lc_json_writer *json, const lc_activity *heap) {
    if (!heap->slices.count) {
        lc_json_text(json, "heap", NULL);
        return;
    }
    lc_json_open(json, "heap", '{');
    lc_json_number(json, "from_ns", (double)heap->from);
    lc_json_number(json, "to_ns", (double)heap->to);
    lc_json_flag(json, "estimated", heap->estimated);
    lc_json_open(json, "bytes", '[');
    for (size_t i = 0; i < heap->slices.count; i++) lc_json_number(json, NULL, heap->slices.items[i]);
    lc_json_close(json, ']');
    lc_json_close(json, '}');
}

static void put_processes(lc_json_writer *json, const lc_profile *profile) {
    lc_json_open(json, "processes", '[');
    for (size_t id = 1; id < profile->processes.count; id++) {
        const lc_process *process = &profile->processes.items[id];
        lc_json_open(json, NULL, '{');
        lc_json_known(json, "pid", process->pid);
        lc_json_string(json, "name", profile, process->name);
        lc_json_string(json, "command", profile, process->command);
        lc_json_string(json, "host", profile, process->host);
        lc_json_number(json, "rank", process->rank < 0 ? NAN : (double)process->rank);
        lc_json_close(json, '}');
    }
    lc_json_close(json, ']');
}

static void put_threads(lc_json_writer *json, const lc_profile *profile) {
    lc_json_open(json, "threads", '[');
    for (size_t id = 1; id < profile->threads.count; id++) {
        const lc_thread *thread = &profile->threads.items[id];
        lc_json_open(json, NULL, '{');
        lc_json_known(json, "tid", thread->tid);
        lc_json_known(json, "pid", profile->processes.items[thread->process].pid);
        lc_json_string(json, "name", profile, thread->name);
        lc_json_close(json, '}');
    }
    lc_json_close(json, ']');
}

void lc_json_info(FILE *stream, const lc_profile *profile, const lc_quality *quality, const lc_activity *heap) {
    const lc_info *info = &profile->info;
    lc_json_writer document = lc_json_begin(stream), *json = &document;
    lc_json_string(json, "command", profile, info->command);
    lc_json_string(json, "directory", profile, info->directory);
    lc_json_string(json, "host", profile, info->host);
    lc_json_string(json, "engine", profile, info->engine);
    lc_json_flag(json, "complete", info->complete);
    lc_ending_words ending = lc_describe_ending(info);
    lc_json_number(json, "exit_status", info->ending == LC_ENDED_BY_EXIT ? (double)info->ending_code : NAN);
    lc_json_text(json, "signal", *ending.signal ? ending.signal : NULL);
    lc_json_number(json, "samples", (double)quality->samples);
    lc_json_number(json, "spans", (double)lc_span_count(&profile->samples));
    lc_json_number(json, "lost", (double)info->lost);
    lc_json_number(json, "truncated", (double)quality->truncated);
    lc_json_number(json, "queued_ns", info->cores ? (double)info->queued : NAN);
    lc_json_number(json, "cores", info->cores ? (double)info->cores : NAN);
    lc_json_number(json, "collections", (double)info->collections);
    lc_json_known(json, "rate_hz", quality->rate);
    lc_json_known(json, "asked_rate_hz", info->asked_rate);
    lc_json_known(json, "duration_ns", (double)info->duration);
    lc_json_known(json, "cpu_time_ns", (double)info->cpu_time);
    lc_json_number(json, "uncovered_cpu_ns", info->cpu_time ? quality->uncovered_cpu : NAN);
    put_metrics(json, profile, quality);
    put_heap(json, heap);
    put_processes(json, profile);
    put_threads(json, profile);
    lc_json_open(json, "notes", '[');
    for (size_t i = 0; i < profile->notes.count; i++)
        lc_json_text(json, NULL, lc_profile_text(profile, profile->notes.items[i]));
    lc_json_close(json, ']');
    lc_json_end(json);
}
