#include "record/build/communications.h"

#include <string.h>

#include "os/clock.h"

static lc_string spell_peers(lc_profile *profile, const lc_wire_communication *record) {
    lc_buffer text = {0};
    for (const lc_rank_range *range = record->peers; range < record->peers + record->range_count; range++) {
        lc_buffer_format(&text, "%s%u", text.count ? "," : "", range->first);
        if (range->count > 1) lc_buffer_format(&text, "-%u", range->first + (range->count - 1) * range->stride);
        if (range->count > 1 && range->stride > 1) lc_buffer_format(&text, "/%u", range->stride);
    }
    lc_string peers = lc_profile_intern(profile, lc_buffer_text(&text));
    LC_ARRAY_FREE(text);
    return peers;
}

/* Rounded as a sample's time is, so that the two compare. */
static int64_t time_since(int64_t origin, int64_t time) {
    return (LC_MIN(LC_MAX(time, origin), LC_LATEST_SPAN) - origin) / LC_MICROSECOND * LC_MICROSECOND;
}

void lc_add_communication(lc_profile *profile, lc_samples *samples, const lc_image *in, int64_t origin,
                          const lc_wire_communication *record) {
    const lc_followed_thread *of = lc_image_find_thread(in, record->thread);
    if (!of) return;
    lc_communication call = {time_since(origin, record->start), time_since(origin, record->end), record->bytes,
                             of->context, .meeting = record->meeting};
    call.name = lc_intern_bytes(&profile->strings, record->name, strnlen(record->name, sizeof record->name));
    call.peers = spell_peers(profile, record);
    LC_PUSH(samples->communications, call);
}
