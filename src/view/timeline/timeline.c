#include "view/timeline/timeline.h"

#include <math.h>

#include "view/wording/units.h"

enum { NARROWEST_WINDOW = 10 };

static const char *title_of(lc_timeline *timeline, const lc_span_track *track, bool names_process) {
    const lc_profile *profile = timeline->profile;
    const lc_thread *thread = &profile->threads.items[track->thread];
    const lc_process *process = &profile->processes.items[track->process];
    lc_arena *arena = &timeline->arena;
    const char *title = thread->name ? lc_profile_text(profile, thread->name) : "thread";
    if (track->role == LC_TRACK_PLOT)
        title = lc_profile_text(profile, track->which);
    else if (track->role == LC_TRACK_TASK)
        title = lc_arena_format(arena, "task %u", track->which);
    else if (thread->tid && track->role != LC_TRACK_QUEUE)
        title = lc_arena_format(arena, "%s %u", title, thread->tid);
    if (!names_process || !track->process) return title;
    if (process->rank >= 0) return lc_arena_format(arena, "rank %d: %s", process->rank, title);
    return lc_arena_format(arena, "%s %u: %s", process->name ? lc_profile_text(profile, process->name) : "process",
                           process->pid, title);
}

static const char *remark_on(lc_timeline *timeline, const lc_span_track *track, size_t too_deep) {
    static const char *const nouns[][2] = {[LC_TRACK_THREAD] = {"zone", "zones"},
                                           [LC_TRACK_TASK] = {"zone", "zones"},
                                           [LC_TRACK_MARKS] = {"mark", "marks"},
                                           [LC_TRACK_QUEUE] = {"launch on the GPU", "launches on the GPU"},
                                           [LC_TRACK_PLOT] = {"point", "points"}};
    const lc_timeline_track *shown = &LC_LAST(timeline->tracks);
    const char *count = lc_arena_format(&timeline->arena, "%s %s", lc_count_figure((double)track->spans.count).text,
                                        nouns[track->role][track->spans.count != 1]);
    if (track->role == LC_TRACK_PLOT)
        return lc_arena_format(&timeline->arena, "%s, on a scale from %s to %s", count,
                               lc_count_figure(shown->low).text, lc_count_figure(shown->high).text);
    if (!too_deep) return count;
    return lc_arena_format(&timeline->arena, "%s; %s too deep to draw", count, lc_count_figure((double)too_deep).text);
}

/* Returns how many spans found no row. */
static size_t add_rows(lc_timeline *timeline, const lc_span_track *track) {
    const lc_span *all = timeline->profile->samples.spans.items;
    size_t top = timeline->rows.count, count = 0, too_deep = 0;
    int64_t ends[LC_MOST_ROWS_IN_A_TRACK];
    for (size_t i = 0; i < track->spans.count; i++) {
        const lc_span *span = &all[track->spans.items[i]];
        timeline->whole.from = LC_MIN(timeline->whole.from, span->start);
        timeline->whole.to = LC_MAX(timeline->whole.to, lc_span_end(span));
        size_t depth = 0;
        while (depth < count && ends[depth] > span->start) depth++;
        if (depth == LC_MOST_ROWS_IN_A_TRACK) {
            too_deep++;
            continue;
        }
        if (depth == count) {
            LC_PUSH(timeline->rows, (lc_timeline_row){.all = all,
                                                      .role = track->role,
                                                      .track = timeline->tracks.count - 1,
                                                      .line = timeline->line_count});
            timeline->line_count += lc_row_lines(&LC_LAST(timeline->rows));
            count++;
        }
        ends[depth] = lc_holds_moments(track->role) ? span->start : lc_span_end(span);
        LC_PUSH(timeline->rows.items[top + depth].spans, track->spans.items[i]);
    }
    for (size_t row = top; row < timeline->rows.count; row++) lc_row_digest(&timeline->rows.items[row]);
    return too_deep;
}

static void add_track(lc_timeline *timeline, const lc_span_track *track, bool names_process) {
    LC_PUSH(timeline->tracks,
            (lc_timeline_track){.title = title_of(timeline, track, names_process), .line = timeline->line_count++});
    lc_timeline_track *shown = &LC_LAST(timeline->tracks);
    size_t too_deep = add_rows(timeline, track);
    if (track->role == LC_TRACK_PLOT) {
        const lc_timeline_row *row = &LC_LAST(timeline->rows);
        lc_digest digest = lc_row_piece(row, 0, row->spans.count).digest;
        shown->low = LC_MIN(lc_row_span(row, digest.lowest)->size, 0);
        shown->high = LC_MAX(lc_row_span(row, digest.highest)->size, 0);
    }
    shown->remark = remark_on(timeline, track, too_deep);
}

lc_timeline lc_timeline_for(const lc_span_filter *filter) {
    lc_timeline timeline = {.profile = filter->profile, .whole = {0, NARROWEST_WINDOW}};
    lc_span_tracks tracks = lc_find_tracks(filter);
    for (size_t i = 0; i < tracks.count; i++) {
        add_track(&timeline, &tracks.items[i], tracks.items[0].process != LC_LAST(tracks).process);
        LC_ARRAY_FREE(tracks.items[i].spans);
    }
    lc_span_tracks_free(&tracks);
    double from = (double)LC_MAX(filter->from, timeline.whole.from), to = (double)LC_MIN(filter->to, timeline.whole.to);
    timeline.home = from < to ? lc_timeline_window(&timeline, from, to - from) : timeline.whole;
    return timeline;
}

void lc_timeline_free(lc_timeline *timeline) {
    for (size_t i = 0; i < timeline->rows.count; i++) {
        LC_ARRAY_FREE(timeline->rows.items[i].spans);
        LC_ARRAY_FREE(timeline->rows.items[i].digests);
    }
    LC_ARRAY_FREE(timeline->rows);
    LC_ARRAY_FREE(timeline->tracks);
    lc_arena_free(&timeline->arena);
}

size_t lc_timeline_row_at(const lc_timeline *timeline, size_t line) {
    size_t low = 0;
    for (size_t high = timeline->rows.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const lc_timeline_row *row = &timeline->rows.items[middle];
        if (row->line + lc_row_lines(row) <= line)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool lc_timeline_search(const lc_timeline *timeline, const bool *wanted, bool forwards, lc_timeline_spot *spot) {
    size_t count = timeline->rows.count, stride = forwards ? 1 : SIZE_MAX, at = spot->position + stride;
    for (size_t turn = 0; count && turn <= count; turn++) {
        size_t index = (spot->row + (forwards ? turn : count - turn)) % count;
        const lc_timeline_row *row = &timeline->rows.items[index];
        if (turn) at = forwards ? 0 : row->spans.count - 1;
        for (; at < row->spans.count; at += stride) {
            const lc_span *span = lc_row_span(row, at);
            if (!wanted[span->text] && !wanted[lc_context_kind(timeline->profile, span->context)->name]) continue;
            *spot = (lc_timeline_spot){index, at};
            return true;
        }
    }
    return false;
}

/* fmin and fmax pass over what is not a number. */
lc_window lc_timeline_window(const lc_timeline *timeline, double from, double width) {
    lc_window whole = timeline->whole;
    int64_t kept = llround(fmax(fmin(width, (double)(whole.to - whole.from)), NARROWEST_WINDOW));
    kept = LC_MIN(kept, whole.to - whole.from);
    int64_t start = llround(fmin(fmax(from, (double)whole.from), (double)whole.to));
    start = LC_MAX(LC_MIN(start, whole.to - kept), whole.from);
    return (lc_window){start, start + kept};
}

double lc_plot_height(const lc_timeline_track *track, double value) {
    double range = track->high / 2 - track->low / 2;
    return range > 0 ? (value / 2 - track->low / 2) / range : 0;
}

uint32_t lc_span_color(const lc_profile *profile, const lc_span *span) {
    static const uint32_t colors[] = {0x4c8fe0, 0x3fae6b, 0xe0b030, 0xa873d8, 0x35b3bd,
                                      0x7fb03c, 0xd873b4, 0x6f7fe8, 0xe8a040};
    if (span->flags & LC_SPAN_HAS_COLOR) return span->flags % LC_SPAN_HAS_COLOR;
    uint32_t hash = 0;
    for (const char *at = lc_profile_text(profile, lc_context_kind(profile, span->context)->name); *at; at++)
        hash = hash * 31 + (unsigned char)*at;
    return colors[hash % LC_COUNT_OF(colors)];
}
