/* How zones reach the recorder. Signal-safe.

   A zone can be shorter than one reservation in the ring, so each thread that has zones writes its events to a lane of
   its own, in shared memory. They are the recorder's from the moment that they are written, so there is
   nothing to flush when a thread sleeps, ends or is killed.

   The recorder notes how far each lane is written, reads the ring, and then reads the lanes that far. So an event comes
   after the kind that it names, and after every earlier sample of its thread. */
#ifndef LC_WIRE_ZONES_H
#define LC_WIRE_ZONES_H

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "arch/arch.h"
#include "wire/records.h"

enum { LC_LANES = 512, LC_LANE_WORDS = 1 << 16, LC_LONGEST_ZONE_TEXT = 1024, LC_ZONE_FRAMES = 8 };

/* The owner is an image above a tid, or 0. An agent claims a lane, and the recorder frees it. Positions count words. */
typedef struct {
    alignas(64) _Atomic uint64_t owner;
    _Atomic uint32_t pid; /* 0 if it is of another pid namespace */
    _Atomic uint64_t head;
    alignas(64) _Atomic uint64_t tail;
} lc_lane;

typedef struct {
    _Atomic uint32_t used; /* no lane from here on has had an owner */
    lc_lane lanes[LC_LANES];
} lc_lanes;

/* The lanes' words are in several segments. An agent keeps only its own lanes mapped, but must first attach a whole
   segment, and that must fit under the program's `ulimit -v`. */
enum { LC_LANE_SEGMENTS = 8, LC_LANES_IN_SEGMENT = LC_LANES / LC_LANE_SEGMENTS };
typedef uint64_t lc_lane_words[LC_LANE_WORDS];

/* An event is one word: from the lowest bit, a type, an argument, and the ticks since the lane's last time. */
enum { LC_EVENT_TYPE_BITS = 4, LC_EVENT_ARGUMENT_BITS = 20, LC_EVENT_TICK_BITS = 40 };
enum { LC_MOST_ZONE_KINDS = (1 << LC_EVENT_ARGUMENT_BITS) - 1 };

typedef enum {
    LC_EVENT_BEGIN,    /* the argument is a kind */
    LC_EVENT_END,      /* likewise */
    LC_EVENT_CLOCK,    /* the next word is the lane's time */
    LC_EVENT_TASK,     /* the next word is the Julia task that later events belong to, or 0 for the thread */
    LC_EVENT_SIZE,     /* the next word is a double */
    LC_EVENT_COLOR,    /* the next word is 0xRRGGBB */
    LC_EVENT_TEXT,     /* the argument is the number of bytes that follow, padded to a word */
    LC_EVENT_FUNCTION, /* the next word is an address, whose function's name is a text */
    LC_EVENT_TRY,      /* the next word is the Julia exception handler that later events are under */
    LC_EVENT_CATCH,    /* that handler has caught, which ends the zones that began under it */
} lc_event_type;

static inline uint64_t lc_event(lc_event_type type, uint64_t argument, uint64_t ticks) {
    return (ticks << LC_EVENT_ARGUMENT_BITS | argument) << LC_EVENT_TYPE_BITS | type;
}

typedef struct {
    bool wanted;
    bool counts_cycles; /* a tick is of the processor's counter, and otherwise a ns of CLOCK_MONOTONIC */
    int lanes, words[LC_LANE_SEGMENTS]; /* the ids of their segments */
    char switches[1024];
    _Atomic uint64_t lost; /* events */
} lc_zone_settings;

/* Applies a list such as "+GC,-INFERENCE" from left to right. */
bool lc_subsystem_is_on(const char *switches, const char *subsystem);

enum { LC_ZONE_IS_CALL = 1, LC_ZONE_HAS_NO_PLACE = 2, LC_ZONE_IS_MARK = 1 << 8, LC_ZONE_IS_PLOT = 1 << 9 };

/* Announces what a number stands for in this image's events. */
typedef struct {
    lc_wire_head head;
    uint32_t kind, flags, line, frame_count;
    uint64_t frames[LC_ZONE_FRAMES]; /* the innermost, where it first began */
    char texts[];                    /* subsystem, name and file, each terminated */
} lc_wire_zone_kind;

typedef enum { LC_RANGE_START, LC_RANGE_END, LC_RANGE_PAUSE, LC_RANGE_RESUME } lc_range_action;

/* What does not nest (agent/zones/ranges.h) is rare enough for the ring. */
typedef struct {
    lc_wire_head head;
    uint32_t action, kind, tid;
    uint32_t has_color, color;
    uint64_t key; /* 0 for a moment */
    int64_t time; /* CLOCK_MONOTONIC */
    double size;  /* or NaN */
} lc_wire_range;

/* Asks for a lane to be read that far before any later record: its thread ends, or a task has moved from it. */
typedef struct {
    lc_wire_head head;
    uint32_t lane, is_last;
    uint64_t position;
} lc_wire_lane;

/* Whole events from one lane. The recorder makes these itself. */
typedef struct {
    lc_wire_head head;
    uint32_t lane, tid;
    uint32_t count, is_last;
    int64_t time;  /* CLOCK_MONOTONIC when they were read */
    uint64_t tick; /* at that time */
    double tick_length;
    uint64_t words[];
} lc_wire_events;

#endif
