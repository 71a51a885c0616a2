#include "record/zones/zone_builder.h"

#include <inttypes.h>
#include <string.h>

#include "base/buffer.h"
#include "base/hash.h"
#include "base/map.h"
#include "record/zones/subsystems.h"
#include "record/zones/tallies.h"

enum { REMEMBERED_CHANGES = 16, LONGEST_TEXT = 4096, DEEPEST = 1 << 20 };

typedef struct {
    lc_span span;
    lc_frame_id kind;
    uint64_t handler;
} open_zone;

struct lc_track {
    lc_thread_id thread;
    uint32_t task;
    lc_context_id context; /* of the innermost zone, or 0 */
    bool is_listed;        /* among the busy */
    int64_t time, counted_until;
    LC_ARRAY(open_zone) open;
    size_t too_deep;
    LC_ARRAY(lc_held_sample) held;
    size_t released;
    /* A wait is reported when it is over, which may be after its zone is. */
    struct {
        int64_t until;
        lc_context_id context;
    } earlier[REMEMBERED_CHANGES];
    uint32_t change_count;
};

/* The kind that last began in a context, and the context that it led to. */
typedef struct {
    lc_frame_id kind;
    lc_context_id inner;
} last_step;

struct lc_zone_builder {
    lc_profile *profile;
    lc_samples *samples;
    lc_tallies tallies;
    lc_subsystems subsystems;
    LC_ARRAY(lc_track *) tracks, busy;
    lc_map track_by_key; /* an index, plus one */
    uint32_t last_task;
    LC_ARRAY(last_step) last_steps; /* by context */
    lc_zone_builder *first;         /* or NULL */
    void (*take)(void *owner, const lc_held_sample *sample);
    void *owner;
    uint64_t span_count, unmatched_ends, left_open, too_deep;
};

lc_zone_builder *lc_zone_builder_new(lc_profile *profile, lc_samples *samples, const char *switches) {
    lc_zone_builder *builder = lc_alloc(1, sizeof *builder);
    builder->profile = profile;
    builder->samples = samples;
    builder->subsystems.switches = switches;
    builder->tallies = lc_tallies_for(profile, samples);
    LC_EXTEND(builder->last_steps, 1);
    return builder;
}

lc_zone_builder *lc_zone_builder_new_after(lc_zone_builder *first,
                                           void (*take)(void *owner, const lc_held_sample *sample), void *owner) {
    lc_zone_builder *builder = lc_zone_builder_new(first->profile, first->samples, "");
    builder->first = first;
    first->take = take;
    first->owner = owner;
    return builder;
}

lc_frame_id lc_zone_kind(lc_zone_builder *builder, const char *subsystem, const char *name, lc_string file,
                         uint32_t line, uint32_t flags) {
    lc_profile *profile = builder->profile;
    if (!lc_subsystems_meet(&builder->subsystems, profile, subsystem)) return 0;
    lc_function function = {.name = lc_profile_intern(profile, *name ? name : "(unnamed)"),
                            .module = lc_profile_intern(profile, subsystem),
                            .file = file,
                            .line = line,
                            .flags = flags | LC_FUNCTION_ZONE};
    return lc_profile_add_frame(profile, (lc_frame){lc_profile_add_function(profile, function), file, line, 0});
}

lc_track *lc_zone_track(lc_zone_builder *builder, lc_thread_id thread, uint64_t task) {
    uint64_t key = task ? lc_hash_word(task) + builder->profile->threads.items[thread].process : thread;
    uint32_t *entry = lc_map_at(&builder->track_by_key, key);
    if (!*entry) {
        LC_PUSH(builder->tracks, lc_alloc(1, sizeof(lc_track)));
        *entry = (uint32_t)builder->tracks.count;
        if (task) LC_LAST(builder->tracks)->task = ++(builder->first ? builder->first : builder)->last_task;
    }
    lc_track *track = builder->tracks.items[*entry - 1];
    track->thread = thread;
    return track;
}

static void list_as_busy(lc_zone_builder *builder, lc_track *track) {
    if (!track->is_listed) LC_PUSH(builder->busy, track);
    track->is_listed = true;
}

static lc_stack_id join_paths(lc_profile *profile, lc_stack_id outer, lc_stack_id inner) {
    LC_ARRAY(lc_frame_id) kinds = {0};
    for (; inner; inner = profile->stacks.items[inner].parent) LC_PUSH(kinds, profile->stacks.items[inner].frame);
    while (kinds.count) outer = lc_profile_add_stack(profile, outer, kinds.items[--kinds.count]);
    LC_ARRAY_FREE(kinds);
    return outer;
}

static __attribute__((noinline)) void release(lc_zone_builder *builder, const lc_held_sample *held,
                                              lc_context_id zone) {
    lc_held_sample placed = *held;
    if (zone) {
        lc_context context = builder->profile->contexts.items[held->sample.context];
        context.zones = join_paths(builder->profile, builder->profile->contexts.items[zone].zones, context.zones);
        if (held->answer && !context.task) context.task = builder->profile->contexts.items[zone].task;
        placed.sample.context = lc_profile_add_context(builder->profile, context);
    }
    if (builder->take)
        builder->take(builder->owner, &placed);
    else if (held->answer)
        *held->answer = placed.sample.context;
    else
        lc_samples_add(builder->samples, placed.sample, held->weights, held->weight_count);
}

static void catch_up(lc_zone_builder *builder, lc_track *track, int64_t time) {
    while (track->released < track->held.count && track->held.items[track->released].moment < time)
        release(builder, &track->held.items[track->released++], track->context);
    if (time <= track->counted_until) return;
    if (track->context) lc_tally_time(&builder->tallies, track->context, track->counted_until, time);
    track->counted_until = time;
}

/* Clocks of two processors may differ a little, and zones must nest all the same. */
static int64_t advance(lc_zone_builder *builder, lc_track *track, int64_t time) {
    track->time = time = LC_MAX(time, track->time);
    catch_up(builder, track, time);
    uint32_t slot = track->change_count++ % REMEMBERED_CHANGES;
    track->earlier[slot].until = time;
    track->earlier[slot].context = track->context;
    return time;
}

static lc_context_id add_context(lc_zone_builder *builder, lc_context context) {
    lc_context_id id = lc_profile_add_context(builder->profile, context);
    LC_EXTEND(builder->last_steps, (size_t)id + 1);
    lc_tallies_expect(&builder->tallies, id);
    return id;
}

/* A zone inside its own kind goes back to that one's path, or a recursion that branches would have a path for each
   call. */
static __attribute__((noinline)) lc_context_id step_into(lc_zone_builder *builder, const lc_track *track,
                                                         lc_frame_id kind) {
    lc_profile *profile = builder->profile;
    lc_context_id outer = track->context;
    lc_stack_id path = profile->contexts.items[outer].zones, same = path;
    while (same && profile->stacks.items[same].frame != kind) same = profile->stacks.items[same].parent;
    if (!same) same = lc_profile_add_stack(profile, path, kind);
    lc_context_id inner =
        add_context(builder, (lc_context){.thread = track->thread, .task = track->task, .zones = same});
    builder->last_steps.items[outer] = (last_step){kind, inner};
    return inner;
}

static lc_context_id context_inside(lc_zone_builder *builder, const lc_track *track, lc_frame_id kind) {
    const last_step *known = &builder->last_steps.items[track->context];
    const lc_context *last = &builder->profile->contexts.items[known->inner];
    bool is_known = known->kind == kind && last->thread == track->thread && last->task == track->task;
    return is_known ? known->inner : step_into(builder, track, kind);
}

/* This and lc_track_end must keep up with a program that does nothing but pass through zones. */
__attribute__((flatten)) void lc_track_begin(lc_zone_builder *builder, lc_track *track, lc_frame_id kind,
                                             int64_t time) {
    if (track->open.count == DEEPEST) {
        track->too_deep++;
        builder->too_deep++;
        return;
    }
    time = advance(builder, track, time);
    if (kind) track->context = context_inside(builder, track, kind);
    LC_PUSH(track->open, (open_zone){{.start = time, .context = track->context}, kind, 0});
    list_as_busy(builder, track);
}

/* The copy is what gets completed: copying a span that has just been changed waits for those stores. */
static void keep_span(lc_zone_builder *builder, const lc_span *span, int64_t duration, uint32_t flags) {
    flags |= span->flags;
    LC_PUSH(builder->samples->spans, *span);
    LC_LAST(builder->samples->spans).duration = duration;
    LC_LAST(builder->samples->spans).flags = flags;
    lc_tally_zone(&builder->tallies, span->context);
    builder->span_count++;
    builder->left_open += (flags & LC_SPAN_LEFT_OPEN) != 0;
}

static void end_innermost(lc_zone_builder *builder, lc_track *track, int64_t time, uint32_t flags) {
    open_zone *zone = &track->open.items[--track->open.count];
    track->context = track->open.count ? LC_LAST(track->open).span.context : 0;
    if (zone->kind) keep_span(builder, &zone->span, time - zone->span.start, flags);
}

__attribute__((flatten)) void lc_track_end(lc_zone_builder *builder, lc_track *track, lc_frame_id kind, int64_t time) {
    if (track->too_deep) {
        track->too_deep--;
        return;
    }
    size_t depth = track->open.count;
    while (kind && depth && track->open.items[depth - 1].kind != kind) depth--;
    if (!depth) {
        builder->unmatched_ends++;
        return;
    }
    time = advance(builder, track, time);
    while (track->open.count > depth) end_innermost(builder, track, time, LC_SPAN_LEFT_OPEN);
    end_innermost(builder, track, time, 0);
}

void lc_track_set_handler(lc_track *track, uint64_t handler) {
    if (track->open.count && !track->too_deep) LC_LAST(track->open).handler = handler;
}

void lc_track_catch(lc_zone_builder *builder, lc_track *track, uint64_t handler, int64_t time) {
    while (track->open.count && LC_LAST(track->open).handler == handler) {
        track->too_deep = 0;
        end_innermost(builder, track, advance(builder, track, time), 0);
    }
}

void lc_track_end_all(lc_zone_builder *builder, lc_track *track, int64_t time) {
    if (track->open.count) time = advance(builder, track, LC_MAX(time, track->counted_until));
    while (track->open.count) end_innermost(builder, track, time, LC_SPAN_LEFT_OPEN);
    track->too_deep = 0;
    LC_ARRAY_FREE(track->open);
}

void lc_zone_builder_end_process(lc_zone_builder *builder, lc_process_id process, int64_t time) {
    for (size_t i = 0; i < builder->busy.count; i++)
        if (builder->profile->threads.items[builder->busy.items[i]->thread].process == process)
            lc_track_end_all(builder, builder->busy.items[i], time);
}

lc_span *lc_track_innermost(lc_track *track) {
    return track->open.count && !track->too_deep && LC_LAST(track->open).kind ? &LC_LAST(track->open).span : NULL;
}

lc_context_id lc_track_context(const lc_track *track) {
    return track->context;
}

void lc_track_add_text(lc_zone_builder *builder, lc_track *track, lc_text text) {
    lc_span *span = lc_track_innermost(track);
    if (!span) return;
    lc_strings *strings = &builder->profile->strings;
    lc_text before = lc_strings_get(strings, span->text);
    if (!span->text) {
        span->text = lc_intern_bytes(strings, text.text, text.length);
    } else if (before.length < LONGEST_TEXT) {
        char *both = lc_format("%s\n%.*s", before.text, (int)text.length, text.text);
        span->text = lc_intern(strings, both);
        free(both);
    }
}

void lc_zone_builder_add_span(lc_zone_builder *builder, lc_thread_id thread, lc_frame_id kind, lc_span span) {
    if (!kind) return;
    span.context =
        add_context(builder, (lc_context){.thread = thread, .zones = lc_profile_add_stack(builder->profile, 0, kind)});
    span.duration = LC_MAX(span.duration, 0);
    lc_tally_time(&builder->tallies, span.context, span.start, span.start + span.duration);
    keep_span(builder, &span, span.duration, 0);
}

void lc_zone_builder_count_unmatched(lc_zone_builder *builder) {
    builder->unmatched_ends++;
}

lc_context_id lc_zone_builder_context_now(lc_zone_builder *builder, lc_context_id context, uint64_t task) {
    lc_context inside = builder->profile->contexts.items[context];
    inside.zones = builder->profile->contexts.items[lc_zone_track(builder, inside.thread, task)->context].zones;
    return lc_profile_add_context(builder->profile, inside);
}

void lc_zone_builder_add_sample(lc_zone_builder *builder, const lc_held_sample *held, uint64_t task) {
    lc_track *track = lc_zone_track(builder, builder->profile->contexts.items[held->sample.context].thread, task);
    if (held->moment >= track->time) {
        LC_PUSH(track->held, *held);
        list_as_busy(builder, track);
        return;
    }
    lc_context_id zone = 0;
    for (uint32_t back = 1; back <= LC_MIN(track->change_count, (uint32_t)REMEMBERED_CHANGES); back++) {
        uint32_t slot = (track->change_count - back) % REMEMBERED_CHANGES;
        if (track->earlier[slot].until <= held->moment) break;
        zone = track->earlier[slot].context;
    }
    release(builder, held, zone);
}

void lc_zone_builder_settle(lc_zone_builder *builder, int64_t time) {
    for (size_t i = builder->busy.count; i-- > 0;) {
        lc_track *track = builder->busy.items[i];
        catch_up(builder, track, time);
        track->held.count -= track->released;
        if (track->held.count)
            memmove(track->held.items, track->held.items + track->released, track->held.count * sizeof(lc_held_sample));
        track->released = 0;
        if (track->held.count || track->open.count) continue;
        LC_ARRAY_FREE(track->held);
        track->is_listed = false;
        builder->busy.items[i] = builder->busy.items[--builder->busy.count];
    }
    lc_tallies_settle(&builder->tallies, time);
}

static void note_count(lc_profile *profile, uint64_t count, const char *one, const char *many, const char *rest) {
    if (count) lc_profile_add_note(profile, "%" PRIu64 " %s %s", count, count == 1 ? one : many, rest);
}

static void hand_counts_back(const lc_zone_builder *builder) {
    lc_zone_builder *first = builder->first;
    first->take = NULL;
    if (first->span_count && builder->span_count)
        lc_profile_add_note(builder->profile, "Tracy's zones and linecost's own are timed apart, so the total of the "
                                              "metric zone has the time that is in both twice.");
    first->span_count += builder->span_count;
    first->unmatched_ends += builder->unmatched_ends;
    first->left_open += builder->left_open;
    first->too_deep += builder->too_deep;
}

static void note_shortfalls(lc_zone_builder *builder, uint64_t lost_events) {
    lc_profile *profile = builder->profile;
    note_count(profile, builder->left_open, "zone was", "zones were",
               "never ended, and counted up to the end of the zone, thread or recording around.");
    note_count(profile, builder->unmatched_ends, "end of a zone had", "ends of zones had", "no beginning.");
    note_count(profile, builder->too_deep, "zone was", "zones were", "left out, under a million that were still open.");
    note_count(profile, lost_events, "zone event was", "zone events were",
               "lost: in a signal handler, past 512 threads or a million names, or while the recorder was stopped.");
    lc_subsystems_close(&builder->subsystems, profile, builder->span_count);
}

void lc_zone_builder_close(lc_zone_builder *builder, int64_t time, uint64_t lost_events) {
    for (size_t i = 0; i < builder->tracks.count; i++) lc_track_end_all(builder, builder->tracks.items[i], time);
    lc_zone_builder_settle(builder, INT64_MAX);
    if (builder->first)
        hand_counts_back(builder);
    else
        note_shortfalls(builder, lost_events);
    for (size_t i = 0; i < builder->tracks.count; i++) free(builder->tracks.items[i]);
    LC_ARRAY_FREE(builder->tracks);
    LC_ARRAY_FREE(builder->busy);
    LC_ARRAY_FREE(builder->last_steps);
    lc_tallies_free(&builder->tallies);
    lc_map_free(&builder->track_by_key);
    free(builder);
}
