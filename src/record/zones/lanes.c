#include "record/zones/lanes.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "arch/arch.h"
#include "os/clock.h"
#include "record/transport/drain.h"
#include "record/transport/segment.h"

#include LC_ARCH_HEADER(cycles.h)

#define BETWEEN_ROLL_CALLS (50 * LC_MILLISECOND)

enum { CLOCK_TRIES = 4 };

typedef struct {
    int64_t time;
    uint64_t tick;
} moment;

struct lc_lane_reader {
    lc_lanes *lanes;
    lc_lane_words *words[LC_LANE_SEGMENTS];
    bool counts_cycles;
    moment first;
    int64_t called_at;
    uint32_t marked;
    struct {
        uint64_t owner, head;
        bool is_gone;
    } marks[LC_LANES];
};

/* Both clocks at one moment: the closest of a few pairs, since any one may be preempted. */
static moment read_clocks(const lc_lane_reader *reader) {
    moment best = {lc_now(), 0};
    best.tick = (uint64_t)best.time;
    uint64_t closest = UINT64_MAX;
    for (int i = 0; reader->counts_cycles && i < CLOCK_TRIES; i++) {
        uint64_t before = lc_cycles();
        int64_t time = lc_now();
        uint64_t taken = lc_cycles() - before;
        if (taken < closest) best = (moment){time, before + (closest = taken) / 2};
    }
    return best;
}

lc_lane_reader *lc_lane_reader_new(lc_zone_settings *settings, const char *switches, lc_error *error) {
    if (snprintf(settings->switches, sizeof settings->switches, "%s", switches) >= (int)sizeof settings->switches) {
        lc_error_set(error, "the list of subsystems is longer than %zu bytes", sizeof settings->switches - 1);
        return NULL;
    }
    lc_lanes *lanes = lc_shared_memory_new(sizeof *lanes, 0, &settings->lanes, error);
    if (!lanes) return NULL;
    lc_lane_reader *reader = lc_alloc(1, sizeof *reader);
    reader->lanes = lanes;
    for (size_t i = 0; i < LC_LANE_SEGMENTS; i++) {
        reader->words[i] = lc_shared_memory_new(LC_LANES_IN_SEGMENT * sizeof(lc_lane_words), SHM_NORESERVE,
                                                &settings->words[i], error);
        if (reader->words[i]) continue;
        lc_lane_reader_free(reader);
        return NULL;
    }
    reader->counts_cycles = settings->counts_cycles = lc_cycles_are_steady();
    reader->first = read_clocks(reader);
    settings->wanted = true;
    return reader;
}

void lc_lane_reader_free(lc_lane_reader *reader) {
    if (!reader) return;
    shmdt(reader->lanes);
    for (size_t i = 0; i < LC_LANE_SEGMENTS && reader->words[i]; i++) shmdt(reader->words[i]);
    free(reader);
}

int64_t lc_lanes_mark(lc_lane_reader *reader) {
    int64_t now = lc_now();
    bool calls_roll = now - reader->called_at >= BETWEEN_ROLL_CALLS;
    if (calls_roll) reader->called_at = now;
    reader->marked = LC_MIN(reader->lanes->used, (uint32_t)LC_LANES);
    for (uint32_t number = 0; number < reader->marked; number++) {
        lc_lane *lane = &reader->lanes->lanes[number];
        uint64_t owner = reader->marks[number].owner = lane->owner;
        uint32_t pid = lane->pid;
        reader->marks[number].is_gone =
            calls_roll && owner && pid && syscall(SYS_tgkill, pid, (uint32_t)owner, 0) != 0 && errno == ESRCH;
        reader->marks[number].head = lane->head;
    }
    return now;
}

static void read_lane(lc_lane_reader *reader, uint32_t number, uint64_t head, bool is_last, lc_buffer *records) {
    lc_lane *lane = &reader->lanes->lanes[number];
    uint64_t owner = lane->owner, tail = lane->tail, count = head - tail > LC_LANE_WORDS ? 0 : head - tail;
    if (!owner || (!count && !is_last)) return;
    moment now = read_clocks(reader);
    lc_wire_events events = {
        .head = {.type = LC_WIRE_EVENTS, .image = (uint32_t)(owner >> 32)},
        .lane = number,
        .tid = (uint32_t)owner,
        .count = (uint32_t)count,
        .is_last = is_last,
        .time = now.time,
        .tick = now.tick,
        .tick_length = (double)(now.time - reader->first.time) / (double)(now.tick - reader->first.tick),
    };
    const uint64_t *words = reader->words[number / LC_LANES_IN_SEGMENT][number % LC_LANES_IN_SEGMENT];
    size_t start = tail % LC_LANE_WORDS, before_wrap = LC_MIN(count, LC_LANE_WORDS - start);
    lc_buffer_add(records, &(lc_drained){(uint32_t)(sizeof events + count * sizeof(uint64_t)), -1}, sizeof(lc_drained));
    lc_buffer_add(records, &events, sizeof events);
    lc_buffer_add(records, words + start, before_wrap * sizeof(uint64_t));
    lc_buffer_add(records, words, (count - before_wrap) * sizeof(uint64_t));
    lane->tail = tail + count;
    if (!is_last) return;
    reader->marks[number].owner = 0;
    lane->pid = 0;
    lane->owner = 0;
}

void lc_lanes_read_marked(lc_lane_reader *reader, lc_buffer *records) {
    for (uint32_t number = 0; number < reader->marked; number++)
        if (reader->marks[number].owner)
            read_lane(reader, number, reader->marks[number].head, reader->marks[number].is_gone, records);
}

void lc_lanes_read_asked(lc_lane_reader *reader, lc_wire_lane asked, lc_buffer *records) {
    if (asked.lane < LC_LANES && reader->lanes->lanes[asked.lane].owner >> 32 == asked.head.image)
        read_lane(reader, asked.lane, asked.position, asked.is_last, records);
}
