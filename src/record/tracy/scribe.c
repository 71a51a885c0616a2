#include "record/tracy/scribe.h"

#include <inttypes.h>
#include <math.h>

#include "format/importer.h"
#include "os/clock.h"
#include "record/tracy/allocations.h"
#include "record/tracy/kinds.h"

#define LONGEST_CONNECTING (3 * LC_SECOND)

typedef struct {
    int64_t time;
    uint64_t ticket;
} unplaced;

typedef struct {
    uint64_t fiber;
    LC_ARRAY(lc_held_sample) samples;
    LC_ARRAY(unplaced) allocations;
    size_t passed_samples, placed_allocations;
    bool is_listed;
} thread;

/* The first to arrive of a section's two ends. */
typedef struct {
    uint64_t id;
    int64_t time;
    lc_string text;
    bool is_start;
} section_end;

typedef struct {
    const lc_tracy_stream *stream; /* NULL between clients */
    lc_process_id process;
    lc_map rows; /* by tid */
    lc_tracy_kinds kinds;
    lc_tracy_heap *heap; /* or NULL */
    LC_ARRAY(lc_track *) tracks;
    lc_map is_track_listed;
    LC_ARRAY(int64_t) frame_starts; /* by the number of the name; a time, plus one */
    LC_ARRAY(section_end) sections;
    lc_map section_by_id; /* an index, plus one */
    /* Of the last event. */
    uint32_t tid;
    lc_thread_id row;
    lc_track *track;
} client;

struct lc_tracy_scribe {
    lc_profile *profile;
    lc_samples *samples;
    lc_zone_builder *first, *book;
    const char *switches;
    bool takes_allocations;
    LC_ARRAY(thread) threads; /* by row */
    LC_ARRAY(lc_thread_id) waiting;
    int64_t latest;
    client client;
};

static thread *thread_at(lc_tracy_scribe *scribe, lc_thread_id row) {
    LC_EXTEND(scribe->threads, (size_t)row + 1);
    return &scribe->threads.items[row];
}

static thread *list_as_waiting(lc_tracy_scribe *scribe, lc_thread_id row) {
    thread *found = thread_at(scribe, row);
    if (!found->is_listed) LC_PUSH(scribe->waiting, row);
    found->is_listed = true;
    return found;
}

static void hold_sample(void *owner, const lc_held_sample *held) {
    lc_tracy_scribe *scribe = owner;
    thread *of = list_as_waiting(scribe, scribe->profile->contexts.items[held->sample.context].thread);
    LC_PUSH(of->samples, *held);
}

lc_tracy_scribe *lc_tracy_scribe_new(lc_profile *profile, lc_samples *samples, lc_zone_builder *first,
                                     const char *switches, bool takes_allocations) {
    lc_tracy_scribe *scribe = lc_alloc(1, sizeof *scribe);
    *scribe = (lc_tracy_scribe){.profile = profile,
                                .samples = samples,
                                .first = first,
                                .book = lc_zone_builder_new_after(first, hold_sample, scribe),
                                .switches = switches,
                                .takes_allocations = takes_allocations};
    return scribe;
}

/* Says that the thread stays in its fiber and its zones until then. */
static void catch_up(lc_tracy_scribe *scribe, lc_thread_id row, int64_t time) {
    thread *of = &scribe->threads.items[row];
    for (; of->passed_samples < of->samples.count; of->passed_samples++) {
        const lc_held_sample *held = &of->samples.items[of->passed_samples];
        if (held->moment >= time) break;
        lc_zone_builder_add_sample(scribe->book, held, of->fiber);
    }
    for (; of->placed_allocations < of->allocations.count; of->placed_allocations++) {
        unplaced next = of->allocations.items[of->placed_allocations];
        if (next.time >= time) break;
        lc_context context =
            scribe->profile->contexts.items[lc_track_context(lc_zone_track(scribe->book, row, of->fiber))];
        context.thread = row;
        lc_tracy_heap_place(scribe->client.heap, next.ticket, context);
    }
}

static void drop_first(void *items, size_t *count, size_t *dropped, size_t size) {
    *count -= *dropped;
    if (*dropped) memmove(items, (char *)items + *dropped * size, *count * size);
    *dropped = 0;
}

static void settle(lc_tracy_scribe *scribe, int64_t time) {
    for (size_t i = scribe->waiting.count; i-- > 0;) {
        catch_up(scribe, scribe->waiting.items[i], time);
        thread *each = &scribe->threads.items[scribe->waiting.items[i]];
        drop_first(each->samples.items, &each->samples.count, &each->passed_samples, sizeof(lc_held_sample));
        drop_first(each->allocations.items, &each->allocations.count, &each->placed_allocations, sizeof(unplaced));
        if (each->samples.count || each->allocations.count) continue;
        LC_ARRAY_FREE(each->samples);
        LC_ARRAY_FREE(each->allocations);
        each->is_listed = false;
        scribe->waiting.items[i] = scribe->waiting.items[--scribe->waiting.count];
    }
    lc_zone_builder_settle(scribe->book, time);
}

static void meet_client(lc_tracy_scribe *scribe, const lc_tracy_batch *batch) {
    lc_profile *profile = scribe->profile;
    const lc_tracy_welcome *welcome = &batch->stream->welcome;
    client *met = &scribe->client;
    *met = (client){.stream = batch->stream,
                    .kinds = {profile, scribe->first, lc_runtime_of_tracy_client(welcome->program)}};
    if (met->kinds.runtime && batch->is_ours) lc_tracy_vouch_for_switches(&met->kinds, scribe->switches);
    for (lc_process_id id = 1; id < profile->processes.count; id++)
        if (profile->processes.items[id].pid == welcome->pid) met->process = id;
    lc_string name = lc_profile_intern(profile, welcome->program);
    if (!met->process)
        met->process = lc_profile_add_process(profile, (lc_process){(uint32_t)welcome->pid, -1, name, name, 0});
}

/* The row that the thread's samples are in, if it has any. */
static lc_thread_id row_of(lc_tracy_scribe *scribe, uint32_t tid, const char *name) {
    lc_profile *profile = scribe->profile;
    lc_process_id process = scribe->client.process;
    if (!tid) tid = profile->processes.items[process].pid;
    uint32_t *row = lc_map_at(&scribe->client.rows, tid);
    for (size_t id = profile->threads.count; !*row && id-- > 1;)
        if (profile->threads.items[id].tid == tid && profile->threads.items[id].process == process) *row = (uint32_t)id;
    if (!*row) *row = lc_profile_add_thread(profile, (lc_thread){process, tid, lc_profile_intern(profile, name)});
    thread_at(scribe, *row);
    return *row;
}

static void turn_to(lc_tracy_scribe *scribe, uint32_t tid) {
    client *of = &scribe->client;
    of->row = row_of(scribe, of->tid = tid, "");
    of->track = lc_zone_track(scribe->book, of->row, scribe->threads.items[of->row].fiber);
    uint32_t *is_listed = lc_map_at(&of->is_track_listed, (uintptr_t)of->track);
    if (!*is_listed) LC_PUSH(of->tracks, of->track);
    *is_listed = true;
}

static void add_memory_event(lc_tracy_scribe *scribe, const lc_tracy_event *event, int64_t time) {
    if (!scribe->takes_allocations) {
        lc_profile_add_note(scribe->profile,
                            "Tracy's allocations are left out, since --allocs would count them twice.");
        return;
    }
    if (!scribe->client.heap) scribe->client.heap = lc_tracy_heap_new(scribe->profile, scribe->samples);
    uint64_t ticket = lc_tracy_heap_add(scribe->client.heap, event, time);
    if (event->kind != LC_TRACY_ON_ALLOCATION) return;
    thread *of = list_as_waiting(scribe, row_of(scribe, event->thread, ""));
    LC_PUSH(of->allocations, (unplaced){time, ticket});
}

/* A frame has no thread, and is put on the first. */
static void add_frame(lc_tracy_scribe *scribe, const lc_tracy_event *event, int64_t time) {
    client *of = &scribe->client;
    size_t number = event->name ? event->name->number : 0;
    LC_EXTEND(of->frame_starts, number + 1);
    int64_t *started = &of->frame_starts.items[number];
    int64_t start = event->kind == LC_TRACY_ON_FRAME ? time : *started - 1;
    *started = event->kind == LC_TRACY_ON_FRAME_START ? time + 1 : 0;
    if (*started || start < 0) return;
    lc_zone_builder_add_span(scribe->book, row_of(scribe, 0, ""), lc_tracy_kind(&of->kinds, event),
                             (lc_span){.start = start, .duration = time - start});
}

static lc_text text_of(const lc_tracy_event *event) {
    const char *text = (const char *)(event + 1);
    return (lc_text){text, event->text_length ? strnlen(text, event->text_length) : 0};
}

/* Like a frame, a section has no thread. */
static void add_section(lc_tracy_scribe *scribe, section_end start, int64_t end, uint32_t flags) {
    lc_frame_id kind = lc_tracy_kind(&scribe->client.kinds, &(lc_tracy_event){.kind = LC_TRACY_ON_SECTION_ENTER});
    lc_span span = {.start = start.time, .duration = end - start.time, .text = start.text, .flags = flags};
    lc_zone_builder_add_span(scribe->book, row_of(scribe, 0, ""), kind, span);
}

static void add_section_end(lc_tracy_scribe *scribe, const lc_tracy_event *event, int64_t time) {
    client *of = &scribe->client;
    section_end now = {event->value, time, lc_import_text(scribe->profile, text_of(event)),
                       event->kind == LC_TRACY_ON_SECTION_ENTER};
    uint32_t number = lc_map_remove(&of->section_by_id, now.id);
    if (!number) {
        LC_PUSH(of->sections, now);
        *lc_map_at(&of->section_by_id, now.id) = (uint32_t)of->sections.count;
        return;
    }
    section_end *slot = &of->sections.items[number - 1], earlier = *slot;
    *slot = of->sections.items[--of->sections.count];
    if (slot->id != now.id) *lc_map_at(&of->section_by_id, slot->id) = number;
    add_section(scribe, now.is_start ? now : earlier, now.is_start ? earlier.time : time, 0);
}

static void add_moment(lc_tracy_scribe *scribe, const lc_tracy_event *event, int64_t time, lc_text text) {
    lc_span span = {.start = time};
    if (event->kind == LC_TRACY_ON_PLOT) {
        if (!isfinite(event->amount)) return;
        lc_span_set_size(&span, event->amount);
    } else {
        span.text = event->name ? lc_profile_intern(scribe->profile, lc_tracy_text(event->name))
                                : lc_intern_bytes(&scribe->profile->strings, text.text, text.length);
        if (event->value) lc_span_set_color(&span, (uint32_t)event->value);
    }
    lc_zone_builder_add_span(scribe->book, scribe->client.row, lc_tracy_kind(&scribe->client.kinds, event), span);
}

/* Tracy takes black for no colour. */
static void set_color(lc_track *track, uint64_t color) {
    lc_span *span = color ? lc_track_innermost(track) : NULL;
    if (span) lc_span_set_color(span, (uint32_t)color);
}

static void add_thread_event(lc_tracy_scribe *scribe, const lc_tracy_event *event, int64_t time) {
    client *of = &scribe->client;
    if (!of->track || of->tid != event->thread) turn_to(scribe, event->thread);
    lc_text text = text_of(event);
    if (event->kind == LC_TRACY_ON_BEGIN || event->kind == LC_TRACY_ON_END || event->kind == LC_TRACY_ON_FIBER)
        catch_up(scribe, of->row, time);
    switch (event->kind) {
    case LC_TRACY_ON_BEGIN:
        lc_track_begin(scribe->book, of->track, lc_tracy_kind(&of->kinds, event), time);
        if (event->name) set_color(of->track, event->name->color);
        break;
    case LC_TRACY_ON_END: lc_track_end(scribe->book, of->track, 0, time); break;
    case LC_TRACY_ON_TEXT: lc_track_add_text(scribe->book, of->track, text); break;
    case LC_TRACY_ON_COLOR: set_color(of->track, event->value); break;
    case LC_TRACY_ON_SIZE:
        if (lc_track_innermost(of->track)) lc_span_set_size(lc_track_innermost(of->track), event->amount);
        break;
    case LC_TRACY_ON_FIBER:
        scribe->threads.items[of->row].fiber = event->value;
        of->track = NULL;
        break;
    default: add_moment(scribe, event, time, text); break;
    }
}

static void note_ending(const lc_tracy_scribe *scribe, const lc_tracy_stream *stream, uint64_t unmatched_frees) {
    lc_profile *profile = scribe->profile;
    const char *program = stream->welcome.program;
    if (stream->is_broken || !stream->is_over)
        lc_profile_add_note(profile, "The Tracy client of %s %s after %" PRIu64 " events, which are kept.", program,
                            stream->is_broken ? "sent nonsense" : "disconnected", stream->event_count);
    if (stream->crashed) lc_profile_add_note(profile, "The Tracy client of %s reported a crash.", program);
    if (stream->nameless)
        lc_profile_add_note(profile, "The Tracy client of %s never sent %" PRIu64 " of its names.", program,
                            stream->nameless);
    if (unmatched_frees && !stream->welcome.on_demand)
        lc_profile_add_note(profile, "%" PRIu64 " of the frees that Tracy reported had no allocation.",
                            unmatched_frees);
}

static void part_from_client(lc_tracy_scribe *scribe, const lc_tracy_batch *batch) {
    client *gone = &scribe->client;
    /* On a clock that we can read, it lived until now. */
    scribe->latest = LC_MAX(scribe->latest, batch->scale.time);
    for (lc_thread_id row = 0; row < scribe->threads.count; row++) {
        if (scribe->profile->threads.items[row].process == gone->process) catch_up(scribe, row, INT64_MAX);
        scribe->threads.items[row].fiber = 0;
    }
    for (size_t i = 0; i < gone->tracks.count; i++)
        lc_track_end_all(scribe->book, gone->tracks.items[i], scribe->latest);
    for (size_t i = 0; i < gone->sections.count; i++)
        if (gone->sections.items[i].is_start)
            add_section(scribe, gone->sections.items[i], scribe->latest, LC_SPAN_LEFT_OPEN);
    note_ending(scribe, batch->stream, gone->heap ? lc_tracy_heap_close(gone->heap) : 0);
    lc_map_free(&gone->rows);
    lc_map_free(&gone->kinds.by_name);
    lc_map_free(&gone->is_track_listed);
    LC_ARRAY_FREE(gone->tracks);
    LC_ARRAY_FREE(gone->frame_starts);
    LC_ARRAY_FREE(gone->sections);
    lc_map_free(&gone->section_by_id);
    *gone = (client){0};
    lc_tracy_stream_free(batch->stream);
}

/* The allocations go first, to be there when their zones pass. */
void lc_tracy_scribe_add(lc_tracy_scribe *scribe, lc_tracy_batch *batch) {
    if (!scribe->client.stream) meet_client(scribe, batch);
    int64_t whole_until = batch->quiet_until;
    const lc_tracy_events *events = &batch->events;
    for (size_t at = 0; at < events->count; at += lc_tracy_event_slots(&events->items[at])) {
        const lc_tracy_event *event = &events->items[at];
        if (event->kind == LC_TRACY_ON_NEW_THREAD) row_of(scribe, event->thread, lc_tracy_text(event->name));
        if (event->kind >= LC_TRACY_ON_ALLOCATION && event->kind <= LC_TRACY_ON_DISCARD)
            add_memory_event(scribe, event, lc_tracy_time(&batch->scale, event->tick));
    }
    for (size_t at = 0; at < events->count; at += lc_tracy_event_slots(&events->items[at])) {
        const lc_tracy_event *event = &events->items[at];
        int64_t time = event->tick ? lc_tracy_time(&batch->scale, event->tick) : 0;
        scribe->latest = LC_MAX(scribe->latest, time);
        if (event->kind >= LC_TRACY_ON_BEGIN && event->kind <= LC_TRACY_ON_PLOT) add_thread_event(scribe, event, time);
        if (event->kind >= LC_TRACY_ON_FRAME && event->kind <= LC_TRACY_ON_FRAME_END) add_frame(scribe, event, time);
        if (event->kind == LC_TRACY_ON_SECTION_ENTER || event->kind == LC_TRACY_ON_SECTION_LEAVE)
            add_section_end(scribe, event, time);
        if (event->kind == LC_TRACY_ON_CAUGHT_UP) whole_until = LC_MAX(whole_until, time);
    }
    LC_ARRAY_FREE(batch->events);
    settle(scribe, whole_until);
    if (scribe->client.heap) lc_tracy_heap_write(scribe->client.heap);
    if (batch->is_last) part_from_client(scribe, batch);
}

void lc_tracy_scribe_pass_time(lc_tracy_scribe *scribe, int64_t time) {
    if (!scribe->client.stream) settle(scribe, time - LONGEST_CONNECTING);
}

int64_t lc_tracy_scribe_close(lc_tracy_scribe *scribe) {
    int64_t latest = scribe->latest;
    settle(scribe, INT64_MAX);
    lc_zone_builder_close(scribe->book, latest, 0);
    LC_ARRAY_FREE(scribe->threads);
    LC_ARRAY_FREE(scribe->waiting);
    free(scribe);
    return latest;
}
