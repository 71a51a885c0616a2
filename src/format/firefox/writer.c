/* A processed profile of version 60, the first in which threads share their stacks. The Firefox Profiler upgrades an
   older version as it loads it, and refuses a newer one than its own. */
#include <math.h>

#include "base/map.h"
#include "format/common/exporter.h"
#include "format/common/time_units.h"
#include "format/firefox/firefox.h"
#include "format/json_output.h"
#include "query/spans/tracks.h"

enum { OTHER, MINE, LIBRARY, ZONE }; /* the categories */

#define NONE (-1)

/* There, it is the frame and not the stack that tells how deeply it is inlined. */
typedef struct {
    lc_frame_id frame;
    uint32_t depth;
} inlined_frame;

typedef LC_ARRAY(lc_string) string_list;

/* The file's strings are those of `out.code`, under the same numbers. Its other rows count from 0, and ours from 1. */
typedef struct {
    lc_export out;
    const lc_profile *profile;
    yajl_gen json;
    const lc_time_unit *unit; /* of the weights, if they are times */
    lc_map used_pids, used_tids;
    uint32_t *pid_suffixes; /* by process, plus one */
} writer;

static void put_index(yajl_gen json, int64_t index) {
    if (index == NONE)
        yajl_gen_null(json);
    else
        yajl_gen_integer(json, index);
}

/* A column whose cell in row `i` is written by the expression. */
#define PUT_COLUMN(json, name, count, i, put_cell)                                                                     \
    do {                                                                                                               \
        yajl_gen_array_open(lc_json_key(json, name));                                                                  \
        for (size_t i = 0; (i) < (count); (i)++) (void)(put_cell);                                                     \
        yajl_gen_array_close(json);                                                                                    \
    } while (0)

static void put_nulls(yajl_gen json, const char *name, size_t count) {
    PUT_COLUMN(json, name, count, i, yajl_gen_null(json));
}

static void put_same(yajl_gen json, const char *name, size_t count, long long value) {
    PUT_COLUMN(json, name, count, i, yajl_gen_integer(json, value));
}

static void open_table(yajl_gen json, const char *name, size_t length) {
    yajl_gen_map_open(lc_json_key(json, name));
    yajl_gen_integer(lc_json_key(json, "length"), (long long)length);
}

/* A value that is the same in every file. yajl writes a number's text as it stands. */
static void put_verbatim(yajl_gen json, const char *name, const char *value) {
    yajl_gen_number(lc_json_key(json, name), value, strlen(value));
}

static void put_meta(writer *to) {
    yajl_gen json = to->json;
    const lc_info *info = &to->profile->info;
    yajl_gen_map_open(lc_json_key(json, "meta"));
    lc_json_put_text(json, "importedFrom", "linecost@" LINECOST_VERSION); /* by this, own_files.c knows the file */
    yajl_gen_integer(lc_json_key(json, "preprocessedProfileVersion"), 60);
    yajl_gen_integer(lc_json_key(json, "version"), 32);
    lc_json_put_text(json, "product", lc_export_text(&to->out, info->command));
    lc_json_put_number(lc_json_key(json, "interval"), info->asked_rate ? 1e3 / info->asked_rate : 1);
    lc_json_put_number(lc_json_key(json, "startTime"), (double)info->started_at / 1e6);
    yajl_gen_integer(lc_json_key(json, "processType"), 0);
    yajl_gen_integer(lc_json_key(json, "stackwalk"), 1);
    yajl_gen_bool(lc_json_key(json, "symbolicated"), true);
    yajl_gen_bool(lc_json_key(json, "symbolicationNotSupported"), true);
    yajl_gen_bool(lc_json_key(json, "usesOnlyOneStackType"), true);
    yajl_gen_bool(lc_json_key(json, "sourceCodeIsNotOnSearchfox"), true);
    put_verbatim(json, "sampleUnits", "{\"time\":\"ms\",\"eventDelay\":\"ms\",\"threadCPUDelta\":\"µs\"}");
    put_verbatim(json, "categories",
                 "[{\"name\":\"Other\",\"color\":\"grey\",\"subcategories\":[\"Other\"]},"
                 "{\"name\":\"My code\",\"color\":\"yellow\",\"subcategories\":[\"Other\"]},"
                 "{\"name\":\"Library\",\"color\":\"blue\",\"subcategories\":[\"Other\"]},"
                 "{\"name\":\"Zone\",\"color\":\"green\",\"subcategories\":[\"Other\"]}]");
    put_verbatim(json, "markerSchema",
                 "[{\"name\":\"Zone\",\"display\":[\"marker-chart\",\"marker-table\"],\"fields\":["
                 "{\"key\":\"text\",\"label\":\"Text\",\"format\":\"string\"},"
                 "{\"key\":\"size\",\"label\":\"Size\",\"format\":\"decimal\"}]}]");
    yajl_gen_map_open(lc_json_key(json, "linecost"));
    lc_json_put_text(json, "metric", lc_export_metric_name(&to->out, to->out.metric));
    lc_json_put_text(json, "unit", lc_export_metric_unit(&to->out, to->out.metric));
    yajl_gen_map_close(json);
    yajl_gen_map_close(json);
}

static void put_samples(const writer *to, const lc_timeline_step *steps, size_t count) {
    yajl_gen json = to->json;
    double per_weight = to->unit ? 1e6 / to->unit->nanoseconds : 1;
    bool is_size = strcmp(to->out.selection->unit, "bytes") == 0;
    open_table(json, "samples", count);
    lc_json_put_text(json, "weightType", to->unit ? "tracing-ms" : is_size ? "bytes" : "samples");
    PUT_COLUMN(json, "stack", count, i, put_index(json, steps[i].stack - 1));
    PUT_COLUMN(json, "time", count, i, lc_json_put_number(json, (double)steps[i].time / 1e6));
    PUT_COLUMN(json, "weight", count, i, lc_json_put_number(json, steps[i].value / per_weight));
    /* Without these, the graph of a thread's activity shows it busy between its samples too. */
    if (to->unit && to->out.selection->measure == LC_MEASURE_CPU)
        PUT_COLUMN(json, "threadCPUDelta", count, i, lc_json_put_number(json, rint(steps[i].value / per_weight * 1e3)));
    yajl_gen_map_close(json);
}

static void put_marker_data(writer *to, const lc_span *span) {
    yajl_gen_map_open(to->json);
    lc_json_put_text(to->json, "type", "Zone");
    if (span->text) lc_json_put_text(to->json, "text", lc_export_text(&to->out, span->text));
    if (span->flags & LC_SPAN_HAS_SIZE) lc_json_put_number(lc_json_key(to->json, "size"), span->size);
    yajl_gen_map_close(to->json);
}

static void put_markers(writer *to, lc_span_ids ids) {
    enum { INSTANT, INTERVAL };
    yajl_gen json = to->json;
    const lc_span *spans = to->profile->samples.spans.items;
    open_table(json, "markers", ids.count);
    PUT_COLUMN(
        json, "name", ids.count, i,
        put_index(json, lc_export_string(&to->out, lc_context_kind(to->profile, spans[ids.items[i]].context)->name)));
    PUT_COLUMN(json, "startTime", ids.count, i, lc_json_put_number(json, (double)spans[ids.items[i]].start / 1e6));
    PUT_COLUMN(json, "endTime", ids.count, i,
               lc_json_put_number(json, (double)lc_span_end(&spans[ids.items[i]]) / 1e6));
    PUT_COLUMN(json, "phase", ids.count, i, put_index(json, spans[ids.items[i]].duration ? INTERVAL : INSTANT));
    PUT_COLUMN(json, "data", ids.count, i, put_marker_data(to, &spans[ids.items[i]]));
    put_same(json, "category", ids.count, ZONE);
    yajl_gen_map_close(json);
}

/* Ids must differ, also between hosts, so one that was used before gets a suffix. */
static void put_id(yajl_gen json, const char *name, uint32_t id, uint32_t suffix) {
    char text[24];
    (void)snprintf(text, sizeof text, suffix ? "%u.%u" : "%u", id, suffix);
    lc_json_put_text(json, name, text);
}

static void put_thread(writer *to, lc_thread_id id, const lc_timeline_step *steps, size_t count, lc_span_ids spans) {
    yajl_gen json = to->json;
    const lc_thread *thread = &to->profile->threads.items[id];
    const lc_process *process = &to->profile->processes.items[thread->process];
    yajl_gen_map_open(json);
    lc_json_put_text(json, "name", thread->name ? lc_export_text(&to->out, thread->name) : "thread");
    const char *program = lc_export_text(&to->out, process->name);
    char *title = thread->process && process->rank >= 0 ? lc_format("rank %d: %s", process->rank, program) : NULL;
    if (title || *program) lc_json_put_text(json, "processName", title ? title : program);
    free(title);
    uint32_t *suffix = &to->pid_suffixes[thread->process];
    if (!*suffix) *suffix = ++*lc_map_at(&to->used_pids, process->pid);
    put_id(json, "pid", process->pid, *suffix - 1);
    uint32_t earlier_uses = (*lc_map_at(&to->used_tids, thread->tid))++;
    put_id(json, "tid", thread->tid, earlier_uses);
    yajl_gen_bool(lc_json_key(json, "isMainThread"), thread->tid == process->pid && (thread->tid || !earlier_uses));
    lc_json_put_text(json, "processType", "default");
    yajl_gen_integer(lc_json_key(json, "processStartupTime"), 0);
    yajl_gen_null(lc_json_key(json, "processShutdownTime"));
    yajl_gen_integer(lc_json_key(json, "registerTime"), 0);
    yajl_gen_null(lc_json_key(json, "unregisterTime"));
    put_nulls(json, "pausedRanges", 0);
    put_samples(to, steps, count);
    put_markers(to, spans);
    yajl_gen_map_close(json);
}

/* By thread: the zones, marks and GPU work that reach into the selection's time. The caller frees the arrays. */
static lc_span_ids *find_spans(const writer *to) {
    const lc_span_filter *filter = &to->out.selection->spans;
    lc_span_ids *by_thread = lc_alloc(to->profile->threads.count, sizeof *by_thread);
    for (uint32_t id = 0; id < to->profile->samples.spans.count; id++) {
        const lc_span *span = &to->profile->samples.spans.items[id];
        if (lc_span_passes(filter, span) && lc_span_reaches_into_time(filter, span) &&
            !(lc_context_kind(to->profile, span->context)->flags & LC_FUNCTION_PLOT))
            LC_PUSH(by_thread[to->profile->contexts.items[span->context].thread], id);
    }
    return by_thread;
}

static void put_threads(writer *to, FILE *stream) {
    lc_timeline_steps steps = lc_export_steps(&to->out);
    LC_RESERVE(steps, 1);
    lc_span_ids *spans = find_spans(to);
    yajl_gen_array_open(lc_json_key(to->json, "threads"));
    for (size_t id = 0, first = 0, end = 0; id < to->profile->threads.count; id++, first = end) {
        while (end < steps.count && steps.items[end].thread == id) end++;
        if ((end > first || spans[id].count) && !ferror(stream))
            put_thread(to, (lc_thread_id)id, steps.items + first, end - first, spans[id]);
        LC_ARRAY_FREE(spans[id]);
    }
    /* A profile must have a thread. */
    if (!to->used_tids.count) put_thread(to, 0, steps.items, 0, (lc_span_ids){0});
    yajl_gen_array_close(to->json);
    free(spans);
    LC_ARRAY_FREE(steps);
}

static int64_t line_or_none(uint32_t line) {
    return line ? (int64_t)line : NONE;
}

static void put_frames(const writer *to, const inlined_frame *rows, size_t count) {
    yajl_gen json = to->json;
    const lc_frame *frames = to->out.code->frames.items;
    open_table(json, "frameTable", count);
    PUT_COLUMN(json, "func", count, i, put_index(json, frames[rows[i].frame].function - 1));
    PUT_COLUMN(json, "line", count, i, put_index(json, line_or_none(frames[rows[i].frame].line)));
    PUT_COLUMN(json, "inlineDepth", count, i, put_index(json, rows[i].depth));
    PUT_COLUMN(json, "category", count, i, put_index(json, to->out.mine.items[rows[i].frame] ? MINE : LIBRARY));
    put_same(json, "subcategory", count, 0);
    put_same(json, "address", count, -1);
    put_same(json, "innerWindowID", count, 0);
    put_nulls(json, "nativeSymbol", count);
    put_nulls(json, "column", count);
    yajl_gen_map_close(json);
}

static void put_stacks_and_frames(const writer *to) {
    yajl_gen json = to->json;
    const lc_stack *stacks = to->out.code->stacks.items;
    size_t count = to->out.code->stacks.count - 1;
    LC_ARRAY(inlined_frame) frames = {0};
    lc_map rows = {0};
    uint32_t *row_of_stack = lc_alloc(count + 1, sizeof *row_of_stack);
    for (size_t id = 1; id <= count; id++) {
        inlined_frame frame = {stacks[id].frame, 0};
        /* The profiler keeps a depth in one byte. */
        if (to->out.inlined.items[id])
            frame.depth = LC_MIN(frames.items[row_of_stack[stacks[id].parent]].depth + 1, (uint32_t)UINT8_MAX);
        uint32_t *row = lc_map_at(&rows, lc_pair(frame.frame, frame.depth));
        if (!*row) {
            LC_PUSH(frames, frame);
            *row = (uint32_t)frames.count;
        }
        row_of_stack[id] = *row - 1;
    }
    open_table(json, "stackTable", count);
    PUT_COLUMN(json, "prefix", count, i, put_index(json, (int64_t)stacks[i + 1].parent - 1));
    PUT_COLUMN(json, "frame", count, i, put_index(json, row_of_stack[i + 1]));
    yajl_gen_map_close(json);
    put_frames(to, frames.items, frames.count);
    free(row_of_stack);
    lc_map_free(&rows);
    LC_ARRAY_FREE(frames);
}

/* The text's place in the list, to which it is added if it is new; or NONE for no text. */
static int64_t place_in(string_list *list, lc_map *places, lc_string text) {
    uint32_t *place = lc_map_at(places, text);
    if (text && !*place) {
        LC_PUSH(*list, text);
        *place = (uint32_t)list->count;
    }
    return (int64_t)*place - 1;
}

static void put_functions(const writer *to) {
    enum { RESOURCE_IS_LIBRARY = 1 };
    yajl_gen json = to->json;
    const lc_function *functions = to->out.code->functions.items + 1;
    size_t count = to->out.code->functions.count - 1;
    string_list files = {0}, modules = {0};
    lc_map file_places = {0}, module_places = {0};
    open_table(json, "funcTable", count);
    PUT_COLUMN(json, "name", count, i, put_index(json, functions[i].name));
    PUT_COLUMN(json, "resource", count, i,
               yajl_gen_integer(json, place_in(&modules, &module_places, functions[i].module)));
    PUT_COLUMN(json, "source", count, i, put_index(json, place_in(&files, &file_places, functions[i].file)));
    PUT_COLUMN(json, "lineNumber", count, i, put_index(json, line_or_none(functions[i].line)));
    PUT_COLUMN(json, "isJS", count, i, yajl_gen_bool(json, false));
    PUT_COLUMN(json, "relevantForJS", count, i, yajl_gen_bool(json, false));
    put_nulls(json, "columnNumber", count);
    yajl_gen_map_close(json);

    open_table(json, "resourceTable", modules.count);
    PUT_COLUMN(json, "name", modules.count, i, put_index(json, modules.items[i]));
    put_same(json, "type", modules.count, RESOURCE_IS_LIBRARY);
    put_nulls(json, "lib", modules.count);
    put_nulls(json, "host", modules.count);
    yajl_gen_map_close(json);

    open_table(json, "sources", files.count);
    PUT_COLUMN(json, "filename", files.count, i, put_index(json, files.items[i]));
    put_nulls(json, "uuid", files.count);
    yajl_gen_map_close(json);
    LC_ARRAY_FREE(files);
    LC_ARRAY_FREE(modules);
    lc_map_free(&file_places);
    lc_map_free(&module_places);
}

/* The strings go last, since the markers add to them. */
static void put_shared(const writer *to) {
    yajl_gen json = to->json;
    const lc_strings *strings = &to->out.code->strings;
    yajl_gen_map_open(lc_json_key(json, "shared"));
    put_stacks_and_frames(to);
    put_functions(to);
    put_verbatim(json, "nativeSymbols",
                 "{\"length\":0,\"libIndex\":[],\"address\":[],\"name\":[],\"functionSize\":[]}");
    PUT_COLUMN(json, "stringArray", lc_strings_count(strings), i,
               lc_json_key(json, lc_strings_get(strings, (lc_string)i).text));
    yajl_gen_map_close(json);
}

void lc_write_firefox(FILE *stream, const lc_selection *selection) {
    writer to = {lc_export_new(selection), selection->profile, lc_json_start_document(stream),
                 .unit = lc_find_time_unit(selection->unit)};
    to.pid_suffixes = lc_alloc(to.profile->processes.count, sizeof *to.pid_suffixes);
    put_meta(&to);
    put_nulls(to.json, "libs", 0);
    put_threads(&to, stream);
    put_shared(&to);
    lc_json_end_document(to.json, stream);
    free(to.pid_suffixes);
    lc_map_free(&to.used_pids);
    lc_map_free(&to.used_tids);
    lc_export_free(&to.out);
}
