#include "record/build/metrics/wall.h"

#include "os/clock.h"
#include "os/process.h"

enum { COUNTS = 1, IDLE };

/* A shorter wait is left to the agent, unless it can no longer be expected to end. */
#define LONG_WAIT LC_SECOND

int64_t lc_wall_time_of(lc_wall *wall, const lc_image *in, lc_thread_id row, lc_stack_id stack, uint16_t flags,
                        int64_t weight) {
    LC_EXTEND(wall->delays, (size_t)row + 1);
    int64_t *delay = &wall->delays.items[row];
    if (flags & LC_SAMPLE_DELAY) {
        *delay += weight;
        return 0;
    }
    if (!(flags & LC_SAMPLE_WAIT)) {
        weight += *delay;
        *delay = 0;
    }
    return lc_is_idle(&wall->idle, wall->profile, stack, flags, in->serials[LC_FROM_AGENT]) ? 0 : weight;
}

static bool is_gone(const lc_wall *wall, lc_image *in) {
    if (in->looked_at != wall->settlements && !in->gone) in->gone = !lc_process_lives(in->space.pid);
    in->looked_at = wall->settlements;
    return in->gone;
}

int64_t lc_wall_settle(lc_wall *wall, lc_image *in, lc_open_wait *wait, int64_t since, int64_t now, bool all,
                       lc_sample *sample) {
    if (in->measured || !in->space.pid || !in->threads.count) return 0;
    const lc_followed_thread *of = lc_image_find_thread(in, wait->thread);
    sample->stack = lc_image_origin(in, wait->origin);
    sample->context = (of ? of : in->threads.items)->context;
    bool gone = is_gone(wall, in);
    int64_t weight = (now - since) / LC_MICROSECOND * LC_MICROSECOND;
    if (weight <= 0 || (weight < LONG_WAIT && !all && !gone)) return 0;
    uint32_t *verdict = lc_map_at(&wall->wait_verdicts, sample->stack);
    if (!*verdict) *verdict = lc_open_wait_counts(&wall->idle, wall->profile, sample->stack) ? COUNTS : IDLE;
    bool is_taken = *verdict == COUNTS && atomic_compare_exchange_strong(&wait->since, &since, since + weight);
    if (gone) {
        wait->since = 0;
        wait->task = 0;
    }
    return is_taken ? weight : 0;
}

void lc_wall_free(lc_wall *wall) {
    lc_map_free(&wall->wait_verdicts);
    LC_ARRAY_FREE(wall->idle);
    LC_ARRAY_FREE(wall->delays);
}
