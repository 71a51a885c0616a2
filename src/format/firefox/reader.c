#include "base/map.h"
#include "format/common/json.h"
#include "format/common/text.h"
#include "format/common/time_units.h"
#include "format/firefox/firefox.h"
#include "format/firefox/frames.h"
#include "runtimes/rules.h"

enum {
    FIRST_WITH_CALL_ADDRESSES = 38, /* before it, and in a Gecko profile, a caller has its return address */
    NEWEST_KNOWN = 75,
};

typedef struct {
    lc_stack_id caller; /* the stack from which its frame was called */
    bool is_idle;
} stack_row;

/* One table of stacks, and what its rows have become. */
typedef struct {
    lc_firefox_scope scope;
    bool has_return_addresses;
    lc_map frames; /* by row, and whether it has a return address */
    LC_ARRAY(stack_row) rows;
} stack_table;

typedef struct {
    lc_profile *profile;
    lc_firefox_document document;
    stack_table stacks;
    lc_map processes;
    double origin; /* ms: the earliest sample's time */
    lc_frame_id idle;
    size_t broken_links;
} reader;

static lc_stack_id add_frame_of(reader *in, uint32_t row, bool is_caller) {
    stack_table *table = &in->stacks;
    uint32_t frame_row = lc_firefox_index(&table->scope.code->tables[LC_FF_STACKS], LC_FF_FRAME, row);
    bool is_return_address = is_caller && table->has_return_addresses;
    uint32_t *frame = lc_map_at(&table->frames, lc_pair(frame_row, is_return_address));
    if (!*frame) *frame = lc_firefox_frame(&table->scope, frame_row, is_return_address);
    in->broken_links += !*frame;
    return *frame ? lc_profile_add_stack(in->profile, table->rows.items[row].caller, *frame)
                  : table->rows.items[row].caller;
}

/* A caller comes before its callees. From version 66 on, a row tells how far before. */
static void turn_to_stacks_of(reader *in, const lc_firefox_thread *thread) {
    stack_table *table = &in->stacks;
    lc_firefox_scope scope = lc_firefox_scope_of(in->profile, &in->document, thread);
    if (scope.code == table->scope.code) return;
    table->scope = scope;
    table->rows.count = 0;
    lc_map_clear(&table->frames);
    const lc_firefox_table *rows = &scope.code->tables[LC_FF_STACKS];
    for (uint32_t row = 0; row < rows->columns[LC_FF_FRAME].count; row++) {
        uint32_t prefix = lc_firefox_index(rows, LC_FF_PREFIX, row);
        uint32_t distance = lc_firefox_index(rows, LC_FF_PREFIX_OFFSET, row);
        if (distance && distance != LC_FF_NONE) prefix = distance <= row ? row - distance : row;
        in->broken_links += prefix >= row && prefix != LC_FF_NONE;
        lc_stack_id caller = prefix < row ? add_frame_of(in, prefix, true) : 0;
        bool is_idle = lc_firefox_is_idle(&scope, lc_firefox_index(rows, LC_FF_FRAME, row),
                                          prefix < row && table->rows.items[prefix].is_idle);
        LC_PUSH(table->rows, (stack_row){caller, is_idle});
    }
}

/* 0 for a sample with no stack, which the Firefox Profiler does not count either. */
static lc_stack_id stack_of_sample(reader *in, const lc_firefox_table *samples, size_t row) {
    uint32_t stack = lc_firefox_index(samples, LC_FF_STACK, row);
    if (stack >= in->stacks.rows.count) {
        in->broken_links += stack != LC_FF_NONE;
        return 0;
    }
    lc_stack_id found = add_frame_of(in, stack, false);
    if (!in->stacks.rows.items[stack].is_idle) return found;
    if (!in->idle) in->idle = lc_import_frame(in->profile, (lc_import_place){.name = lc_text_of(LC_IDLE_FRAME)});
    return lc_profile_add_stack(in->profile, found, in->idle);
}

/* An id that was used before gets a suffix, as in `4242.1`. */
static uint32_t id_in(lc_text text) {
    uint64_t id;
    return lc_take_digits(&text, 10, &id) && id <= UINT32_MAX ? (uint32_t)id : 0;
}

static lc_context_id add_thread(reader *in, const lc_firefox_thread *from) {
    const lc_firefox_document *document = &in->document;
    lc_profile *profile = in->profile;
    uint32_t *process = lc_map_at(&in->processes, lc_pair((uint32_t)from->process, from->pid));
    if (!*process) {
        lc_process added = {.pid = id_in(lc_firefox_word(document, from->pid)), .rank = -1};
        added.name = lc_import_text(profile, lc_firefox_word(document, from->process_name));
        *process = lc_profile_add_process(profile, added);
    }
    lc_thread thread = {*process, id_in(lc_firefox_word(document, from->tid)),
                        lc_import_text(profile, lc_firefox_word(document, from->name))};
    return lc_profile_add_context(profile, (lc_context){.thread = lc_profile_add_thread(profile, thread)});
}

/* In ms from the start of the whole file. `before` is that of the row before, or for the first that of its process. */
static double time_of(const lc_firefox_table *table, size_t row, double process_start, double before) {
    double time = lc_firefox_cell(table, LC_FF_TIME, row), delta = lc_firefox_cell(table, LC_FF_TIME_DELTA, row);
    return !isnan(time) ? process_start + time : !isnan(delta) ? before + delta : before;
}

static double start_of_process(const lc_firefox_document *document, const lc_firefox_thread *thread) {
    return document->processes.items[thread->process].started_at - document->processes.items[0].started_at;
}

static double find_origin(const lc_firefox_document *document) {
    double origin = INFINITY;
    for (size_t i = 0; i < document->threads.count; i++) {
        const lc_firefox_thread *thread = &document->threads.items[i];
        double start = start_of_process(document, thread);
        for (size_t name = LC_FF_SAMPLES; name <= LC_FF_NATIVE_ALLOCATIONS; name++)
            if (thread->own.tables[name].columns[LC_FF_STACK].count)
                origin = fmin(origin, time_of(&thread->own.tables[name], 0, start, start));
    }
    return document->metric ? 0 : origin; /* our own export counts from the start of the recording */
}

typedef struct {
    const char *name, *unit;
    double scale;
} measure;

static measure measure_of_weights(const lc_firefox_document *document, const lc_firefox_table *table,
                                  lc_firefox_table_name name) {
    if (name != LC_FF_SAMPLES) return (measure){name == LC_FF_JS_ALLOCATIONS ? "js-bytes" : "native-bytes", "bytes", 1};
    if (document->metric) {
        const char *unit = lc_firefox_word(document, document->unit).text;
        const lc_time_unit *time = lc_find_time_unit(unit);
        return (measure){lc_firefox_word(document, document->metric).text, unit, time ? 1e6 / time->nanoseconds : 1};
    }
    lc_text type = lc_firefox_word(document, table->weight_type);
    return lc_text_is(type, "tracing-ms") ? (measure){"time", "ms", 1}
           : lc_text_is(type, "bytes")    ? (measure){"size", "bytes", 1}
                                          : (measure){"samples", "samples", 1};
}

/* With no name if the file's figures for the CPU are of no use. In our own export they repeat the weights. */
static measure measure_of_cpu(const lc_firefox_document *document) {
    lc_text unit = lc_firefox_word(document, document->cpu_unit);
    if (document->metric || !unit.length) return (measure){0};
    if (lc_text_is(unit, "variable CPU cycles")) return (measure){"cycles", "cycles", 1};
    return (measure){"cpu", "ns", lc_text_is(unit, "ns") ? 1 : 1e3};
}

static lc_metric_id metric_of(lc_profile *profile, measure of) {
    lc_metric_id metric = 0;
    lc_profile_add_metric(profile, of.name, of.unit, &metric);
    return metric;
}

static double weight_of(const lc_firefox_table *table, size_t row) {
    double weight = lc_firefox_cell(table, LC_FF_WEIGHT, row), before_29 = lc_firefox_cell(table, LC_FF_DURATION, row);
    return !isnan(weight) ? weight : !isnan(before_29) ? before_29 : 1;
}

static void add_rows(reader *in, const lc_firefox_thread *thread, lc_firefox_table_name name, lc_context_id context) {
    lc_profile *profile = in->profile;
    const lc_firefox_table *table = &thread->own.tables[name];
    if (!table->columns[LC_FF_STACK].count) return;
    turn_to_stacks_of(in, thread);
    measure weights = measure_of_weights(&in->document, table, name), cpu = measure_of_cpu(&in->document);
    lc_weight values[2] = {{.metric = metric_of(profile, weights)}};
    bool counts_samples = strcmp(weights.unit, "samples") == 0;
    bool has_times = !lc_text_is(lc_firefox_word(&in->document, in->document.time_unit), "bytes");
    double start = start_of_process(&in->document, thread), time = start;
    for (size_t row = 0, count = 1; row < table->columns[LC_FF_STACK].count; row++) {
        time = time_of(table, row, start, time);
        values[0].value = weight_of(table, row) * weights.scale;
        /* Among allocations, a negative size is a free. */
        lc_stack_id stack = name != LC_FF_SAMPLES && values[0].value < 0 ? 0 : stack_of_sample(in, table, row);
        if (!stack) continue;
        /* The first has all that the thread used before the recording. */
        double used = cpu.name && row ? lc_firefox_cell(table, LC_FF_CPU_DELTA, row) : 0;
        values[1].value = used > 0 ? used * cpu.scale : 0;
        if (used > 0 && count == 1) values[count++].metric = metric_of(profile, cpu);
        lc_sample sample = {has_times ? lc_json_nanoseconds(fmax(time - in->origin, 0) * 1e6) : 0, stack, context,
                            counts_samples ? LC_MAX(lc_json_whole(values[0].value, 1), 1U) : 1, 0};
        lc_samples_add(&profile->samples, sample, values, count);
        profile->info.duration = LC_MAX(profile->info.duration, sample.time);
    }
}

/* With --per-cpu-threads, samply repeats every sample in a process that stands for the processors. */
static bool repeats_others(const lc_firefox_document *document, const lc_firefox_thread *thread) {
    return lc_text_is(lc_firefox_word(document, thread->process_name), "CPU") &&
           lc_text_is(lc_firefox_word(document, thread->pid), "0");
}

static void add_threads(reader *in) {
    const lc_firefox_document *document = &in->document;
    in->origin = find_origin(document);
    in->stacks.has_return_addresses = document->version < FIRST_WITH_CALL_ADDRESSES;
    /* The first metric is the default, and the Firefox Profiler opens on samples. */
    for (size_t i = 0; i < document->threads.count; i++) {
        const lc_firefox_table *samples = &document->threads.items[i].own.tables[LC_FF_SAMPLES];
        if (samples->columns[LC_FF_STACK].count)
            metric_of(in->profile, measure_of_weights(document, samples, LC_FF_SAMPLES));
    }
    for (size_t i = 0; i < document->threads.count; i++) {
        const lc_firefox_thread *thread = &document->threads.items[i];
        if (repeats_others(document, thread)) continue;
        lc_context_id context = add_thread(in, thread);
        for (size_t name = LC_FF_SAMPLES; name <= LC_FF_NATIVE_ALLOCATIONS; name++) add_rows(in, thread, name, context);
    }
}

static void describe(const reader *in) {
    /* Firefox's own scripts, and the sources that a symbol server names by their repository or their crate. */
    static const char *const libraries[] = {"resource:*", "chrome:*", "moz-src:*", "self-hosted", "node:*",
                                            "hg:*",       "git:*",    "s3:*",      "cargo:*"};
    lc_profile *profile = in->profile;
    const lc_firefox_document *document = &in->document;
    for (size_t i = 0; i < LC_COUNT_OF(libraries); i++) lc_profile_add_library_root(profile, libraries[i]);
    profile->info.command = lc_import_text(profile, lc_firefox_word(document, document->product));
    if (document->version > NEWEST_KNOWN)
        lc_profile_add_note(profile, "The file has version %.0f of the Firefox Profiler's format, and is read as %d.",
                            document->version, NEWEST_KNOWN);
    if (in->broken_links)
        lc_import_damage(profile, "References to stacks or frames that the file lacks, and that are left out: %zu.",
                         in->broken_links);
}

bool lc_is_firefox(const void *bytes, size_t length) {
    return lc_json_kind_of(bytes, length) == LC_JSON_FIREFOX;
}

bool lc_read_firefox(lc_profile *profile, const void *bytes, size_t length, lc_error *error) {
    reader in = {.profile = profile};
    lc_error fault;
    bool read = lc_parse_firefox(&in.document, (lc_text){bytes, length}, &fault) || lc_fail(error, "%s", fault.message);
    if (read) add_threads(&in);
    describe(&in);
    LC_ARRAY_FREE(in.stacks.rows);
    lc_map_free(&in.stacks.frames);
    lc_map_free(&in.processes);
    lc_firefox_document_free(&in.document);
    return read && lc_json_conclude(profile, "Firefox Profiler", &fault, "it has no sample with a stack", error);
}
