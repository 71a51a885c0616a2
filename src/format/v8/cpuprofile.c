#include "format/v8/cpuprofile.h"

#include "base/map.h"
#include "format/common/json.h"
#include "format/common/linked_stacks.h"
#include "format/v8/durations.h"
#include "format/v8/frames.h"

// clang-format off
enum {
    TOP = 1, NODES, NODE, ID, PARENT, HITS, CALL_FRAME, NAME, URL, LINE_FROM_0, LINE_FROM_1, CHILD_IDS, CHILD_ID, BRANCH,
    BRANCHES, TICKS, TICK, TICK_LINE, TICK_COUNT, SAMPLES, SAMPLE, DELTAS, DELTA, TIMESTAMPS, TIMESTAMP,
    START, END,
};
// clang-format on

static const lc_json_rule rules[] = {
    {LC_JSON_ROOT, NULL, LC_JSON_OBJECT, TOP},
    {TOP, "nodes", LC_JSON_ARRAY, NODES},
    {NODES, NULL, LC_JSON_OBJECT, NODE},
    {NODE, "id", LC_JSON_NUMBER, ID},
    {NODE, "parent", LC_JSON_NUMBER, PARENT},
    {NODE, "hitCount", LC_JSON_NUMBER, HITS},
    {NODE, "callFrame", LC_JSON_OBJECT, CALL_FRAME},
    {CALL_FRAME, "functionName", LC_JSON_TEXT, NAME},
    {CALL_FRAME, "url", LC_JSON_TEXT, URL},
    {CALL_FRAME, "lineNumber", LC_JSON_NUMBER, LINE_FROM_0},
    {NODE, "children", LC_JSON_ARRAY, CHILD_IDS},
    {CHILD_IDS, NULL, LC_JSON_NUMBER, CHILD_ID},
    {NODE, "positionTicks", LC_JSON_ARRAY, TICKS},
    {TICKS, NULL, LC_JSON_OBJECT, TICK},
    {TICK, "line", LC_JSON_NUMBER, TICK_LINE},
    {TICK, "ticks", LC_JSON_NUMBER, TICK_COUNT},
    {TOP, "samples", LC_JSON_ARRAY, SAMPLES},
    {SAMPLES, NULL, LC_JSON_NUMBER, SAMPLE},
    {TOP, "timeDeltas", LC_JSON_ARRAY, DELTAS},
    {DELTAS, NULL, LC_JSON_NUMBER, DELTA},
    {TOP, "startTime", LC_JSON_NUMBER, START},
    {TOP, "endTime", LC_JSON_NUMBER, END},
    /* The older form */
    {TOP, "head", LC_JSON_OBJECT, BRANCH},
    {BRANCH, "id", LC_JSON_NUMBER, ID},
    {BRANCH, "hitCount", LC_JSON_NUMBER, HITS},
    {BRANCH, "functionName", LC_JSON_TEXT, NAME},
    {BRANCH, "url", LC_JSON_TEXT, URL},
    {BRANCH, "lineNumber", LC_JSON_NUMBER, LINE_FROM_1},
    {BRANCH, "positionTicks", LC_JSON_ARRAY, TICKS},
    {BRANCH, "children", LC_JSON_ARRAY, BRANCHES},
    {BRANCHES, NULL, LC_JSON_OBJECT, BRANCH},
    {TOP, "timestamps", LC_JSON_ARRAY, TIMESTAMPS},
    {TIMESTAMPS, NULL, LC_JSON_NUMBER, TIMESTAMP},
};

#define NO_ID UINT32_MAX

typedef struct {
    uint32_t line, count;
} tick;

/* Nodes are numbered from 1 in the order of the file. An id is the file's own number for one. */
typedef struct {
    lc_v8_function function;
    uint32_t hits, parent, parent_id;
    size_t next_tick, end_tick;
    double ticks, ticks_passed, samples, samples_passed;
    lc_stack_id stack; /* with no line at its leaf */
} node;

typedef struct {
    lc_profile *profile;
    LC_ARRAY(node) nodes;
    LC_ARRAY(tick) ticks;
    LC_ARRAY(uint32_t) samples;
    LC_ARRAY(int64_t) times;
    lc_map by_id, parent_by_id;
    uint32_t open;
    long double now;        /* us */
    long double start, end; /* us, or seconds in the older form */
    bool is_nested, has_timestamps, is_timed;
    lc_metric_id time_metric, count_metric;
} reader;

static void take(void *context, const lc_json_value *value) {
    reader *in = context;
    node *open = &in->nodes.items[in->open];
    uint32_t id = lc_json_whole(value->number, NO_ID), count = id == NO_ID ? 0 : id;
    switch (value->place) {
    case NODE:
    case BRANCH:
        in->is_nested |= value->place == BRANCH;
        LC_PUSH(in->nodes, (node){.parent = in->open, .parent_id = NO_ID});
        in->open = (uint32_t)in->nodes.count - 1;
        break;
    case -NODE:
    case -BRANCH: in->open = open->parent; break;
    case ID: *lc_map_at(&in->by_id, id) = in->open; break;
    case PARENT: open->parent_id = id; break;
    case CHILD_ID: *lc_map_at(&in->parent_by_id, id) = in->open; break;
    case HITS: open->hits = count; break;
    case NAME: open->function.name = lc_json_intern(&in->profile->strings, value); break;
    case URL: open->function.url = lc_json_intern(&in->profile->strings, value); break;
    case LINE_FROM_0: open->function.line = lc_json_whole(value->number + 1, 0); break;
    case LINE_FROM_1: open->function.line = count; break;
    case TICKS: open->next_tick = open->end_tick = in->ticks.count, open->ticks = 0; break;
    case TICK: LC_PUSH(in->ticks, (tick){0}); break;
    case TICK_LINE: LC_LAST(in->ticks).line = count; break;
    case TICK_COUNT: LC_LAST(in->ticks).count = count; break;
    case -TICK: open->end_tick = in->ticks.count, open->ticks += LC_LAST(in->ticks).count; break;
    case SAMPLE: LC_PUSH(in->samples, id); break;
    case START: in->start = value->number; break;
    case END: in->end = value->number; break;
    case DELTA:
    case TIMESTAMP:
        in->has_timestamps = value->place == TIMESTAMP;
        in->now = value->number + (value->place == DELTA ? in->now : 0);
        LC_PUSH(in->times, lc_json_nanoseconds(in->now * 1000));
        break;
    default: break;
    }
}

static void link_parents(reader *in) {
    for (size_t i = 0; i < in->by_id.capacity; i++) {
        lc_map_slot slot = in->by_id.slots[i];
        node *child = &in->nodes.items[slot.value];
        if (slot.used && !child->parent) child->parent = lc_map_get(&in->parent_by_id, slot.key);
    }
    for (node *child = in->nodes.items + 1; child < in->nodes.items + in->nodes.count; child++)
        if (!child->parent && child->parent_id != NO_ID) child->parent = lc_map_get(&in->by_id, child->parent_id);
}

static void build_stacks(reader *in) {
    lc_linked_frame *links = lc_alloc(in->nodes.count, sizeof *links);
    for (size_t i = 1; i < in->nodes.count; i++)
        links[i] =
            (lc_linked_frame){in->nodes.items[i].parent, lc_v8_frame(in->profile, in->nodes.items[i].function), 0};
    lc_resolve_links(in->profile, links, in->nodes.count);
    for (size_t i = 1; i < in->nodes.count; i++) in->nodes.items[i].stack = links[i].stack;
    free(links);
}

/* `duration` is in microseconds, for each of the `count` samples. */
static void add(reader *in, const node *leaf, uint32_t line, int64_t time, uint32_t count, double duration) {
    lc_sample sample = {.time = time, .stack = lc_v8_stack_at_line(in->profile, leaf->stack, line), .count = count};
    const lc_weight weights[] = {{in->count_metric, count}, {in->time_metric, count * duration}};
    if (count) lc_samples_add(&in->profile->samples, sample, weights, 1 + in->is_timed);
}

/* A file that tells no times has only its counts. */
static void add_metrics(reader *in, bool is_timed) {
    in->is_timed = is_timed && lc_profile_add_metric(in->profile, "time", "us", &in->time_metric);
    lc_profile_add_metric(in->profile, "samples", "samples", &in->count_metric);
}

static long double in_microseconds(const reader *in, long double start_or_end) {
    return in->is_nested ? start_or_end * 1e6L : start_or_end;
}

/* What each sample stands for, where they have no times of their own. */
static double even_duration(const reader *in, double count) {
    return count > 0 && in->end > in->start ? (double)in_microseconds(in, in->end - in->start) / count : 0;
}

/* By sample. The caller frees them. */
static double *find_durations(const reader *in) {
    if (in->times.count >= in->samples.count) {
        /* Deltas count from the start, and timestamps are on its clock. */
        long double end = in_microseconds(in, in->has_timestamps ? in->end : in->end - in->start);
        return lc_v8_sample_durations(in->times.items, in->samples.count, lc_json_nanoseconds(end * 1000));
    }
    double *durations = lc_alloc(in->samples.count, sizeof *durations);
    for (size_t row = 0; row < in->samples.count; row++) durations[row] = even_duration(in, (double)in->samples.count);
    return durations;
}

/* The file counts a node's ticks by line, and does not say which sample fell where. So the samples are dealt out. */
static uint32_t next_line(const reader *in, node *leaf) {
    if (!leaf->ticks) return 0;
    double position = (leaf->samples_passed++ + 0.5) * leaf->ticks / leaf->samples;
    const tick *ticks = in->ticks.items;
    while (leaf->next_tick + 1 < leaf->end_tick && leaf->ticks_passed + ticks[leaf->next_tick].count <= position)
        leaf->ticks_passed += ticks[leaf->next_tick++].count;
    return ticks[leaf->next_tick].line;
}

static void add_samples(reader *in) {
    size_t strays = 0;
    for (size_t row = 0; row < in->samples.count; row++) {
        in->samples.items[row] = lc_map_get(&in->by_id, in->samples.items[row]);
        in->nodes.items[in->samples.items[row]].samples++;
        strays += !in->samples.items[row];
    }
    if (strays) lc_import_damage(in->profile, "Samples of nodes that the .cpuprofile file lacks: %zu.", strays);
    double *durations = find_durations(in), total = 0;
    for (size_t row = 0; row < in->samples.count; row++) total += durations[row];
    add_metrics(in, total > 0);
    /* A delta may be negative, so the first sample need not be the earliest. */
    int64_t origin = INT64_MAX, time = 0;
    for (size_t row = 0; row < in->times.count; row++) origin = LC_MIN(origin, in->times.items[row]);
    for (size_t row = 0; row < in->samples.count; row++) {
        node *leaf = &in->nodes.items[in->samples.items[row]];
        if (row < in->times.count) time = in->times.items[row] - origin;
        add(in, leaf, next_line(in, leaf), time, 1, durations[row]);
        in->profile->info.duration = LC_MAX(in->profile->info.duration, time);
    }
    free(durations);
}

/* The list of samples is optional. */
static void add_hits(reader *in) {
    double hits = 0;
    for (size_t i = 1; i < in->nodes.count; i++) hits += in->nodes.items[i].hits;
    double duration = even_duration(in, hits);
    add_metrics(in, duration > 0);
    for (node *leaf = in->nodes.items + 1; leaf < in->nodes.items + in->nodes.count; leaf++) {
        for (; leaf->next_tick < leaf->end_tick; leaf->next_tick++) {
            tick place = in->ticks.items[leaf->next_tick];
            uint32_t count = LC_MIN(place.count, leaf->hits);
            add(in, leaf, place.line, 0, count, duration);
            leaf->hits -= count;
        }
        add(in, leaf, 0, 0, leaf->hits, duration);
    }
}

bool lc_is_cpuprofile(const void *bytes, size_t length) {
    return lc_json_kind_of(bytes, length) == LC_JSON_CPUPROFILE;
}

bool lc_read_cpuprofile(lc_profile *profile, const void *bytes, size_t length, lc_error *error) {
    static const lc_json_format format = {rules, LC_COUNT_OF(rules), take, 0};
    reader in = {.profile = profile};
    LC_PUSH(in.nodes, (node){0});
    lc_error fault;
    bool read = lc_json_read(&format, &in, (lc_text){bytes, length}, &fault) || lc_fail(error, "%s", fault.message);
    if (read && in.nodes.count > 1) {
        link_parents(&in);
        build_stacks(&in);
        (in.samples.count ? add_samples : add_hits)(&in);
    }
    LC_ARRAY_FREE(in.nodes);
    LC_ARRAY_FREE(in.ticks);
    LC_ARRAY_FREE(in.samples);
    LC_ARRAY_FREE(in.times);
    lc_map_free(&in.by_id);
    lc_map_free(&in.parent_by_id);
    return read && lc_json_conclude(profile, ".cpuprofile", &fault, "it has no nodes, or no samples", error);
}
