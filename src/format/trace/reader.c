#include "format/trace/trace.h"

#include "format/common/json.h"
#include "format/trace/events.h"

typedef struct {
    lc_profile *profile;
    lc_trace_events trace;
    lc_map processes;
    lc_nesting_faults faults;
    size_t strays;
} reader;

/* Some writers give a label in place of an id. It then serves as the name, and the id is 0. */
static lc_string identify(reader *in, lc_string id, lc_string name, uint32_t *number) {
    if (!lc_trace_whole_number(lc_trace_word(&in->trace, id), number) && !name) name = id;
    return lc_profile_intern(in->profile, lc_trace_word(&in->trace, name).text);
}

static lc_context_id add_thread(reader *in, const lc_trace_track *from) {
    lc_profile *profile = in->profile;
    uint32_t *known = lc_map_at(&in->processes, from->pid);
    if (!*known) {
        lc_process process = {.rank = -1};
        process.name = identify(in, from->pid, lc_map_get(&in->trace.process_names, from->pid), &process.pid);
        *known = lc_profile_add_process(profile, process);
    }
    lc_thread thread = {.process = *known};
    thread.name = identify(in, from->tid, from->name, &thread.tid);
    return lc_profile_add_context(profile, (lc_context){.thread = lc_profile_add_thread(profile, thread)});
}

static void add_event_spans(reader *in, const lc_trace_track *from, const lc_intervals *intervals,
                            lc_context_id context) {
    for (size_t i = 0; i < intervals->count; i++) {
        const lc_timed_event *timed = &from->events.items[i];
        size_t order = (size_t)llabs(timed->order);
        lc_span span = order < from->details.count ? from->details.items[order] : (lc_span){0};
        span.start = timed->start;
        span.duration = timed->end - timed->start;
        if (timed->kind == LC_EVENT_BEGIN) span.flags |= LC_SPAN_LEFT_OPEN;
        lc_trace_add_span(in->profile, context, intervals->items[i].stack, span);
    }
}

static void add_events(reader *in, lc_trace_track *from, lc_context_id context) {
    /* Times then count from the start of the recording. */
    for (size_t i = 0; i < from->events.count; i++) {
        from->events.items[i].start -= in->trace.origin;
        from->events.items[i].end -= in->trace.origin;
    }
    lc_intervals intervals = lc_nest_events(in->profile, from->events.items, from->events.count, &in->faults);
    lc_metric_id metric;
    bool own = in->trace.metric && in->trace.unit;
    lc_profile_add_metric(in->profile, own ? lc_trace_word(&in->trace, in->trace.metric).text : "time",
                          own ? lc_trace_word(&in->trace, in->trace.unit).text : "us", &metric);
    if (!own) in->profile->metrics.items[metric].flags |= LC_METRIC_EXACT;
    lc_sample_intervals(in->profile, &intervals, context, metric);
    /* Ours stand for samples, and are no invocations. */
    if (!own) add_event_spans(in, from, &intervals, context);
    LC_ARRAY_FREE(intervals);
}

static void add_samples(reader *in, const lc_trace_track *from, lc_context_id context) {
    lc_weight weights[2] = {0}, *count = &weights[0], *time = &weights[1];
    bool is_timed = false;
    for (size_t i = 0; i < from->samples.count; i++) is_timed |= from->samples.items[i].duration > 0;
    if (is_timed) lc_profile_add_metric(in->profile, "js-time", "us", &time->metric);
    lc_profile_add_metric(in->profile, "samples", "samples", &count->metric);
    for (const lc_trace_sample *each = from->samples.items; each < from->samples.items + from->samples.count; each++) {
        lc_sample row = {each->time - in->trace.origin,
                         each->link ? in->trace.links.items[each->link].stack : each->stack, context, 1, 0};
        in->strays += !row.stack;
        count->value = each->weight;
        time->value = each->duration;
        if (row.stack) lc_samples_add(&in->profile->samples, row, weights, 1 + is_timed);
        in->profile->info.duration = LC_MAX(in->profile->info.duration, row.time);
    }
}

/* Events go first, so that theirs is the default metric. */
static void add_tracks(reader *in) {
    lc_resolve_links(in->profile, in->trace.links.items, in->trace.links.count);
    lc_context_id *contexts = lc_alloc(in->trace.tracks.count + 1, sizeof *contexts);
    for (size_t i = 0; i < in->trace.tracks.count; i++) {
        lc_trace_track *thread = &in->trace.tracks.items[i];
        if (thread->events.count || thread->samples.count) contexts[i] = add_thread(in, thread);
        if (thread->events.count) add_events(in, thread, contexts[i]);
    }
    for (size_t i = 0; i < in->trace.tracks.count; i++)
        if (in->trace.tracks.items[i].samples.count) add_samples(in, &in->trace.tracks.items[i], contexts[i]);
    for (size_t i = 0; i < in->trace.tracks.count; i++)
        if (in->trace.tracks.items[i].has_unnested && !contexts[i])
            contexts[i] = add_thread(in, &in->trace.tracks.items[i]);
    lc_unnested_spans_add(&in->trace.unnested, in->profile, contexts, in->trace.origin);
    free(contexts);
}

static void add_notes(const reader *in) {
    lc_profile *profile = in->profile;
    lc_nesting_faults faults = in->faults;
    if (in->trace.untimed)
        lc_import_damage(profile, "Trace events that have no time, and are left out: %zu.", in->trace.untimed);
    if (in->strays)
        lc_import_damage(profile, "Samples that are left out, because the Trace Event file lacks their frame: %zu.",
                         in->strays);
    if (in->trace.unnested.asynchronous)
        lc_profile_add_note(profile, "Asynchronous trace events, which are in the timeline but in no total: %zu.",
                            in->trace.unnested.asynchronous);
    if (faults.never_begun)
        lc_profile_add_note(profile, "Trace events that never began, and are left out: %zu.", faults.never_begun);
    if (faults.never_ended)
        lc_profile_add_note(profile, "Trace events that never ended, and count up to their thread's last event: %zu.",
                            faults.never_ended);
    if (faults.overlapping)
        lc_profile_add_note(profile, "Trace events that overlap without nesting: %zu. The later one has the time.",
                            faults.overlapping);
}

bool lc_is_trace(const void *bytes, size_t length) {
    return lc_json_kind_of(bytes, length) == LC_JSON_TRACE;
}

bool lc_read_trace(lc_profile *profile, const void *bytes, size_t length, lc_error *error) {
    reader in = {.profile = profile};
    lc_error fault;
    bool read = lc_read_trace_events(&in.trace, profile, (lc_text){bytes, length}, &fault) ||
                lc_fail(error, "%s", fault.message);
    if (read) add_tracks(&in);
    read = read && lc_json_conclude(profile, "Trace Event", &fault,
                                    "it has no samples, and no B/E or X event that lasts", error);
    add_notes(&in);
    lc_trace_events_free(&in.trace);
    lc_map_free(&in.processes);
    return read;
}
