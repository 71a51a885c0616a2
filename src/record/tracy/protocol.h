/* Tracy's protocols as bytes: the welcome, and the items of a block. Items are numbered as in protocol 76, whichever
   protocol they came in, and the kinds that are newer follow those. Numbers are little-endian, as this machine's are.
 */
#ifndef LC_RECORD_TRACY_PROTOCOL_H
#define LC_RECORD_TRACY_PROTOCOL_H

#include <string.h>

#include "base/strings.h"

#define LC_TRACY_SUPPORTED "63, 64, 66, 69, 74, 76 and 82 (Tracy 0.9 to 0.14)"

enum { LC_TRACY_BLOCK = 256 << 10, LC_TRACY_LONGEST_WELCOME = 1178 };

/* The newest first; then 0. */
extern const uint32_t lc_tracy_versions[];

enum {
    LC_TRACY_ZONE_TEXT = 0,
    LC_TRACY_ZONE_NAME = 1,
    LC_TRACY_MESSAGE = 2, /* four types, of which the odd ones have a colour */
    LC_TRACY_BEGIN_AT_SENT_PLACE = 7,
    LC_TRACY_BEGIN = 15,
    LC_TRACY_END = 17,
    LC_TRACY_MEMORY = 25, /* eight types: allocation, the same in a pool, free, the same in a pool; then all again */
    LC_TRACY_DISCARD = 33,
    LC_TRACY_PLOT_INTEGER = 45,
    LC_TRACY_PLOT_FLOAT = 46,
    LC_TRACY_PLOT_DOUBLE = 47,
    LC_TRACY_FIBER_ENTER = 58,
    LC_TRACY_FIBER_LEAVE = 59,
    LC_TRACY_TERMINATE = 60,
    LC_TRACY_THREAD = 62,
    LC_TRACY_CRASH = 65,
    LC_TRACY_ZONE_COLOR = 68,
    LC_TRACY_ZONE_VALUE = 69,
    LC_TRACY_FRAME = 70,
    LC_TRACY_FRAME_START = 71,
    LC_TRACY_FRAME_END = 72,
    LC_TRACY_PLACE = 74,
    LC_TRACY_LITERAL_MESSAGE = 78, /* four, as above */
    LC_TRACY_SYSTEM_LOAD = 84,
    LC_TRACY_TEXT = 99,
    LC_TRACY_SECOND_TEXT = 100,
    LC_TRACY_POOL = 101,
    LC_TRACY_STRING = 104,
    LC_TRACY_THREAD_NAME = 105,
    LC_TRACY_PLOT_NAME = 106,
    LC_TRACY_SENT_PLACE = 107,
    LC_TRACY_FRAME_NAME = 110,
    LC_TRACY_SECTION_ENTER = 117,
    LC_TRACY_SECTION_LEAVE = 118,
    LC_TRACY_SECTION_CATEGORY = 119,
};

typedef struct {
    uint32_t version;
    double tick_length;      /* ns */
    uint64_t started, ready; /* ticks: before and after the client's own start-up */
    uint64_t pid;
    bool on_demand;     /* it keeps nothing while nobody is connected */
    uint64_t connected; /* ticks; only on demand */
    char program[65];
} lc_tracy_welcome;

size_t lc_tracy_welcome_size(uint32_t version);
/* False if the bytes make no sense. */
bool lc_tracy_read_welcome(uint32_t version, const char *bytes, lc_tracy_welcome *welcome);

typedef struct {
    uint8_t type, size, length_size, sum, time_at, time_size;
    uint64_t time_bias;   /* added to a difference that is not negative */
    uint16_t length_bias; /* added to the length */
} lc_tracy_layout;

/* How one protocol lays out its items, and the running sums that its times are differences from. */
typedef struct {
    uint8_t type_count;
    lc_tracy_layout layouts[UINT8_MAX];
    uint64_t sums[3];
} lc_tracy_items;

typedef struct {
    uint8_t type;
    const char *fields;
    const char *after_time; /* the fields that follow a time whose size varies */
    lc_text text;           /* what follows the fields, in the types that have a length */
    uint64_t tick;          /* in the types whose time is a difference */
} lc_tracy_item;

lc_tracy_items lc_tracy_items_of(uint32_t version);
/* Reads the item at `*at`, which is before `end`, and moves past it. False if there is no such type, or no room. */
bool lc_tracy_next_item(lc_tracy_items *items, const char **at, const char *end, lc_tracy_item *item);

static inline uint64_t lc_tracy_number(const char *bytes, size_t size) {
    uint64_t number = 0;
    memcpy(&number, bytes, size);
    return number;
}

#endif
