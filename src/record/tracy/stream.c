#include "record/tracy/stream.h"

#include <lz4.h>

enum { HISTORY = 64 << 10, WINDOW = HISTORY + 4 * LC_TRACY_BLOCK };
/* A client sends a block when the next item would not fit, or when its queues are empty. */
enum { SHORTEST_FULL_BLOCK = LC_TRACY_BLOCK - (65 << 10) };
enum { ENOUGH_EVENTS = 1 << 19, MOST_WAITING_EVENTS = 1 << 23 };

typedef struct lc_tracy_decoder {
    lc_tracy_items items;
    lc_buffer input;
    char *window; /* a block refers back to earlier ones */
    size_t window_used;

    uint32_t thread;
    uint64_t latest;
    /* Sent ahead, for the next item that needs one. */
    lc_buffer text;
    const lc_tracy_name *place, *pool;

    lc_tracy_events events;
    size_t known, whole; /* how many have their names; and how many of those the client had caught up with */
} decoder;

lc_tracy_stream *lc_tracy_stream_new(const lc_tracy_welcome *welcome) {
    lc_tracy_stream *stream = lc_alloc(1, sizeof *stream);
    stream->welcome = *welcome;
    stream->decoder = lc_alloc(1, sizeof *stream->decoder);
    stream->decoder->items = lc_tracy_items_of(welcome->version);
    stream->decoder->window = lc_alloc(WINDOW, 1);
    stream->decoder->latest = welcome->started;
    return stream;
}

void lc_tracy_stream_free(lc_tracy_stream *stream) {
    LC_ARRAY_FREE(stream->decoder->input);
    LC_ARRAY_FREE(stream->decoder->text);
    LC_ARRAY_FREE(stream->decoder->events);
    free(stream->decoder->window);
    free(stream->decoder);
    lc_tracy_names_free(&stream->names);
    free(stream);
}

static uint32_t meet_thread(lc_tracy_stream *stream, const char *field) {
    uint32_t thread = (uint32_t)lc_tracy_number(field, 4);
    if (lc_map_get(&stream->names.by_key[LC_ASK_THREAD], thread)) return thread;
    const lc_tracy_name *name = lc_tracy_ask(&stream->names, LC_ASK_THREAD, thread);
    LC_PUSH(stream->decoder->events, (lc_tracy_event){.kind = LC_TRACY_ON_NEW_THREAD, .thread = thread, .name = name});
    return thread;
}

static bool is_among(const lc_tracy_item *item, unsigned first, unsigned count) {
    return item->type - first < count;
}

/* From protocol 82 on, a byte after the colour tells the source. False if that is Tracy itself, and not the program. */
static bool read_message(lc_tracy_stream *stream, const lc_tracy_item *item, lc_tracy_event *event) {
    enum { SOURCE_BITS = 0xf };
    event->kind = LC_TRACY_ON_MESSAGE;
    event->tick = lc_tracy_number(item->fields, 8);
    bool has_color = item->type % 2, has_source = stream->welcome.version >= 82;
    if (has_color) event->value = lc_tracy_number(item->fields + 8, 3);
    const char *rest = item->fields + (has_color ? 11 : 8);
    if (has_source && *rest & SOURCE_BITS) return false;
    if (item->type < LC_TRACY_LITERAL_MESSAGE)
        event->text_length = (uint16_t)stream->decoder->text.count;
    else
        event->name = lc_tracy_ask(&stream->names, LC_ASK_STRING, lc_tracy_number(rest + has_source, 8 - has_source));
    return true;
}

static void read_memory(lc_tracy_stream *stream, const lc_tracy_item *item, lc_tracy_event *event) {
    event->thread = meet_thread(stream, item->fields + 8);
    event->value = lc_tracy_number(item->fields + 12, 8);
    unsigned variant = (item->type - LC_TRACY_MEMORY) % 4U;
    if (item->type >= LC_TRACY_DISCARD) {
        event->kind = LC_TRACY_ON_DISCARD;
        event->name = lc_tracy_ask(&stream->names, LC_ASK_STRING, event->value);
        return;
    }
    event->kind = variant < 2 ? LC_TRACY_ON_ALLOCATION : LC_TRACY_ON_FREE;
    if (variant < 2) event->amount = (double)lc_tracy_number(item->fields + 20, 6);
    if (variant % 2) event->name = stream->decoder->pool;
}

static void read_plot(lc_tracy_stream *stream, const lc_tracy_item *item, lc_tracy_event *event) {
    event->kind = LC_TRACY_ON_PLOT;
    event->name = lc_tracy_ask(&stream->names, LC_ASK_PLOT, lc_tracy_number(item->fields, 8));
    const char *value = item->fields + 16;
    float single;
    memcpy(&single, value, sizeof single);
    if (item->type == LC_TRACY_PLOT_DOUBLE)
        memcpy(&event->amount, value, sizeof event->amount);
    else
        event->amount = item->type == LC_TRACY_PLOT_FLOAT ? single : (double)(int64_t)lc_tracy_number(value, 8);
}

/* False if the item is no event. */
static bool read_event(lc_tracy_stream *stream, const lc_tracy_item *item, lc_tracy_event *event) {
    const char *fields = item->fields;
    if (item->type == LC_TRACY_END) {
        event->kind = LC_TRACY_ON_END;
    } else if (is_among(item, LC_TRACY_BEGIN, 2)) {
        event->kind = LC_TRACY_ON_BEGIN;
        event->name = lc_tracy_ask(&stream->names, LC_ASK_PLACE, lc_tracy_number(item->after_time, 8));
    } else if (is_among(item, LC_TRACY_BEGIN_AT_SENT_PLACE, 2)) {
        event->kind = LC_TRACY_ON_BEGIN;
        event->name = stream->decoder->place;
    } else if (item->type <= LC_TRACY_ZONE_NAME) {
        event->kind = LC_TRACY_ON_TEXT;
        event->text_length = (uint16_t)stream->decoder->text.count;
    } else if (item->type == LC_TRACY_ZONE_COLOR) {
        event->kind = LC_TRACY_ON_COLOR;
        event->value = lc_tracy_number(fields, 3);
    } else if (item->type == LC_TRACY_ZONE_VALUE) {
        event->kind = LC_TRACY_ON_SIZE;
        event->amount = (double)lc_tracy_number(fields, 8);
    } else if (is_among(item, LC_TRACY_FIBER_ENTER, 2)) {
        event->kind = LC_TRACY_ON_FIBER;
        event->value = item->type == LC_TRACY_FIBER_ENTER ? lc_tracy_number(fields + 8, 8) : 0;
        event->thread = meet_thread(stream, fields + (item->type == LC_TRACY_FIBER_ENTER ? 16 : 8));
    } else if (is_among(item, LC_TRACY_FRAME, 3)) {
        event->kind = (uint16_t)(LC_TRACY_ON_FRAME + item->type - LC_TRACY_FRAME);
        event->tick = lc_tracy_number(fields, 8);
        event->name = lc_tracy_ask(&stream->names, LC_ASK_FRAME, lc_tracy_number(fields + 8, 8));
    } else if (is_among(item, LC_TRACY_MESSAGE, 4) || is_among(item, LC_TRACY_LITERAL_MESSAGE, 4)) {
        return read_message(stream, item, event);
    } else if (is_among(item, LC_TRACY_SECTION_ENTER, 2)) {
        event->kind = (uint16_t)(LC_TRACY_ON_SECTION_ENTER + item->type - LC_TRACY_SECTION_ENTER);
        event->value = lc_tracy_number(item->after_time, 4);
        if (item->type == LC_TRACY_SECTION_ENTER) event->text_length = (uint16_t)stream->decoder->text.count;
    } else if (is_among(item, LC_TRACY_MEMORY, 10)) {
        read_memory(stream, item, event);
    } else if (is_among(item, LC_TRACY_PLOT_INTEGER, 3)) {
        read_plot(stream, item, event);
    } else {
        return false;
    }
    return true;
}

/* An item that prepares for later ones. */
static void read_setting(lc_tracy_stream *stream, const lc_tracy_item *item) {
    decoder *state = stream->decoder;
    switch (item->type) {
    case LC_TRACY_THREAD: state->thread = meet_thread(stream, item->fields); break;
    case LC_TRACY_POOL:
        state->pool = lc_tracy_ask(&stream->names, LC_ASK_STRING, lc_tracy_number(item->fields, 8));
        break;
    case LC_TRACY_SYSTEM_LOAD: state->latest = LC_MAX(state->latest, lc_tracy_number(item->fields, 8)); break;
    case LC_TRACY_CRASH: stream->crashed = true; break;
    case LC_TRACY_TERMINATE: stream->is_over = true; break;
    case LC_TRACY_SENT_PLACE:
        state->place = lc_tracy_sent_place(&stream->names, item->text);
        stream->is_broken = !state->place;
        break;
    case LC_TRACY_TEXT:
        state->text.count = 0;
        lc_buffer_add(&state->text, item->text.text, item->text.length);
        break;
    default: break;
    }
}

static bool read_answer(lc_tracy_names *names, const lc_tracy_item *item) {
    lc_tracy_question question;
    switch (item->type) {
    case LC_TRACY_PLACE: lc_tracy_answer_place(names, item->fields); return true;
    case LC_TRACY_STRING: question = LC_ASK_STRING; break;
    case LC_TRACY_THREAD_NAME: question = LC_ASK_THREAD; break;
    case LC_TRACY_PLOT_NAME: question = LC_ASK_PLOT; break;
    case LC_TRACY_FRAME_NAME: question = LC_ASK_FRAME; break;
    default: return false;
    }
    lc_tracy_answer(names, question, lc_tracy_number(item->fields, 8), item->text);
    return true;
}

static void keep_event(decoder *state, const lc_tracy_event *event) {
    size_t slots = lc_tracy_event_slots(event);
    LC_RESERVE(state->events, state->events.count + slots);
    lc_tracy_event *kept = state->events.items + state->events.count;
    *kept = *event;
    state->events.count += slots;
    state->latest = LC_MAX(state->latest, event->tick);
    if (!event->text_length) return;
    memcpy(kept + 1, state->text.items, event->text_length);
    state->text.count = 0;
}

static void read_items(lc_tracy_stream *stream, const char *at, size_t length) {
    decoder *state = stream->decoder;
    for (const char *end = at + length; at < end && !stream->is_broken;) {
        lc_tracy_item item;
        stream->is_broken = !lc_tracy_next_item(&state->items, &at, end, &item);
        if (stream->is_broken || read_answer(&stream->names, &item) || stream->is_over) continue;
        lc_tracy_event event = {.thread = state->thread, .tick = item.tick};
        if (read_event(stream, &item, &event)) {
            keep_event(state, &event);
            stream->event_count++;
        } else {
            read_setting(stream, &item);
        }
    }
    stream->caught_up = length < SHORTEST_FULL_BLOCK;
    if (stream->caught_up) keep_event(state, &(lc_tracy_event){.kind = LC_TRACY_ON_CAUGHT_UP, .tick = state->latest});
}

static void read_block(lc_tracy_stream *stream, const char *bytes, size_t length) {
    decoder *state = stream->decoder;
    if (state->window_used + LC_TRACY_BLOCK > WINDOW) {
        memmove(state->window, state->window + state->window_used - HISTORY, HISTORY);
        state->window_used = HISTORY;
    }
    char *block = state->window + state->window_used;
    int size = LZ4_decompress_safe_usingDict(bytes, block, (int)length, LC_TRACY_BLOCK, state->window,
                                             (int)state->window_used);
    stream->is_broken = size < 0;
    if (stream->is_broken) return;
    state->window_used += (size_t)size;
    read_items(stream, block, (size_t)size);
}

void lc_tracy_stream_add(lc_tracy_stream *stream, const char *bytes, size_t length) {
    lc_buffer *input = &stream->decoder->input;
    lc_buffer_add(input, bytes, length);
    size_t at = 0;
    while (!stream->is_broken && input->count - at >= 4) {
        size_t size = lc_tracy_number(input->items + at, 4);
        stream->is_broken = size > LZ4_COMPRESSBOUND(LC_TRACY_BLOCK);
        if (stream->is_broken || input->count - at - 4 < size) break;
        read_block(stream, input->items + at + 4, size);
        at += 4 + size;
    }
    input->count -= at;
    if (at) memmove(input->items, input->items + at, input->count);
}

/* Allocations travel apart from the zones that they were made in, so it cuts where the client had sent both. */
lc_tracy_events lc_tracy_stream_take(lc_tracy_stream *stream, bool all) {
    decoder *state = stream->decoder;
    if (all || state->events.count > MOST_WAITING_EVENTS) stream->nameless += lc_tracy_give_up_names(&stream->names);
    while (state->known < state->events.count && lc_tracy_is_known(state->events.items[state->known].name)) {
        const lc_tracy_event *event = &state->events.items[state->known];
        state->known += lc_tracy_event_slots(event);
        if (event->kind == LC_TRACY_ON_CAUGHT_UP) state->whole = state->known;
    }
    size_t count = all || state->known - state->whole >= ENOUGH_EVENTS ? state->known : state->whole;
    lc_tracy_events taken = {0};
    if (!count) return taken;
    LC_RESERVE(taken, count);
    memcpy(taken.items, state->events.items, (taken.count = count) * sizeof *taken.items);
    state->events.count -= count;
    memmove(state->events.items, state->events.items + count, state->events.count * sizeof *taken.items);
    state->known -= count;
    state->whole = 0;
    return taken;
}

bool lc_tracy_stream_holds_events(const lc_tracy_stream *stream) {
    return stream->decoder->events.count;
}
