/* Turns the beginnings and ends of zones, from whatever source, into a profile's spans and its metric `zone`, and tells
   each sample which zones it was taken in. It runs on the thread that builds the profile. Times are the profile's, in
   ns.

   Zones nest on a track, which is a thread or a task. A sample may arrive before the zone events of its moment, so a
   track holds its samples back until those have come. */
#ifndef LC_RECORD_ZONES_ZONE_BUILDER_H
#define LC_RECORD_ZONES_ZONE_BUILDER_H

#include "model/profile.h"

typedef struct lc_zone_builder lc_zone_builder;
typedef struct lc_track lc_track;

typedef struct {
    lc_sample sample;
    int64_t moment;
    lc_weight weights[2];
    size_t weight_count;
    lc_context_id *answer; /* or NULL. The sample is then only a question, and its context is written here. */
} lc_held_sample;

/* All three outlive the builder. `switches` is as for lc_subsystem_is_on. */
lc_zone_builder *lc_zone_builder_new(lc_profile *profile, lc_samples *samples, const char *switches);
/* A builder for a source whose events come later. While it is open, `first` hands its samples to `take`, to be added to
   this one, whose zones go around those that they have. Kinds come from `first`, which is closed last and notes what
   fell short in both. */
lc_zone_builder *lc_zone_builder_new_after(lc_zone_builder *first,
                                           void (*take)(void *owner, const lc_held_sample *sample), void *owner);
/* Ends the zones that are still open, notes in the profile what fell short, and frees the builder. */
void lc_zone_builder_close(lc_zone_builder *builder, int64_t time, uint64_t lost_events);

/* The frame that stands for a kind of zone, or 0 if its subsystem is off. `flags` are a function's. */
lc_frame_id lc_zone_kind(lc_zone_builder *builder, const char *subsystem, const char *name, lc_string file,
                         uint32_t line, uint32_t flags);

/* The track of a task in that thread's process; or with task 0, the thread's own. It lasts as long as the builder.
   Zones that begin from now on are that thread's. */
lc_track *lc_zone_track(lc_zone_builder *builder, lc_thread_id thread, uint64_t task);

/* A zone of kind 0 nests as any other, and leaves no trace. */
void lc_track_begin(lc_zone_builder *builder, lc_track *track, lc_frame_id kind, int64_t time);
/* Ends the innermost zone; or the innermost of that kind, and any left open inside it. */
void lc_track_end(lc_zone_builder *builder, lc_track *track, lc_frame_id kind, int64_t time);
/* Says which exception handler the innermost zone began under. When that one catches, its zones end. */
void lc_track_set_handler(lc_track *track, uint64_t handler);
void lc_track_catch(lc_zone_builder *builder, lc_track *track, uint64_t handler, int64_t time);
/* For a thread that has ended. */
void lc_track_end_all(lc_zone_builder *builder, lc_track *track, int64_t time);
void lc_zone_builder_end_process(lc_zone_builder *builder, lc_process_id process, int64_t time);
/* The innermost open zone, to be described; or NULL. It holds until the track next changes. */
lc_span *lc_track_innermost(lc_track *track);
/* Of the innermost open zone whose subsystem is on, or 0. */
lc_context_id lc_track_context(const lc_track *track);
/* Adds a line to its text. */
void lc_track_add_text(lc_zone_builder *builder, lc_track *track, lc_text text);

/* A span that does not nest: a range between threads, a mark, or a point of a plot. Its context is filled in. */
void lc_zone_builder_add_span(lc_zone_builder *builder, lc_thread_id thread, lc_frame_id kind, lc_span span);

/* For the end of such a range, whose beginning is not known. */
void lc_zone_builder_count_unmatched(lc_zone_builder *builder);

/* A thread's context, inside the zones that are open on it or its task after all that has been told. */
lc_context_id lc_zone_builder_context_now(lc_zone_builder *builder, lc_context_id context, uint64_t task);

/* Adds the sample, with the zones that were open at its moment, once those are known. */
void lc_zone_builder_add_sample(lc_zone_builder *builder, const lc_held_sample *held, uint64_t task);

/* Says that all that began or ended before this time has been told. */
void lc_zone_builder_settle(lc_zone_builder *builder, int64_t time);

#endif
