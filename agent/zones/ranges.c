#include "agent/zones/ranges.h"

#include <errno.h>

#include "agent/sample/sampler.h"
#include "agent/support/channel.h"
#include "os/clock.h"

static void send_range(lc_wire_range range) {
    if (!lc_zones_are_wanted()) return;
    int saved = errno;
    lc_wire_range *record = NULL;
    lc_agent_thread *thread = lc_thread_enter(NULL);
    if (thread) {
        lc_channel_wait_for_room();
        if (lc_announce_thread(thread)) record = lc_channel_reserve(LC_WIRE_RANGE, sizeof *record, thread->tid);
        if (record) {
            range.head = record->head;
            range.tid = thread->tid;
            range.time = lc_now();
            *record = range;
            lc_channel_send(record);
        }
        lc_thread_leave(thread);
    }
    if (!record) lc_lane_count_lost();
    errno = saved;
}

void lc_range_start(uint64_t key, const lc_zone_description *description, lc_range_details details) {
    uint32_t kind = (uint32_t)lc_zone_kind_of(description);
    if (kind || key)
        send_range((lc_wire_range){.action = LC_RANGE_START,
                                   .kind = kind,
                                   .key = key,
                                   .size = details.size,
                                   .has_color = details.has_color,
                                   .color = details.color});
}

void lc_range_end(uint64_t key) {
    send_range((lc_wire_range){.action = LC_RANGE_END, .key = key});
}

void lc_pause_recording(bool paused) {
    lc_zones_are_paused = paused;
    send_range((lc_wire_range){.action = paused ? LC_RANGE_PAUSE : LC_RANGE_RESUME});
}
