#include "record/zones/events.h"

#include <math.h>
#include <string.h>

#include "base/buffer.h"
#include "query/filter/mine.h"
#include "query/path.h"

/* The frame that began a zone: the innermost in the file that it names, or with no such name the innermost of mine.
   Debug information has a file's whole path, where __FILE__ has what the compiler was given. */
static lc_frame find_place(lc_address_space *space, const lc_wire_zone_kind *record, const char *file) {
    lc_profile *profile = space->symbols->profile;
    for (uint32_t i = 0; i < record->frame_count; i++) {
        lc_stack_id stack = lc_address_space_push(space, 0, record->frames[i], false);
        for (; stack; stack = profile->stacks.items[stack].parent) {
            lc_frame_id id = profile->stacks.items[stack].frame;
            lc_frame frame = profile->frames.items[id];
            if (*file ? strcmp(lc_base_name(lc_profile_text(profile, frame.file)), lc_base_name(file)) == 0
                      : lc_frame_is_mine(profile, id))
                return (lc_frame){.file = frame.file, .line = *file ? record->line : frame.line};
        }
    }
    return (lc_frame){.file = lc_profile_intern(profile, file), .line = record->line};
}

void lc_image_zones_add_kind(lc_image_zones *zones, lc_zone_builder *builder, lc_address_space *space,
                             const lc_wire_zone_kind *record) {
    const char *subsystem = record->texts, *name = strchr(subsystem, 0) + 1, *file = strchr(name, 0) + 1;
    lc_frame place = record->flags & LC_ZONE_HAS_NO_PLACE ? (lc_frame){0} : find_place(space, record, file);
    uint32_t flags = record->flags & LC_ZONE_IS_CALL ? LC_FUNCTION_TIMED_CALL : 0;
    if (record->flags & LC_ZONE_IS_MARK) flags |= LC_FUNCTION_MARK;
    if (record->flags & LC_ZONE_IS_PLOT) flags |= LC_FUNCTION_PLOT;
    LC_EXTEND(zones->kinds, (size_t)record->kind + 1);
    zones->kinds.items[record->kind] = lc_zone_kind(builder, subsystem, name, place.file, place.line, flags);
}

static lc_frame_id kind_of(const lc_image_zones *zones, size_t number) {
    return number < zones->kinds.count ? zones->kinds.items[number] : 0;
}

static void name_function(lc_zone_builder *builder, lc_track *track, lc_address_space *space, uint64_t address) {
    const lc_profile *profile = space->symbols->profile;
    lc_inline_stack location = lc_address_space_locate(space, address);
    if (!location.count) return;
    const lc_function *function = lc_frame_function(profile, location.frames[location.count - 1]);
    char *text = lc_format("%s%s%s%s", lc_profile_text(profile, function->module), function->module ? "." : "",
                           lc_profile_text(profile, function->name), lc_profile_text(profile, function->signature));
    lc_track_add_text(builder, track, lc_text_of(text));
    free(text);
}

static void describe(lc_zone_builder *builder, lc_track *track, lc_event_type type, const uint64_t *words,
                     size_t length) {
    lc_span *span = lc_track_innermost(track);
    double size;
    if (type == LC_EVENT_TEXT) {
        lc_track_add_text(builder, track, (lc_text){(const char *)words, strnlen((const char *)words, length)});
    } else if (span && type == LC_EVENT_COLOR) {
        lc_span_set_color(span, (uint32_t)*words);
    } else if (span && type == LC_EVENT_SIZE) {
        memcpy(&size, words, sizeof size);
        if (isfinite(size)) lc_span_set_size(span, size);
    }
}

void lc_image_zones_add_events(lc_image_zones *zones, lc_zone_builder *builder, lc_address_space *space,
                               lc_thread_id thread, int64_t origin, const lc_wire_events *record) {
    LC_EXTEND(zones->lanes, (size_t)record->lane + 1);
    lc_lane_state lane = zones->lanes.items[record->lane];
    lc_track *track = lc_zone_track(builder, thread, lane.task);
    int64_t read_at = record->time - origin;
    for (const uint64_t *at = record->words, *end = at + record->count; at < end;) {
        uint64_t word = *at++;
        lc_event_type type = word % (1 << LC_EVENT_TYPE_BITS);
        size_t argument = word >> LC_EVENT_TYPE_BITS & LC_MOST_ZONE_KINDS;
        if (type == LC_EVENT_BEGIN || type == LC_EVENT_END || type == LC_EVENT_CATCH) {
            lane.tick += word >> (LC_EVENT_TYPE_BITS + LC_EVENT_ARGUMENT_BITS);
            double ago = (double)(int64_t)(record->tick - lane.tick) * record->tick_length;
            int64_t time = read_at - (int64_t)LC_MIN(LC_MAX(ago, 0), (double)read_at);
            if (type == LC_EVENT_CATCH)
                lc_track_catch(builder, track, lane.handler, time);
            else
                (type == LC_EVENT_BEGIN ? lc_track_begin : lc_track_end)(builder, track, kind_of(zones, argument),
                                                                         time);
            if (type == LC_EVENT_BEGIN && lane.handler) lc_track_set_handler(track, lane.handler);
            continue;
        }
        size_t count = type == LC_EVENT_TEXT ? (argument + sizeof word - 1) / sizeof word : 1;
        if (count > (size_t)(end - at)) break;
        if (type == LC_EVENT_CLOCK)
            lane.tick = *at;
        else if (type == LC_EVENT_TASK)
            track = lc_zone_track(builder, thread, lane.task = *at);
        else if (type == LC_EVENT_TRY)
            lane.handler = *at;
        else if (type == LC_EVENT_FUNCTION)
            name_function(builder, track, space, *at);
        else
            describe(builder, track, type, at, argument);
        at += count;
    }
    zones->lanes.items[record->lane] = record->is_last ? (lc_lane_state){0} : lane;
    if (record->is_last) lc_track_end_all(builder, lc_zone_track(builder, thread, 0), read_at);
}

static void end_range(lc_image_zones *zones, lc_zone_builder *builder, uint64_t key, int64_t time, uint32_t flags) {
    uint32_t entry = lc_map_remove(&zones->range_by_key, key);
    if (!entry) {
        if (!flags) lc_zone_builder_count_unmatched(builder);
        return;
    }
    lc_open_range *range = &zones->ranges.items[entry - 1];
    range->span.duration = time - range->span.start;
    range->span.flags |= flags;
    lc_zone_builder_add_span(builder, range->thread, range->kind, range->span);
    *range = zones->ranges.items[--zones->ranges.count];
    if (range->key != key) *lc_map_at(&zones->range_by_key, range->key) = entry;
}

void lc_image_zones_add_range(lc_image_zones *zones, lc_zone_builder *builder, lc_thread_id thread, int64_t origin,
                              const lc_wire_range *record) {
    int64_t time = LC_MIN(LC_MAX(record->time, origin) - origin, LC_LATEST_SPAN / 2);
    if (record->action == LC_RANGE_END) end_range(zones, builder, record->key, time, 0);
    if (record->action == LC_RANGE_PAUSE || record->action == LC_RANGE_RESUME)
        zones->is_paused = record->action == LC_RANGE_PAUSE;
    if (record->action != LC_RANGE_START) return;
    lc_open_range range = {record->key, thread, kind_of(zones, record->kind), {.start = time}};
    if (isfinite(record->size)) lc_span_set_size(&range.span, record->size);
    if (record->has_color) lc_span_set_color(&range.span, record->color);
    if (!range.key) {
        lc_zone_builder_add_span(builder, thread, range.kind, range.span);
        return;
    }
    end_range(zones, builder, range.key, time, LC_SPAN_LEFT_OPEN);
    LC_PUSH(zones->ranges, range);
    *lc_map_at(&zones->range_by_key, range.key) = (uint32_t)zones->ranges.count;
}

void lc_image_zones_close(lc_image_zones *zones, lc_zone_builder *builder, int64_t time) {
    while (zones->ranges.count) end_range(zones, builder, LC_LAST(zones->ranges).key, time, LC_SPAN_LEFT_OPEN);
    LC_ARRAY_FREE(zones->ranges);
    lc_map_free(&zones->range_by_key);
    LC_ARRAY_FREE(zones->kinds);
    LC_ARRAY_FREE(zones->lanes);
}
