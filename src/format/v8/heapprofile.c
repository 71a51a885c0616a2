#include "format/v8/heapprofile.h"

#include "base/map.h"
#include "format/common/json.h"
#include "format/v8/frames.h"

enum { TOP = 1, NODE, ID, SELF_SIZE, CHILDREN, CALL_FRAME, NAME, URL, LINE_FROM_0, SAMPLES, SAMPLE, SAMPLED_NODE };

static const lc_json_rule rules[] = {
    {LC_JSON_ROOT, NULL, LC_JSON_OBJECT, TOP},
    {TOP, "head", LC_JSON_OBJECT, NODE},
    {NODE, "id", LC_JSON_NUMBER, ID},
    {NODE, "selfSize", LC_JSON_NUMBER, SELF_SIZE},
    {NODE, "children", LC_JSON_ARRAY, CHILDREN},
    {CHILDREN, NULL, LC_JSON_OBJECT, NODE},
    {NODE, "callFrame", LC_JSON_OBJECT, CALL_FRAME},
    {CALL_FRAME, "functionName", LC_JSON_TEXT, NAME},
    {CALL_FRAME, "url", LC_JSON_TEXT, URL},
    {CALL_FRAME, "lineNumber", LC_JSON_NUMBER, LINE_FROM_0},
    {TOP, "samples", LC_JSON_ARRAY, SAMPLES},
    {SAMPLES, NULL, LC_JSON_OBJECT, SAMPLE},
    {SAMPLE, "nodeId", LC_JSON_NUMBER, SAMPLED_NODE},
};

/* Nodes are numbered from 1 in the order of the file. An id is the file's own number for one. */
typedef struct {
    lc_v8_function function;
    uint32_t id, parent;
    double bytes;
} heap_node;

typedef struct {
    lc_profile *profile;
    LC_ARRAY(heap_node) nodes;
    uint32_t open;
    lc_map sample_counts; /* by id */
} heap_reader;

static void take(void *context, const lc_json_value *value) {
    heap_reader *reader = context;
    heap_node *open = &reader->nodes.items[reader->open];
    switch (value->place) {
    case NODE:
        LC_PUSH(reader->nodes, (heap_node){.parent = reader->open});
        reader->open = (uint32_t)reader->nodes.count - 1;
        break;
    case -NODE: reader->open = open->parent; break;
    case ID: open->id = lc_json_whole(value->number, 0); break;
    case SELF_SIZE: open->bytes = (double)value->number; break;
    case NAME: open->function.name = lc_json_intern(&reader->profile->strings, value); break;
    case URL: open->function.url = lc_json_intern(&reader->profile->strings, value); break;
    case LINE_FROM_0: open->function.line = lc_json_whole(value->number + 1, 0); break;
    case SAMPLED_NODE: ++*lc_map_at(&reader->sample_counts, lc_json_whole(value->number, 0)); break;
    default: break;
    }
}

static void add_nodes(heap_reader *reader, lc_metric_id metric) {
    lc_stack_id *stacks = lc_alloc(reader->nodes.count, sizeof *stacks);
    for (size_t i = 1; i < reader->nodes.count; i++) {
        const heap_node *node = &reader->nodes.items[i];
        lc_frame_id frame = lc_v8_frame(reader->profile, node->function);
        stacks[i] = frame ? lc_profile_add_stack(reader->profile, stacks[node->parent], frame) : stacks[node->parent];
        lc_sample sample = {.stack = stacks[i], .count = LC_MAX(lc_map_get(&reader->sample_counts, node->id), 1U)};
        if (node->bytes > 0) lc_samples_add(&reader->profile->samples, sample, &(lc_weight){metric, node->bytes}, 1);
    }
    free(stacks);
}

bool lc_is_heapprofile(const void *bytes, size_t length) {
    return lc_json_kind_of(bytes, length) == LC_JSON_HEAPPROFILE;
}

bool lc_read_heapprofile(lc_profile *profile, const void *bytes, size_t length, lc_error *error) {
    static const lc_json_format format = {rules, LC_COUNT_OF(rules), take, 0};
    heap_reader reader = {.profile = profile};
    LC_PUSH(reader.nodes, (heap_node){0});
    lc_error fault;
    lc_metric_id metric;
    bool read = lc_json_read(&format, &reader, (lc_text){bytes, length}, &fault) || lc_fail(error, "%s", fault.message);
    read = read && lc_import_metric(profile, "size", "bytes", &metric, error);
    if (read) add_nodes(&reader, metric);
    LC_ARRAY_FREE(reader.nodes);
    lc_map_free(&reader.sample_counts);
    return read && lc_json_conclude(profile, ".heapprofile", &fault, "no allocation was sampled", error);
}
