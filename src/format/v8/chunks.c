#include "format/v8/chunks.h"

#include "base/map.h"
#include "format/common/json.h"
#include "format/common/linked_stacks.h"
#include "format/v8/durations.h"
#include "format/v8/frames.h"

// clang-format off
enum {
    TOP = 1, BARE_EVENTS, EVENTS, EVENT, NAME, PID, TID, ID, TIME, ARGS, DATA, DELTAS, DELTA, LINES, LINE, CPU_PROFILE,
    SAMPLES, SAMPLE, NODES, NODE, NODE_ID, PARENT, CALL_FRAME, FUNCTION, URL, FUNCTION_LINE,
};
// clang-format on

static const lc_json_rule rules[] = {
    {EVENT, "name", LC_JSON_TEXT, NAME},
    {EVENT, "pid", LC_JSON_TEXT, PID},
    {EVENT, "tid", LC_JSON_TEXT, TID},
    {EVENT, "id", LC_JSON_TEXT, ID},
    {EVENT, "ts", LC_JSON_NUMBER, TIME},
    {EVENT, "args", LC_JSON_OBJECT, ARGS},
    {ARGS, "data", LC_JSON_OBJECT, DATA},
    {DATA, "timeDeltas", LC_JSON_ARRAY, DELTAS},
    {DELTAS, NULL, LC_JSON_NUMBER, DELTA},
    {DATA, "lines", LC_JSON_ARRAY, LINES},
    {LINES, NULL, LC_JSON_NUMBER, LINE},
    {DATA, "cpuProfile", LC_JSON_OBJECT, CPU_PROFILE},
    {CPU_PROFILE, "samples", LC_JSON_ARRAY, SAMPLES},
    {SAMPLES, NULL, LC_JSON_NUMBER, SAMPLE},
    {CPU_PROFILE, "nodes", LC_JSON_ARRAY, NODES},
    {NODES, NULL, LC_JSON_OBJECT, NODE},
    {NODE, "id", LC_JSON_NUMBER, NODE_ID},
    {NODE, "parent", LC_JSON_NUMBER, PARENT},
    {NODE, "callFrame", LC_JSON_OBJECT, CALL_FRAME},
    {CALL_FRAME, "functionName", LC_JSON_TEXT, FUNCTION},
    {CALL_FRAME, "url", LC_JSON_TEXT, URL},
    {CALL_FRAME, "lineNumber", LC_JSON_NUMBER, FUNCTION_LINE},
    {LC_JSON_ROOT, NULL, LC_JSON_OBJECT, TOP},
    {LC_JSON_ROOT, NULL, LC_JSON_ARRAY, BARE_EVENTS},
    {TOP, "traceEvents", LC_JSON_ARRAY, EVENTS},
    {EVENTS, NULL, LC_JSON_OBJECT, EVENT},
    {BARE_EVENTS, NULL, LC_JSON_OBJECT, EVENT},
};

/* V8's ids count from 1. */
typedef struct {
    uint32_t id, parent;
    lc_v8_function function;
} node;

/* The events of one process with one id. Its Profile event tells the thread and the start, and may come last. */
typedef struct {
    lc_string pid, tid;
    long double start, elapsed; /* us */
    LC_ARRAY(int64_t) times;    /* of its samples, in ns from the start */
    double *durations;          /* by sample, once all are read */
} recording;

typedef struct {
    long double elapsed;
    uint32_t recording, index, link, line;
} pending_sample;

typedef struct {
    lc_profile *profile;
    lc_strings *words;
    LC_ARRAY(recording) recordings;
    LC_ARRAY(lc_linked_frame) links;
    LC_ARRAY(pending_sample) pending;
    lc_map recording_numbers, link_numbers;
    /* Of the event that is being read, whose keys come in any order */
    lc_string name, pid, tid, id;
    long double time;
    LC_ARRAY(node) nodes;
    LC_ARRAY(uint32_t) samples, lines;
    LC_ARRAY(double) deltas;
} reader;

static uint32_t link_of(reader *in, uint32_t recording_number, uint32_t id) {
    if (!id) return 0;
    uint32_t *number = lc_map_at(&in->link_numbers, lc_pair(recording_number, id));
    if (!*number) {
        *number = (uint32_t)in->links.count;
        LC_PUSH(in->links, (lc_linked_frame){0});
    }
    return *number;
}

static void add_chunk(reader *in, uint32_t number) {
    for (size_t i = 0; i < in->nodes.count; i++) {
        node from = in->nodes.items[i];
        uint32_t link = link_of(in, number, from.id), caller = link_of(in, number, from.parent);
        if (link) in->links.items[link] = (lc_linked_frame){caller, lc_v8_frame(in->profile, from.function), 0};
    }
    recording *own = &in->recordings.items[number];
    for (size_t i = 0; i < in->samples.count; i++) {
        if (i < in->deltas.count) own->elapsed += in->deltas.items[i];
        uint32_t link = link_of(in, number, in->samples.items[i]), line = i < in->lines.count ? in->lines.items[i] : 0;
        LC_PUSH(in->pending, (pending_sample){own->elapsed, number, (uint32_t)own->times.count, link, line});
        LC_PUSH(own->times, lc_json_nanoseconds(own->elapsed * 1000));
    }
}

static void end_event(reader *in) {
    const char *name = lc_strings_get(in->words, in->name).text;
    bool announces = strcmp(name, "Profile") == 0;
    if (!announces && strcmp(name, "ProfileChunk") != 0) return;
    uint32_t *known = lc_map_at(&in->recording_numbers, lc_pair(in->pid, in->id));
    if (!*known) {
        LC_PUSH(in->recordings, (recording){.pid = in->pid, .tid = in->tid, .start = in->time});
        *known = (uint32_t)in->recordings.count;
    }
    recording *own = &in->recordings.items[*known - 1];
    if (announces) {
        own->tid = in->tid;
        own->start = in->time;
    }
    add_chunk(in, *known - 1);
}

static void take(void *context, const lc_json_value *value) {
    reader *in = context;
    uint32_t whole = lc_json_whole(value->number, 0);
    switch (value->place) {
    case EVENT:
        in->name = in->pid = in->tid = in->id = 0;
        in->nodes.count = in->samples.count = in->lines.count = in->deltas.count = 0;
        break;
    case NAME: in->name = lc_json_intern(in->words, value); break;
    case PID: in->pid = lc_json_intern(in->words, value); break;
    case TID: in->tid = lc_json_intern(in->words, value); break;
    case ID: in->id = lc_json_intern(in->words, value); break;
    case TIME: in->time = value->number; break;
    case DELTA: LC_PUSH(in->deltas, (double)value->number); break;
    case LINE: LC_PUSH(in->lines, whole); break;
    case SAMPLE: LC_PUSH(in->samples, whole); break;
    case NODE: LC_PUSH(in->nodes, (node){0}); break;
    case NODE_ID: LC_LAST(in->nodes).id = whole; break;
    case PARENT: LC_LAST(in->nodes).parent = whole; break;
    case FUNCTION: LC_LAST(in->nodes).function.name = lc_json_intern(&in->profile->strings, value); break;
    case URL: LC_LAST(in->nodes).function.url = lc_json_intern(&in->profile->strings, value); break;
    case FUNCTION_LINE: LC_LAST(in->nodes).function.line = lc_json_whole(value->number + 1, 0); break;
    case -EVENT: end_event(in); break;
    default: break;
    }
}

lc_v8_samples lc_read_v8_chunks(lc_profile *profile, lc_strings *words, lc_text document, lc_error *fault) {
    static const lc_json_format format = {rules, LC_COUNT_OF(rules), take, BARE_EVENTS};
    reader in = {.profile = profile, .words = words};
    LC_PUSH(in.links, (lc_linked_frame){0});
    lc_json_read(&format, &in, document, fault);
    lc_resolve_links(profile, in.links.items, in.links.count);
    for (size_t i = 0; i < in.recordings.count; i++) {
        recording *own = &in.recordings.items[i];
        own->durations = lc_v8_sample_durations(own->times.items, own->times.count, INT64_MIN);
    }
    lc_v8_samples samples = {0};
    for (size_t i = 0; i < in.pending.count; i++) {
        pending_sample each = in.pending.items[i];
        const recording *own = &in.recordings.items[each.recording];
        lc_stack_id stack = lc_v8_stack_at_line(profile, in.links.items[each.link].stack, each.line);
        LC_PUSH(samples, (lc_v8_sample){own->pid, own->tid, lc_json_nanoseconds((own->start + each.elapsed) * 1000),
                                        own->durations[each.index], stack});
    }
    for (size_t i = 0; i < in.recordings.count; i++) {
        LC_ARRAY_FREE(in.recordings.items[i].times);
        free(in.recordings.items[i].durations);
    }
    LC_ARRAY_FREE(in.recordings);
    LC_ARRAY_FREE(in.links);
    LC_ARRAY_FREE(in.pending);
    LC_ARRAY_FREE(in.nodes);
    LC_ARRAY_FREE(in.samples);
    LC_ARRAY_FREE(in.lines);
    LC_ARRAY_FREE(in.deltas);
    lc_map_free(&in.recording_numbers);
    lc_map_free(&in.link_numbers);
    return samples;
}
