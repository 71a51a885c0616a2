#include <time.h>

#include "ui/text/draw.h"
#include "view/wording/exit_status.h"
#include "view/wording/units.h"

enum { NAME_WIDTH = 12, MOST_PROCESSES = 8 };

static void put_name(lc_terminal *terminal, const char *name) {
    lc_put_fitted(terminal, LC_DIM, name, NAME_WIDTH, LC_KEEP_START);
}

#define FACT(terminal, name, ...) (put_name(terminal, name), lc_put_line(terminal, LC_PLAIN, __VA_ARGS__))

static void draw_origin(lc_terminal *terminal, const lc_profile *profile) {
    const lc_info *info = &profile->info;
    if (info->origin) FACT(terminal, "format", "%s", lc_profile_text(profile, info->origin));
    if (info->command) FACT(terminal, "command", "%s", lc_profile_text(profile, info->command));
    if (info->directory) FACT(terminal, "folder", "%s", lc_profile_text(profile, info->directory));
    if (info->host) FACT(terminal, "host", "%s", lc_profile_text(profile, info->host));
    time_t seconds = (time_t)(info->started_at / 1000000000);
    struct tm local;
    char date[64];
    if (seconds && localtime_r(&seconds, &local) && strftime(date, sizeof date, "%F %T %Z", &local))
        FACT(terminal, "started", "%s", date);
    if (info->duration) FACT(terminal, "lasted", "%s", lc_value_figure((double)info->duration, "ns").text);
    lc_ending_words ending = lc_describe_ending(info);
    if (*ending.phrase) FACT(terminal, "ended", "%s", ending.phrase);
    FACT(terminal, "complete", "%s", info->complete ? "yes" : "no");
}

static void draw_sampling(lc_terminal *terminal, const lc_profile *profile, const lc_quality *quality) {
    const lc_info *info = &profile->info;
    double samples = (double)quality->samples, lost = (double)info->lost, truncated = (double)quality->truncated;
    if (info->engine) FACT(terminal, "engine", "%s", lc_profile_text(profile, info->engine));
    FACT(terminal, "samples", "%s", lc_count_figure(samples).text);
    if (info->asked_rate)
        FACT(terminal, "rate", "%s for each second of CPU (%s asked for)", lc_count_figure(quality->rate).text,
             lc_count_figure(info->asked_rate).text);
    FACT(terminal, "lost", "%s (%s)", lc_count_figure(lost).text,
         lc_share_figure(lost, LC_MAX(samples + lost, 1)).text);
    FACT(terminal, "truncated", "%s (%s)", lc_count_figure(truncated).text,
         lc_share_figure(truncated, LC_MAX(samples, 1)).text);
    if (lc_span_count(&profile->samples))
        FACT(terminal, "spans", "%s zones, calls, launches, marks and points",
             lc_count_figure((double)lc_span_count(&profile->samples)).text);
    if (info->collections)
        FACT(terminal, "garbage", "%s collection%s", lc_count_figure((double)info->collections).text,
             info->collections == 1 ? "" : "s");
    if (info->cpu_time)
        FACT(terminal, "CPU time", "%s by the kernel's count; no sample covers %s (%s)",
             lc_value_figure((double)info->cpu_time, "ns").text, lc_value_figure(quality->uncovered_cpu, "ns").text,
             lc_share_figure(quality->uncovered_cpu, (double)info->cpu_time).text);
    if (info->cores && !info->queued) FACT(terminal, "cores", "%u", info->cores);
    if (info->cores && info->queued)
        FACT(terminal, "cores", "%u, for which its threads queued %s", info->cores,
             lc_value_figure((double)info->queued, "ns").text);
    for (size_t i = 0; i < profile->metrics.count; i++) {
        const lc_metric *metric = &profile->metrics.items[i];
        FACT(terminal, i ? "" : "metrics", "%s: %s", lc_profile_text(profile, metric->name),
             lc_amount_figure(quality->metric_totals[i], lc_profile_text(profile, metric->unit),
                              metric->flags & LC_METRIC_ESTIMATED)
                 .text);
    }
}

static void draw_processes(lc_terminal *terminal, const lc_profile *profile) {
    size_t count = profile->processes.count - 1;
    FACT(terminal, "threads", "%s", lc_count_figure((double)profile->threads.count - 1).text);
    FACT(terminal, "processes", "%s", lc_count_figure((double)count).text);
    for (size_t id = 1; id <= LC_MIN(count, MOST_PROCESSES); id++) {
        const lc_process *process = &profile->processes.items[id];
        const char *command = lc_profile_text(profile, process->command ? process->command : process->name);
        char *text = process->rank < 0 ? lc_format("%u %s", process->pid, command)
                                       : lc_format("%u (rank %d) %s", process->pid, process->rank, command);
        put_name(terminal, "");
        lc_put_fitted(terminal, LC_PLAIN, text, terminal->width - NAME_WIDTH, LC_KEEP_START);
        lc_end_line(terminal);
        free(text);
    }
    if (count > MOST_PROCESSES) FACT(terminal, "", "and more: see linecost top --by process");
}

void lc_draw_info(lc_terminal *terminal, const lc_profile *profile, const lc_quality *quality,
                  const lc_activity *heap) {
    draw_origin(terminal, profile);
    draw_sampling(terminal, profile, quality);
    if (heap->slices.count) {
        put_name(terminal, "native heap");
        lc_draw_heap(terminal, heap, NAME_WIDTH);
    }
    draw_processes(terminal, profile);
    FACT(terminal, "sources", "%s stored", lc_count_figure((double)profile->sources.count).text);
    for (size_t i = 0; i < profile->notes.count; i++) {
        put_name(terminal, "note");
        lc_put_wrapped(terminal, LC_PLAIN, lc_profile_text(profile, profile->notes.items[i]), NAME_WIDTH);
    }
}
