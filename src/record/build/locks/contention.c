#include "record/build/locks/contention.h"

#include "base/buffer.h"
#include "base/hash.h"
#include "os/clock.h"
#include "view/wording/units.h"

#define SHORTEST_WAIT (20 * LC_MILLISECOND)
#define SHARE_OF_RUN 0.01
#define SHARE_OF_WAIT 0.05
enum { MOST_NAMED = 3 };

static uint64_t place_of(const lc_profile *profile, lc_frame_id frame) {
    return lc_pair(profile->frames.items[frame].file, profile->frames.items[frame].line);
}

void lc_contention_add(lc_contention *contention, const lc_profile *profile, lc_frame_id waiter, lc_frame_id holder,
                       double time) {
    if (!profile->frames.items[waiter].line) return;
    uint64_t waiting = place_of(profile, waiter), holding = place_of(profile, holder);
    uint32_t *row = lc_map_at(&contention->line_rows, waiting);
    if (!*row) {
        LC_PUSH(contention->lines, (lc_waiting_line){.place = waiting});
        *row = (uint32_t)contention->lines.count;
    }
    lc_waiting_line *line = &contention->lines.items[*row - 1];
    row = lc_map_at(&contention->holder_rows, lc_hash_word(waiting) ^ holding);
    if (!*row) {
        LC_PUSH(line->holders, (lc_holding_line){.place = holding});
        *row = (uint32_t)line->holders.count;
    }
    line->time += time;
    line->holders.items[*row - 1].time += time;
}

static int longest_first(const void *a, const void *b) {
    double x = ((const lc_holding_line *)a)->time, y = ((const lc_holding_line *)b)->time;
    return (x < y) - (x > y);
}

/* Empty if no line of the user's is known to have held it. The caller frees the buffer. */
static lc_buffer name_holders(const lc_profile *profile, const lc_waiting_line *line) {
    size_t count = line->holders.count, named = 0;
    lc_holding_line *sorted = memcpy(lc_alloc(count, sizeof *sorted), line->holders.items, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, longest_first);
    lc_buffer names = {0};
    for (const lc_holding_line *each = sorted; each < sorted + count && named < MOST_NAMED; each++) {
        if (!(uint32_t)each->place || (named && each->time < SHARE_OF_WAIT * line->time)) continue;
        lc_buffer_format(&names, "%s%s:%u (%s)", named++ ? ", " : "",
                         lc_base_name(lc_profile_text(profile, (lc_string)(each->place >> 32))), (uint32_t)each->place,
                         lc_share_figure(each->time, line->time).text);
    }
    free(sorted);
    return names;
}

void lc_add_contention_findings(lc_contention *contention, lc_profile *profile, int64_t duration) {
    for (size_t i = 0; i < contention->lines.count; i++) {
        lc_waiting_line *line = &contention->lines.items[i];
        if (line->is_reported || line->time < LC_MAX(SHARE_OF_RUN * (double)duration, (double)SHORTEST_WAIT)) continue;
        lc_buffer holders = name_holders(profile, line);
        if (holders.count) {
            char *message = lc_format("It waited %s for a lock whose holder was at %s. Do that outside the lock, or "
                                      "give each thread its own data.",
                                      lc_value_figure(line->time, "ns").text, lc_buffer_text(&holders));
            lc_finding finding = {(lc_string)(line->place >> 32), (uint32_t)line->place,
                                  .stake = (uint32_t)LC_MIN(line->time / LC_MILLISECOND, UINT32_MAX)};
            finding.kind = lc_profile_intern(profile, "contention");
            finding.message = lc_profile_intern(profile, message);
            lc_profile_add_finding(profile, finding);
            free(message);
            line->is_reported = true;
        }
        LC_ARRAY_FREE(holders);
    }
}

void lc_contention_free(lc_contention *contention) {
    for (size_t i = 0; i < contention->lines.count; i++) LC_ARRAY_FREE(contention->lines.items[i].holders);
    LC_ARRAY_FREE(contention->lines);
    lc_map_free(&contention->line_rows);
    lc_map_free(&contention->holder_rows);
}
