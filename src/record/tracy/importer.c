#include "record/tracy/importer.h"

#include <inttypes.h>
#include <math.h>

#include "format/common/importer.h"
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

struct lc_tracy_importer {
    lc_profile *profile;
    lc_samples *samples;
    lc_zone_builder *first, *zones;
    const char *switches;
    bool takes_allocations;
    LC_ARRAY(thread) threads; /* by row */
    LC_ARRAY(lc_thread_id) waiting;
    int64_t latest;
    client client;
};

static thread *thread_at(lc_tracy_importer *importer, lc_thread_id row) {
    LC_EXTEND(importer->threads, (size_t)row + 1);
    return &importer->threads.items[row];
}

static thread *list_as_waiting(lc_tracy_importer *importer, lc_thread_id row) {
    thread *found = thread_at(importer, row);
    if (!found->is_listed) LC_PUSH(importer->waiting, row);
    found->is_listed = true;
    return found;
}

static void hold_sample(void *owner, const lc_held_sample *held) {
    lc_tracy_importer *importer = owner;
    thread *of = list_as_waiting(importer, importer->profile->contexts.items[held->sample.context].thread);
    LC_PUSH(of->samples, *held);
}

lc_tracy_importer *lc_tracy_importer_new(lc_profile *profile, lc_samples *samples, lc_zone_builder *first,
                                         const char *switches, bool takes_allocations) {
    lc_tracy_importer *importer = lc_alloc(1, sizeof *importer);
    *importer = (lc_tracy_importer){.profile = profile,
                                    .samples = samples,
                                    .first = first,
                                    .zones = lc_zone_builder_new_after(first, hold_sample, importer),
                                    .switches = switches,
                                    .takes_allocations = takes_allocations};
    return importer;
}

/* Says that the thread stays in its fiber and its zones until then. */
static void catch_up(lc_tracy_importer *importer, lc_thread_id row, int64_t time) {
    thread *of = &importer->threads.items[row];
    for (; of->passed_samples < of->samples.count; of->passed_samples++) {
        const lc_held_sample *held = &of->samples.items[of->passed_samples];
        if (held->moment >= time) break;
        lc_zone_builder_add_sample(importer->zones, held, of->fiber);
    }
    for (; of->placed_allocations < of->allocations.count; of->placed_allocations++) {
        unplaced next = of->allocations.items[of->placed_allocations];
        if (next.time >= time) break;
        lc_context context =
            importer->profile->contexts.items[lc_track_context(lc_zone_track(importer->zones, row, of->fiber))];
        context.thread = row;
        lc_tracy_heap_place(importer->client.heap, next.ticket, context);
    }
}

static void drop_first(void *items, size_t *count, size_t *dropped, size_t size) {
    *count -= *dropped;
    if (*dropped) memmove(items, (char *)items + *dropped * size, *count * size);
    *dropped = 0;
}

static void settle(lc_tracy_importer *importer, int64_t time) {
    for (size_t i = importer->waiting.count; i-- > 0;) {
        catch_up(importer, importer->waiting.items[i], time);
        thread *each = &importer->threads.items[importer->waiting.items[i]];
        drop_first(each->samples.items, &each->samples.count, &each->passed_samples, sizeof(lc_held_sample));
        drop_first(each->allocations.items, &each->allocations.count, &each->placed_allocations, sizeof(unplaced));
        if (each->samples.count || each->allocations.count) continue;
        LC_ARRAY_FREE(each->samples);
        LC_ARRAY_FREE(each->allocations);
        each->is_listed = false;
        importer->waiting.items[i] = importer->waiting.items[--importer->waiting.count];
    }
    lc_zone_builder_settle(importer->zones, time);
}

static void meet_client(lc_tracy_importer *importer, const lc_tracy_batch *batch) {
    lc_profile *profile = importer->profile;
    const lc_tracy_welcome *welcome = &batch->stream->welcome;
    client *met = &importer->client;
    *met = (client){.stream = batch->stream,
                    .kinds = {profile, importer->first, lc_runtime_of_tracy_client(welcome->program)}};
    if (met->kinds.runtime && batch->is_ours) lc_tracy_vouch_for_switches(&met->kinds, importer->switches);
    for (lc_process_id id = 1; id < profile->processes.count; id++)
        if (profile->processes.items[id].pid == welcome->pid) met->process = id;
    lc_string name = lc_profile_intern(profile, welcome->program);
    if (!met->process)
        met->process = lc_profile_add_process(profile, (lc_process){(uint32_t)welcome->pid, -1, name, name, 0});
}

/* The row that the thread's samples are in, if it has any. */
static lc_thread_id row_of(lc_tracy_importer *importer, uint32_t tid, const char *name) {
    lc_profile *profile = importer->profile;
    lc_process_id process = importer->client.process;
    if (!tid) tid = profile->processes.items[process].pid;
    uint32_t *row = lc_map_at(&importer->client.rows, tid);
    for (size_t id = profile->threads.count; !*row && id-- > 1;)
        if (profile->threads.items[id].tid == tid && profile->threads.items[id].process == process) *row = (uint32_t)id;
    if (!*row) *row = lc_profile_add_thread(profile, (lc_thread){process, tid, lc_profile_intern(profile, name)});
    thread_at(importer, *row);
    return *row;
}

static void turn_to(lc_tracy_importer *importer, uint32_t tid) {
    client *of = &importer->client;
    of->row = row_of(importer, of->tid = tid, "");
    of->track = lc_zone_track(importer->zones, of->row, importer->threads.items[of->row].fiber);
    uint32_t *is_listed = lc_map_at(&of->is_track_listed, (uintptr_t)of->track);
    if (!*is_listed) LC_PUSH(of->tracks, of->track);
    *is_listed = true;
}

static void add_memory_event(lc_tracy_importer *importer, const lc_tracy_event *event, int64_t time) {
    if (!importer->takes_allocations) {
        lc_profile_add_note(importer->profile,
                            "Tracy's allocations are left out, since --allocs would count them twice.");
        return;
    }
    if (!importer->client.heap) importer->client.heap = lc_tracy_heap_new(importer->profile, importer->samples);
    uint64_t ticket = lc_tracy_heap_add(importer->client.heap, event, time);
    if (event->kind != LC_TRACY_ON_ALLOCATION) return;
    thread *of = list_as_waiting(importer, row_of(importer, event->thread, ""));
    LC_PUSH(of->allocations, (unplaced){time, ticket});
}

/* A frame has no thread, and is put on the first. */
static void add_frame(lc_tracy_importer *importer, const lc_tracy_event *event, int64_t time) {
    client *of = &importer->client;
    size_t number = event->name ? event->name->number : 0;
    LC_EXTEND(of->frame_starts, number + 1);
    int64_t *started = &of->frame_starts.items[number];
    int64_t start = event->kind == LC_TRACY_ON_FRAME ? time : *started - 1;
    *started = event->kind == LC_TRACY_ON_FRAME_START ? time + 1 : 0;
    if (*started || start < 0) return;
    lc_zone_builder_add_span(importer->zones, row_of(importer, 0, ""), lc_tracy_kind(&of->kinds, event),
                             (lc_span){.start = start, .duration = time - start});
}

static lc_text text_of(const lc_tracy_event *event) {
    const char *text = (const char *)(event + 1);
    return (lc_text){text, event->text_length ? strnlen(text, event->text_length) : 0};
}

/* Like a frame, a section has no thread. */
static void add_section(lc_tracy_importer *importer, section_end start, int64_t end, uint32_t flags) {
    lc_frame_id kind = lc_tracy_kind(&importer->client.kinds, &(lc_tracy_event){.kind = LC_TRACY_ON_SECTION_ENTER});
    lc_span span = {.start = start.time, .duration = end - start.time, .text = start.text, .flags = flags};
    lc_zone_builder_add_span(importer->zones, row_of(importer, 0, ""), kind, span);
}

static void add_section_end(lc_tracy_importer *importer, const lc_tracy_event *event, int64_t time) {
    client *of = &importer->client;
    section_end now = {event->value, time, lc_import_text(importer->profile, text_of(event)),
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
    add_section(importer, now.is_start ? now : earlier, now.is_start ? earlier.time : time, 0);
}

static void add_moment(lc_tracy_importer *importer, const lc_tracy_event *event, int64_t time, lc_text text) {
    lc_span span = {.start = time};
    if (event->kind == LC_TRACY_ON_PLOT) {
        if (!isfinite(event->amount)) return;
        lc_span_set_size(&span, event->amount);
    } else {
        span.text = event->name ? lc_profile_intern(importer->profile, lc_tracy_text(event->name))
                                : lc_intern_bytes(&importer->profile->strings, text.text, text.length);
        if (event->value) lc_span_set_color(&span, (uint32_t)event->value);
    }
    lc_zone_builder_add_span(importer->zones, importer->client.row, lc_tracy_kind(&importer->client.kinds, event),
                             span);
}

/* Tracy takes black for no colour. */
static void set_color(lc_track *track, uint64_t color) {
    lc_span *span = color ? lc_track_innermost(track) : NULL;
    if (span) lc_span_set_color(span, (uint32_t)color);
}

static void add_thread_event(lc_tracy_importer *importer, const lc_tracy_event *event, int64_t time) {
    client *of = &importer->client;
    if (!of->track || of->tid != event->thread) turn_to(importer, event->thread);
    lc_text text = text_of(event);
    if (event->kind == LC_TRACY_ON_BEGIN || event->kind == LC_TRACY_ON_END || event->kind == LC_TRACY_ON_FIBER)
        catch_up(importer, of->row, time);
    switch (event->kind) {
    case LC_TRACY_ON_BEGIN:
        lc_track_begin(importer->zones, of->track, lc_tracy_kind(&of->kinds, event), time);
        if (event->name) set_color(of->track, event->name->color);
        break;
    case LC_TRACY_ON_END: lc_track_end(importer->zones, of->track, 0, time); break;
    case LC_TRACY_ON_TEXT: lc_track_add_text(importer->zones, of->track, text); break;
    case LC_TRACY_ON_COLOR: set_color(of->track, event->value); break;
    case LC_TRACY_ON_SIZE:
        if (lc_track_innermost(of->track)) lc_span_set_size(lc_track_innermost(of->track), event->amount);
        break;
    case LC_TRACY_ON_FIBER:
        importer->threads.items[of->row].fiber = event->value;
        of->track = NULL;
        break;
    default: add_moment(importer, event, time, text); break;
    }
}

static void note_ending(const lc_tracy_importer *importer, const lc_tracy_stream *stream, uint64_t unmatched_frees) {
    lc_profile *profile = importer->profile;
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

static void part_from_client(lc_tracy_importer *importer, const lc_tracy_batch *batch) {
    client *gone = &importer->client;
    /* On a clock that we can read, it lived until now. */
    importer->latest = LC_MAX(importer->latest, batch->scale.time);
    for (lc_thread_id row = 0; row < importer->threads.count; row++) {
        if (importer->profile->threads.items[row].process == gone->process) catch_up(importer, row, INT64_MAX);
        importer->threads.items[row].fiber = 0;
    }
    for (size_t i = 0; i < gone->tracks.count; i++)
        lc_track_end_all(importer->zones, gone->tracks.items[i], importer->latest);
    for (size_t i = 0; i < gone->sections.count; i++)
        if (gone->sections.items[i].is_start)
            add_section(importer, gone->sections.items[i], importer->latest, LC_SPAN_LEFT_OPEN);
    note_ending(importer, batch->stream, gone->heap ? lc_tracy_heap_close(gone->heap) : 0);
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
void lc_tracy_importer_add(lc_tracy_importer *importer, lc_tracy_batch *batch) {
    if (!importer->client.stream) meet_client(importer, batch);
    int64_t whole_until = batch->quiet_until;
    const lc_tracy_events *events = &batch->events;
    for (size_t at = 0; at < events->count; at += lc_tracy_event_slots(&events->items[at])) {
        const lc_tracy_event *event = &events->items[at];
        if (event->kind == LC_TRACY_ON_NEW_THREAD) row_of(importer, event->thread, lc_tracy_text(event->name));
        if (event->kind >= LC_TRACY_ON_ALLOCATION && event->kind <= LC_TRACY_ON_DISCARD)
            add_memory_event(importer, event, lc_tracy_time(&batch->scale, event->tick));
    }
    for (size_t at = 0; at < events->count; at += lc_tracy_event_slots(&events->items[at])) {
        const lc_tracy_event *event = &events->items[at];
        int64_t time = event->tick ? lc_tracy_time(&batch->scale, event->tick) : 0;
        importer->latest = LC_MAX(importer->latest, time);
        if (event->kind >= LC_TRACY_ON_BEGIN && event->kind <= LC_TRACY_ON_PLOT)
            add_thread_event(importer, event, time);
        if (event->kind >= LC_TRACY_ON_FRAME && event->kind <= LC_TRACY_ON_FRAME_END) add_frame(importer, event, time);
        if (event->kind == LC_TRACY_ON_SECTION_ENTER || event->kind == LC_TRACY_ON_SECTION_LEAVE)
            add_section_end(importer, event, time);
        if (event->kind == LC_TRACY_ON_CAUGHT_UP) whole_until = LC_MAX(whole_until, time);
    }
    LC_ARRAY_FREE(batch->events);
    settle(importer, whole_until);
    if (importer->client.heap) lc_tracy_heap_write(importer->client.heap);
    if (batch->is_last) part_from_client(importer, batch);
}

void lc_tracy_importer_pass_time(lc_tracy_importer *importer, int64_t time) {
    if (!importer->client.stream) settle(importer, time - LONGEST_CONNECTING);
}

int64_t lc_tracy_importer_close(lc_tracy_importer *importer) {
    int64_t latest = importer->latest;
    settle(importer, INT64_MAX);
    lc_zone_builder_close(importer->zones, latest, 0);
    LC_ARRAY_FREE(importer->threads);
    LC_ARRAY_FREE(importer->waiting);
    free(importer);
    return latest;
}
