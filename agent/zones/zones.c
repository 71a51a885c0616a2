#include "agent/zones/zones.h"

#include <errno.h>
#include <string.h>

#include "agent/features.h"
#include "agent/sample/stack.h"
#include "agent/support/channel.h"
#include "agent/support/compiler.h"
#include "agent/support/own_memory.h"
#include "base/hash.h"
#include "base/memory.h"

/* A handle is an image above a kind, which is 0 if its subsystem is off. A zone is a handle with one more bit. */
#define OUTER_WAS_OFF (UINT64_C(1) << 31)

/* Their product is 1, so an end takes its beginning out of the path again. */
#define PATH_FACTOR UINT64_C(0x9e3779b97f4a7c15)
#define PATH_INVERSE UINT64_C(0xf1de83e19937733d)

enum { NAMED_SLOTS = 1 << 16, NAMED_WAYS = 8 };

_Atomic bool lc_zones_are_paused;
_Thread_local uint64_t lc_zone_path;
static _Atomic uint32_t last_kind;
/* Each is a hash of an image and a description, above the kind. */
static _Atomic uint64_t *named;
static _Thread_local bool innermost_is_off;

static void start(void) {
    last_kind = 0;
    lc_zones_are_paused = false;
    if (!named && lc_channel_session()->zones.wanted) named = lc_map_zeroed(NAMED_SLOTS * sizeof *named);
    if (named && lc_lanes_open()) lc_header_zones_install();
}

/* Leaves no half of a UTF-8 character. */
static size_t length_that_fits(const char *text, size_t length) {
    if (length <= LC_LONGEST_ZONE_TEXT) return length;
    for (length = LC_LONGEST_ZONE_TEXT; length && (text[length] & 0xc0) == 0x80;) length--;
    return length;
}

static bool send_kind(lc_agent_thread *thread, const lc_zone_description *description, uint32_t kind) {
    const char *texts[] = {description->subsystem, description->name, description->file};
    size_t lengths[LC_COUNT_OF(texts)], size = sizeof(lc_wire_zone_kind);
    for (size_t i = 0; i < LC_COUNT_OF(texts); i++) {
        if (!texts[i]) texts[i] = "";
        lengths[i] = length_that_fits(texts[i], strlen(texts[i]));
        size += lengths[i] + 1;
    }
    lc_stack_trace trace = lc_stack_walk(thread, NULL);
    lc_channel_wait_for_room();
    lc_wire_zone_kind *record = lc_channel_reserve(LC_WIRE_ZONE_KIND, size, thread->tid);
    if (!record) return false;
    record->kind = kind;
    record->flags = description->flags;
    record->line = description->line;
    record->frame_count = LC_MIN(trace.count, (uint32_t)LC_ZONE_FRAMES);
    memcpy(record->frames, trace.frames, record->frame_count * sizeof *trace.frames);
    char *at = record->texts;
    for (size_t i = 0; i < LC_COUNT_OF(texts); i++, *at++ = '\0') at = mempcpy(at, texts[i], lengths[i]);
    lc_channel_send(record);
    return true;
}

/* Returns a handle, or 0. One that is switched off is announced too, so that the recorder knows every subsystem. */
static __attribute__((noinline)) uint64_t announce(const lc_zone_description *description) {
    int saved = errno;
    uint64_t handle = 0;
    lc_agent_thread *thread = last_kind < LC_MOST_ZONE_KINDS ? lc_thread_enter(NULL) : NULL;
    if (thread) {
        const char *switches = lc_channel_session()->zones.switches;
        bool on = !description->subsystem || lc_subsystem_is_on(switches, description->subsystem);
        uint32_t kind = on ? ++last_kind : 0;
        if (kind <= LC_MOST_ZONE_KINDS && send_kind(thread, description, kind))
            handle = (uint64_t)thread->image << 32 | kind;
        lc_thread_leave(thread);
    }
    if (!handle) lc_lane_count_lost();
    errno = saved;
    return handle;
}

static uint64_t hash_text(uint64_t hash, const char *text) {
    return lc_hash_word(hash + (text ? lc_hash_bytes(text, strlen(text)) : 0));
}

uint64_t lc_zone_kind_of(const lc_zone_description *description) {
    uint64_t image = lc_zone_image;
    if (!image || lc_zones_are_paused) return image << 32;
    uint64_t hash =
        lc_hash_word(image << 32 | description->line) + description->flags + ((uintptr_t)description->caller << 8);
    hash = hash_text(hash_text(hash_text(hash, description->subsystem), description->name), description->file);
    size_t way = 0;
    for (uint64_t entry; way < NAMED_WAYS && (entry = named[(hash + way) % NAMED_SLOTS]); way++)
        if ((entry ^ hash) >> LC_EVENT_ARGUMENT_BITS == 0) return image << 32 | (entry & LC_MOST_ZONE_KINDS);
    uint64_t handle = announce(description);
    if (way == NAMED_WAYS) way = handle % NAMED_WAYS;
    if (handle) named[(hash + way) % NAMED_SLOTS] = (hash & ~(uint64_t)LC_MOST_ZONE_KINDS) | (uint32_t)handle;
    return handle;
}

static inline lc_zone begun(uint64_t handle, bool recorded) {
    lc_zone zone = (recorded ? handle : handle >> 32 << 32) | (innermost_is_off ? OUTER_WAS_OFF : 0);
    innermost_is_off = !recorded;
    if (recorded) lc_zone_path = (lc_zone_path ^ (uint32_t)handle) * PATH_FACTOR;
    return zone;
}

static __attribute__((noinline)) lc_zone begin_in_full(uint64_t handle) {
    return handle ? begun(handle, (uint32_t)handle && lc_lane_write_event(LC_EVENT_BEGIN, (uint32_t)handle)) : 0;
}

lc_zone lc_zone_begin_known(uint64_t handle) {
    bool is_written = LC_LIKELY((uint32_t)handle) && lc_lane_write_fast(LC_EVENT_BEGIN, (uint32_t)handle);
    return LC_LIKELY(is_written) ? begun(handle, true) : begin_in_full(handle);
}

lc_zone lc_zone_begin(const lc_zone_description *description, lc_zone_handle *handle) {
    if (!lc_zones_are_wanted()) return 0;
    if (!handle) return lc_zone_begin_known(lc_zone_kind_of(description));
    if (!lc_zone_handle_is_current(*handle)) *handle = announce(description);
    return lc_zone_begin_known(*handle);
}

void lc_zone_end(lc_zone zone) {
    if (LC_UNLIKELY(!zone) || LC_UNLIKELY(!lc_zone_handle_is_current(zone))) return;
    innermost_is_off = zone & OUTER_WAS_OFF;
    uint32_t kind = zone & LC_MOST_ZONE_KINDS;
    if (LC_UNLIKELY(!kind)) return;
    lc_zone_path = lc_zone_path * PATH_INVERSE ^ kind;
    if (LC_UNLIKELY(!lc_lane_write_fast(LC_EVENT_END, kind))) lc_lane_write_event(LC_EVENT_END, kind);
}

static void describe(lc_event_type type, const void *bytes, size_t length) {
    if (lc_zones_are_wanted() && !innermost_is_off) lc_lane_write_bytes(type, bytes, length);
}

void lc_zone_set_size(double size) {
    describe(LC_EVENT_SIZE, &size, sizeof size);
}

void lc_zone_add_text(const char *text, size_t length) {
    describe(LC_EVENT_TEXT, text, length_that_fits(text, length));
}

void lc_zone_add_function(uint64_t address) {
    describe(LC_EVENT_FUNCTION, &address, sizeof address);
}

void lc_zone_set_color(uint32_t rgb) {
    describe(LC_EVENT_COLOR, &rgb, sizeof rgb);
}

const lc_feature lc_zones_feature = {
    .on[LC_ON_START] = start,
    .on[LC_ON_CHANNEL_CLOSE] = lc_lanes_close,
    .on[LC_ON_CHILD_START] = lc_lanes_after_fork,
    .on[LC_ON_LIBRARY_LOAD] = lc_header_zones_on_library_load,
    .on[LC_ON_THREAD_END] = lc_lane_release,
};
