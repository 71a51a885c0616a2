/* Intel's ITT: tasks, events, frames, markers and counters. A domain is a subsystem.

   The stub in the program makes domains, handles and counters itself until it has loaded us, so ours have its layouts.
 */
#include <math.h>
#include <string.h>

#include "agent/support/own_memory.h"
#include "agent/support/probe.h"
#include "agent/zones/marks/marks.h"
#include "base/hash.h"

#define CALLER __builtin_return_address(0)

/* A counter's family is its type above its domain's name. */
enum { DOMAINS = 2, HANDLES, EVENTS, TYPE_SHIFT = 56, MOST_EVENTS = 1 << 16 };
enum { U64 = 1, S64, U32, S32, U16, S16, FLOAT, DOUBLE };

typedef struct {
    int is_on;
    const char *name;
    void *unused[4];
} domain;

typedef struct {
    const char *text;
    void *unused[4];
} handle;

typedef struct {
    const char *name, *wide_name, *domain, *wide_domain;
    int type;
    _Atomic int64_t value; /* the stub leaves this field to the collector */
    void *unused[3];
} counter;

typedef struct {
    uint64_t words[3];
} identity;

LC_DEFINE_SPARSE_ARRAY(event_name, const char *_Atomic, MOST_EVENTS, 512)

static const char *name_of_event(int event) {
    const char *_Atomic *name = event_name_if_mapped((unsigned)event % MOST_EVENTS);
    return name ? *name : NULL;
}

LC_MARKS_ENTRY(const char *, api_version, void) {
    return "linecost";
}

LC_MARKS_ENTRY(void, pause, void) {
    lc_pause_recording(true);
}

LC_MARKS_ENTRY(void, resume, void) {
    lc_pause_recording(false);
}

LC_MARKS_ENTRY(void, detach, void) {
    lc_pause_recording(true);
}

LC_MARKS_ENTRY(void, thread_set_name, const char *name) {
    lc_mark_name_thread(name);
}

static void fill_domain(void *object, const char *name, uint64_t family) {
    (void)family;
    *(domain *)object = (domain){.is_on = 1, .name = name};
}

LC_MARKS_ENTRY(domain *, domain_create, const char *name) {
    return name ? lc_mark_intern(DOMAINS, name, strlen(name), sizeof(domain), fill_domain) : NULL;
}

LC_MARKS_ENTRY(handle *, string_handle_create, const char *name) {
    return name ? lc_mark_intern(HANDLES, name, strlen(name), sizeof(handle), lc_mark_fill_text) : NULL;
}

static lc_zone_description describe(const domain *in, const handle *name, const void *caller) {
    return (lc_zone_description){.subsystem = in ? in->name : NULL, .name = name ? name->text : NULL, .caller = caller};
}

LC_MARKS_ENTRY(void, task_begin, const domain *in, identity task, identity parent, const handle *name) {
    (void)task, (void)parent;
    lc_zone_description zone = describe(in, name, CALLER);
    lc_mark_push(in, &zone);
}

LC_MARKS_ENTRY(void, task_end, const domain *in) {
    lc_mark_pop(in);
}

static uint64_t range_of(const domain *in, const identity *id, bool is_frame) {
    return lc_hash_word((uintptr_t)in + is_frame) ^ (id ? lc_hash_bytes(id, sizeof *id) : 0);
}

LC_MARKS_ENTRY(void, task_begin_overlapped, const domain *in, identity task, identity parent, const handle *name) {
    (void)parent;
    lc_zone_description zone = describe(in, name, CALLER);
    lc_range_start(range_of(in, &task, false), &zone, (lc_range_details){.size = NAN});
}

LC_MARKS_ENTRY(void, task_end_overlapped, const domain *in, identity task) {
    lc_range_end(range_of(in, &task, false));
}

LC_MARKS_ENTRY(void, frame_begin_v3, const domain *in, const identity *frame) {
    lc_zone_description zone = describe(in, &(handle){.text = "frame"}, CALLER);
    lc_range_start(range_of(in, frame, true), &zone, (lc_range_details){.size = NAN});
}

LC_MARKS_ENTRY(void, frame_end_v3, const domain *in, const identity *frame) {
    lc_range_end(range_of(in, frame, true));
}

LC_MARKS_ENTRY(void, marker, const domain *in, identity id, const handle *name, int scope) {
    (void)id, (void)scope;
    lc_zone_description zone = describe(in, name, CALLER);
    zone.flags = LC_ZONE_IS_MARK;
    lc_range_start(0, &zone, (lc_range_details){.size = NAN});
}

static double number_at(const void *value, int type) {
    switch (type) {
    case S64: return (double)*(const int64_t *)value;
    case U32: return *(const uint32_t *)value;
    case S32: return *(const int32_t *)value;
    case U16: return *(const uint16_t *)value;
    case S16: return *(const int16_t *)value;
    case FLOAT: return *(const float *)value;
    case DOUBLE: return *(const double *)value;
    default: return (double)*(const uint64_t *)value;
    }
}

/* With no id, metadata is of the thread's innermost task. */
static bool is_none(identity id) {
    return !(id.words[0] | id.words[1] | id.words[2]);
}

LC_MARKS_ENTRY(void, metadata_add, const domain *in, identity id, const handle *key, int type, size_t count,
               const void *data) {
    (void)in, (void)key;
    if (is_none(id) && count == 1 && data && type >= U64 && type <= DOUBLE) lc_zone_set_size(number_at(data, type));
}

LC_MARKS_ENTRY(void, metadata_str_add, const domain *in, identity id, const handle *key, const char *text,
               size_t length) {
    (void)in, (void)key;
    if (is_none(id) && text) lc_zone_add_text(text, length ? length : strlen(text));
}

static void fill_event(void *object, const char *name, uint64_t family) {
    static _Atomic int last_event;
    (void)family;
    int event = last_event < MOST_EVENTS ? ++last_event : 0;
    const char *_Atomic *place = event && event < MOST_EVENTS ? event_name_mapped((size_t)event) : NULL;
    if (!place) return;
    *place = name;
    *(int *)object = event;
}

LC_MARKS_ENTRY(int, event_create, const char *name, int length) {
    const int *event =
        name && length > 0 ? lc_mark_intern(EVENTS, name, strnlen(name, length), sizeof *event, fill_event) : NULL;
    return event ? *event : 0;
}

/* An event has no domain. Julia's are named for their subsystems, so each is its own. */
LC_MARKS_ENTRY(int, event_start, int event) {
    const char *name = name_of_event(event);
    if (name) lc_mark_push(name, &(lc_zone_description){.subsystem = name, .name = name, .caller = CALLER});
    return 0;
}

LC_MARKS_ENTRY(int, event_end, int event) {
    const char *name = name_of_event(event);
    if (name) lc_mark_pop(name);
    return 0;
}

static void fill_counter(void *object, const char *name, uint64_t family) {
    const char *in = lc_pointer_to(family % (UINT64_C(1) << TYPE_SHIFT));
    *(counter *)object = (counter){.name = name, .domain = in, .type = (int)(family >> TYPE_SHIFT)};
}

LC_MARKS_ENTRY(counter *, counter_create_typed, const char *name, const char *domain_name, int type) {
    const domain *in = linecost_marks_domain_create(domain_name);
    uint64_t family = (uint64_t)(type ? type : U64) << TYPE_SHIFT | (uintptr_t)(in ? in->name : NULL);
    return name ? lc_mark_intern(family, name, strlen(name), sizeof(counter), fill_counter) : NULL;
}

LC_MARKS_ENTRY(counter *, counter_create, const char *name, const char *domain_name) {
    return linecost_marks_counter_create_typed(name, domain_name, U64);
}

LC_MARKS_ENTRY(counter *, counter_create_v3, const domain *in, const char *name, int type) {
    return linecost_marks_counter_create_typed(name, in ? in->name : NULL, type);
}

static void plot(const counter *of, double value) {
    lc_zone_description series = {of->domain, of->name, .flags = LC_ZONE_IS_PLOT | LC_ZONE_HAS_NO_PLACE};
    lc_range_start(0, &series, (lc_range_details){.size = value});
}

LC_MARKS_ENTRY(void, counter_set_value, counter *of, const void *value) {
    if (!of || !value) return;
    if (of->type <= S64) of->value = *(const int64_t *)value;
    plot(of, number_at(value, of->type));
}

LC_MARKS_ENTRY(void, counter_set_value_v3, counter *of, const void *value) {
    linecost_marks_counter_set_value(of, value);
}

LC_MARKS_ENTRY(void, counter_inc_delta, counter *of, uint64_t change) {
    if (of) plot(of, (double)(int64_t)(atomic_fetch_add(&of->value, (int64_t)change) + change));
}

LC_MARKS_ENTRY(void, counter_dec_delta, counter *of, uint64_t change) {
    linecost_marks_counter_inc_delta(of, -change);
}

LC_MARKS_ENTRY(void, counter_inc, counter *of) {
    linecost_marks_counter_inc_delta(of, 1);
}

LC_MARKS_ENTRY(void, counter_dec, counter *of) {
    linecost_marks_counter_dec_delta(of, 1);
}
