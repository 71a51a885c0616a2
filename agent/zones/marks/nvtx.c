/* NVTX 3: ranges and marks. A domain is a subsystem, and a payload a size. */
#include <math.h>
#include <string.h>
#include <wchar.h>

#include "agent/hook/hook.h"
#include "agent/sample/threads.h"
#include "agent/zones/marks/marks.h"
#include "base/memory.h"

#define CALLER __builtin_return_address(0)

enum { CALLBACKS_TABLE = 1, CORE_MODULE = 1, DOMAINS_MODULE = 5, NAMES_FAMILY = 1 };
enum { NARROW = 1, WIDE, REGISTERED };
enum { UINT64 = 1, INT64, DOUBLE, UINT32, INT32, FLOAT };

/* Domains and registered strings are both these. */
typedef struct {
    const char *text;
} handle;

typedef struct {
    uint16_t version, size;
    uint32_t category;
    int32_t has_color;
    uint32_t color;
    int32_t payload_type, reserved;
    union {
        uint64_t uint64;
        int64_t int64;
        double real;
        uint32_t uint32;
        int32_t int32;
        float single;
    } payload;
    int32_t message_type;
    const void *message;
} attributes;

typedef struct {
    char bytes[LC_LONGEST_ZONE_TEXT];
} text_room;

/* The C library's conversions follow the program's locale, which is usually "C". */
static const char *narrow(const wchar_t *wide, text_room *room) {
    char *at = room->bytes;
    for (; wide && *wide && at + 5 <= room->bytes + sizeof room->bytes; wide++) {
        uint32_t point = (uint32_t)*wide <= 0x10ffff ? (uint32_t)*wide : 0xfffd;
        int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
        *at++ = (char)((more ? 0xff80 >> more : 0) | point >> 6 * more);
        while (more--) *at++ = (char)(0x80 | (point >> 6 * more & 0x3f));
    }
    *at = '\0';
    return room->bytes;
}

static double payload_of(const attributes *event) {
    switch (event->payload_type) {
    case UINT64: return (double)event->payload.uint64;
    case INT64: return (double)event->payload.int64;
    case DOUBLE: return event->payload.real;
    case UINT32: return event->payload.uint32;
    case INT32: return event->payload.int32;
    case FLOAT: return event->payload.single;
    default: return NAN;
    }
}

typedef enum { MARK, START, PUSH } verb;

static uint64_t act(verb what, const handle *domain, const attributes *event, const void *caller) {
    static _Atomic uint64_t last_range;
    static const attributes nothing;
    if (!event) event = &nothing;
    text_room room;
    lc_zone_description zone = {.subsystem = domain ? domain->text : "NVTX", .caller = caller};
    if (event->message_type == NARROW) zone.name = event->message;
    if (event->message_type == WIDE) zone.name = narrow(event->message, &room);
    if (event->message_type == REGISTERED && event->message) zone.name = ((const handle *)event->message)->text;
    lc_range_details details = {payload_of(event), event->has_color != 0, event->color};
    if (what == PUSH) {
        int depth = lc_mark_push(domain, &zone);
        if (!isnan(details.size)) lc_zone_set_size(details.size);
        if (details.has_color) lc_zone_set_color(details.color);
        return (uint64_t)depth;
    }
    zone.flags = what == MARK ? LC_ZONE_IS_MARK : 0;
    uint64_t range = what == START ? ++last_range : 0;
    lc_range_start(range, &zone, details);
    return range;
}

/* Every result fits the one register, so a caller that wants an int or nothing is served too. */
#define DEFINE_VERB(name, what)                                                                                        \
    static uint64_t name##_in(const handle *domain, const attributes *event) {                                         \
        return act(what, domain, event, CALLER);                                                                       \
    }                                                                                                                  \
    static uint64_t name##_event(const attributes *event) {                                                            \
        return act(what, NULL, event, CALLER);                                                                         \
    }                                                                                                                  \
    static uint64_t name##_narrow(const char *text) {                                                                  \
        return act(what, NULL, &(attributes){.message_type = NARROW, .message = text}, CALLER);                        \
    }                                                                                                                  \
    static uint64_t name##_wide(const wchar_t *text) {                                                                 \
        return act(what, NULL, &(attributes){.message_type = WIDE, .message = text}, CALLER);                          \
    }

DEFINE_VERB(mark, MARK)
DEFINE_VERB(start, START)
DEFINE_VERB(push, PUSH)

static void end_in(const handle *domain, uint64_t range) {
    (void)domain;
    lc_range_end(range);
}

static int pop(void) {
    return lc_mark_pop(NULL);
}

static void name_thread(uint32_t tid, const char *name) {
    if (tid == lc_own_tid()) lc_mark_name_thread(name);
}

static void name_thread_wide(uint32_t tid, const wchar_t *name) {
    name_thread(tid, narrow(name, &(text_room){0}));
}

static const handle *create(const char *text) {
    return text ? lc_mark_intern(NAMES_FAMILY, text, strlen(text), sizeof(handle), lc_mark_fill_text) : NULL;
}

static const handle *create_wide(const wchar_t *text) {
    return create(narrow(text, &(text_room){0}));
}

static const handle *register_text(const handle *domain, const char *text) {
    (void)domain;
    return create(text);
}

static const handle *register_wide(const handle *domain, const wchar_t *text) {
    (void)domain;
    return create_wide(text);
}

#define AT(slot, function) [slot] = (lc_any_function *)(function)

/* clang-format off */
static lc_any_function *const core[] = {
    AT(1, mark_event),  AT(2, mark_narrow),  AT(3, mark_wide),
    AT(4, start_event), AT(5, start_narrow), AT(6, start_wide), AT(7, lc_range_end),
    AT(8, push_event),  AT(9, push_narrow),  AT(10, push_wide), AT(11, pop),
    AT(14, name_thread), AT(15, name_thread_wide),
};

static lc_any_function *const with_domains[] = {
    AT(1, mark_in), AT(2, start_in), AT(3, end_in), AT(4, push_in), AT(5, lc_mark_pop),
    AT(10, register_text), AT(11, register_wide), AT(12, create), AT(13, create_wide),
};
/* clang-format on */

typedef struct {
    size_t size;
    int (*get_slots)(int module, lc_any_function ****slots, unsigned *last);
} callbacks;

static void fill_module(const callbacks *client, int module, lc_any_function *const *ours, size_t count) {
    lc_any_function ***slots;
    unsigned theirs;
    if (!client->get_slots(module, &slots, &theirs)) return;
    for (size_t i = 0; i < count && i < theirs; i++)
        if (ours[i] && slots[i]) *slots[i] = ours[i];
}

/* Every library that contains NVTX calls this, for tables of its own. */
LC_MARKS_ENTRY(int, InitializeInjectionNvtx2, const void *(*get_table)(uint32_t id)) {
    const callbacks *client = get_table(CALLBACKS_TABLE);
    if (!client) return 0;
    fill_module(client, CORE_MODULE, core, LC_COUNT_OF(core));
    fill_module(client, DOMAINS_MODULE, with_domains, LC_COUNT_OF(with_domains));
    return 1;
}
