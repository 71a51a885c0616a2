/* Decodes what a Tracy client sends after its welcome into events whose names are known. It does no I/O. */
#ifndef LC_RECORD_TRACY_STREAM_H
#define LC_RECORD_TRACY_STREAM_H

#include "record/tracy/names.h"
#include "record/tracy/protocol.h"

/* After each, the fields that it uses, apart from `thread`. */
typedef enum {
    LC_TRACY_ON_NEW_THREAD, /* name */
    LC_TRACY_ON_BEGIN,      /* tick, name */
    LC_TRACY_ON_END,        /* tick */
    LC_TRACY_ON_TEXT,       /* text */
    LC_TRACY_ON_COLOR,      /* value */
    LC_TRACY_ON_SIZE,       /* amount */
    LC_TRACY_ON_FIBER,      /* tick; value, or 0 for none */
    LC_TRACY_ON_MESSAGE,    /* tick; name or text; value, a colour or 0 */
    LC_TRACY_ON_PLOT,       /* tick, name, amount */
    LC_TRACY_ON_FRAME,      /* tick, name; and so the next two */
    LC_TRACY_ON_FRAME_START,
    LC_TRACY_ON_FRAME_END,
    LC_TRACY_ON_SECTION_ENTER, /* tick; value, its id; text */
    LC_TRACY_ON_SECTION_LEAVE, /* tick, value; on any thread, so it may come first */
    LC_TRACY_ON_ALLOCATION,    /* tick; name, of a pool; value, an address; amount */
    LC_TRACY_ON_FREE,          /* tick, name, value */
    LC_TRACY_ON_DISCARD,       /* tick, name */
    LC_TRACY_ON_CAUGHT_UP,     /* tick: the client had nothing earlier left to send */
} lc_tracy_event_kind;

/* Its text takes the place of the next events in the array. Those of one thread are in order, apart from allocations
   and frees, which are in order among themselves. */
typedef struct {
    uint16_t kind, text_length;
    uint32_t thread;
    uint64_t tick;
    const lc_tracy_name *name; /* the stream's */
    uint64_t value;
    double amount;
} lc_tracy_event;

typedef LC_ARRAY(lc_tracy_event) lc_tracy_events;

static inline size_t lc_tracy_event_slots(const lc_tracy_event *event) {
    return 1 + (event->text_length + sizeof *event - 1) / sizeof *event;
}

typedef struct {
    lc_tracy_welcome welcome;
    lc_tracy_names names;
    bool is_over; /* the client has no more events, or the owner wants no more; answers are still read */
    bool crashed;
    bool is_broken; /* by nonsense, after which times and even the bounds of items are unknown */
    bool caught_up; /* as of the last block */
    uint64_t event_count, nameless;

    struct lc_tracy_decoder *decoder;
} lc_tracy_stream;

lc_tracy_stream *lc_tracy_stream_new(const lc_tracy_welcome *welcome);
void lc_tracy_stream_free(lc_tracy_stream *stream);

/* The bytes may be cut anywhere. */
void lc_tracy_stream_add(lc_tracy_stream *stream, const char *bytes, size_t length);
/* The next events, which the caller frees. With `all`, it waits no longer for names. */
lc_tracy_events lc_tracy_stream_take(lc_tracy_stream *stream, bool all);
/* Whether events are waiting for their names. */
bool lc_tracy_stream_holds_events(const lc_tracy_stream *stream);

#endif
