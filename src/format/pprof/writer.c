#include "format/pprof/pprof.h"

#include <libdeflate.h>
#include <pprof.pb-c.h>

#include "base/map.h"
#include "format/common/exporter.h"
#include "format/common/time_units.h"

enum { MOST_LABELS = 9, COMPRESSION_LEVEL = 3 };

/* A location is a frame with those that it was inlined into. Ids count from 1, since the format reserves 0. */
typedef struct {
    uint32_t location;
    lc_stack_id caller; /* the stack above that location */
} stack_place;

typedef struct {
    Pprof__Label items[MOST_LABELS], *pointers[MOST_LABELS];
    size_t count;
    bool ready;
} label_set;

/* The file's strings, functions and their ids are those of the export's code. */
typedef struct {
    lc_export out;
    lc_buffer bytes;
    stack_place *places;
    lc_map mappings; /* from a binary's path */
    lc_rounder rounders[LC_MAX_METRICS];
    bool counts; /* a kind is added for the number of samples, which only a recording knows */
} writer;

/* Messages that are written one after another are read as one, so no table is ever held whole. */
static void put(writer *to, const Pprof__Profile *part) {
    LC_RESERVE(to->bytes, to->bytes.count + pprof__profile__get_packed_size(part));
    to->bytes.count += pprof__profile__pack(part, (uint8_t *)to->bytes.items + to->bytes.count);
}

#define PUT_ONE(to, field, item)                                                                                       \
    put(to, &(Pprof__Profile){PROTOBUF_C_MESSAGE_INIT(&pprof__profile__descriptor), .n_##field = 1,                    \
                              .field = (__typeof__(item) *[]){&(item)}})

static uint64_t word(writer *to, const char *text) {
    return lc_profile_intern(to->out.code, text);
}

static void put_kind(writer *to, const char *name, const char *unit) {
    Pprof__Kind kind = PPROF__KIND__INIT;
    const lc_time_unit *time = lc_find_time_unit(unit);
    kind.name = word(to, name);
    kind.unit = word(to, time ? time->word : unit);
    PUT_ONE(to, kinds, kind);
}

static void put_header(writer *to) {
    const lc_profile *profile = to->out.selection->profile;
    lc_metric_id existing;
    to->counts = !profile->info.origin && profile->metrics.count < LC_MAX_METRICS &&
                 !lc_profile_find_metric(profile, "samples", &existing);
    if (to->counts) put_kind(to, "samples", "count");
    for (lc_metric_id metric = 0; metric < lc_export_metric_count(&to->out); metric++) {
        to->rounders[metric] = lc_rounder_for(lc_export_metric_unit(&to->out, metric));
        put_kind(to, lc_export_metric_name(&to->out, metric), to->rounders[metric].unit);
    }
    Pprof__Profile header = PPROF__PROFILE__INIT;
    uint64_t command = lc_export_string(&to->out, profile->info.command);
    header.started_at = profile->info.started_at;
    header.duration = profile->info.duration;
    header.default_kind = word(to, lc_export_metric_name(&to->out, to->out.metric));
    header.comments = &command;
    header.n_comments = command != 0;
    put(to, &header);
}

/* The flags tell pprof not to look for the binary. */
static uint64_t mapping_for(writer *to, lc_string binary) {
    if (!binary) return 0;
    uint32_t *id = lc_map_at(&to->mappings, binary);
    if (*id) return *id;
    Pprof__Mapping mapping = PPROF__MAPPING__INIT;
    mapping.id = *id = (uint32_t)to->mappings.count;
    mapping.file = binary;
    mapping.has_functions = mapping.has_files = mapping.has_lines = mapping.has_inlining = true;
    PUT_ONE(to, mappings, mapping);
    return mapping.id;
}

static void put_location(writer *to, lc_stack_id stack) {
    const lc_profile *code = to->out.code;
    Pprof__Location location = PPROF__LOCATION__INIT;
    lc_arena arena = {0};
    LC_ARRAY(Pprof__Line *) lines = {0};
    lc_string binary = 0;
    for (lc_stack_id at = stack; at != to->places[stack].caller; at = code->stacks.items[at].parent) {
        lc_frame frame = code->frames.items[code->stacks.items[at].frame];
        Pprof__Line *line = lc_arena_alloc(&arena, 1, sizeof *line);
        pprof__line__init(line);
        line->function = frame.function;
        line->line = frame.line;
        LC_PUSH(lines, line);
        binary = code->functions.items[frame.function].binary;
    }
    location.id = to->places[stack].location;
    location.mapping = mapping_for(to, binary);
    location.lines = lines.items;
    location.n_lines = lines.count;
    PUT_ONE(to, locations, location);
    LC_ARRAY_FREE(lines);
    lc_arena_free(&arena);
}

static void put_code(writer *to) {
    const lc_profile *code = to->out.code;
    for (lc_function_id id = 1; id < code->functions.count; id++) {
        Pprof__Function function = PPROF__FUNCTION__INIT;
        function.id = id;
        function.name = code->functions.items[id].name;
        function.file = code->functions.items[id].file;
        function.line = code->functions.items[id].line;
        PUT_ONE(to, functions, function);
    }
    lc_map locations = {0};
    for (lc_stack_id id = 1; id < code->stacks.count; id++) {
        lc_stack stack = code->stacks.items[id];
        stack_place outer = to->out.inlined.items[id] ? to->places[stack.parent] : (stack_place){0, stack.parent};
        uint32_t *location = lc_map_at(&locations, lc_pair(outer.location, stack.frame));
        bool is_new = !*location;
        if (is_new) *location = (uint32_t)locations.count;
        to->places[id] = (stack_place){*location, outer.caller};
        if (is_new) put_location(to, id);
    }
    lc_map_free(&locations);
}

static void add_label(writer *to, label_set *labels, const char *key, uint64_t text) {
    if (!text) return;
    Pprof__Label *label = labels->pointers[labels->count] = &labels->items[labels->count];
    labels->count++;
    pprof__label__init(label);
    label->key = word(to, key);
    label->text = text;
}

/* As text, because pprof drops the number 0, and would take the others for amounts. */
static void add_number(writer *to, label_set *labels, const char *key, uint32_t number) {
    char digits[16];
    (void)snprintf(digits, sizeof digits, "%u", number);
    add_label(to, labels, key, word(to, digits));
}

static void make_labels(writer *to, const lc_context *context, label_set *labels) {
    const lc_thread *thread = &to->out.selection->profile->threads.items[context->thread];
    const lc_process *process = &to->out.selection->profile->processes.items[thread->process];
    add_label(to, labels, "thread", lc_export_string(&to->out, thread->name));
    add_label(to, labels, "process", lc_export_string(&to->out, process->name));
    add_label(to, labels, "host", lc_export_string(&to->out, process->host));
    const lc_profile *profile = to->out.selection->profile;
    lc_string zone = lc_frame_function(profile, profile->stacks.items[context->zones].frame)->name;
    add_label(to, labels, "zone", lc_export_string(&to->out, zone));
    add_label(to, labels, "type", lc_export_string(&to->out, context->type));
    if (thread->tid) add_number(to, labels, "tid", thread->tid);
    if (process->pid) add_number(to, labels, "pid", process->pid);
    if (thread->process && process->rank >= 0) add_number(to, labels, "rank", (uint32_t)process->rank);
    if (context->task) add_number(to, labels, "task", context->task);
    labels->ready = true;
}

static void put_samples(writer *to) {
    const lc_profile *profile = to->out.selection->profile;
    label_set *label_sets = lc_alloc(profile->contexts.count, sizeof *label_sets);
    LC_ARRAY(uint64_t) locations = {0};
    int64_t values[LC_MAX_METRICS];
    for (size_t i = 0; i < to->out.samples.count; i++) {
        const lc_export_sample *source = &to->out.samples.items[i];
        Pprof__Sample sample = PPROF__SAMPLE__INIT;
        bool weighed = lc_export_weight(&to->out, source, to->out.metric) != 0;
        if (to->counts) values[sample.n_values++] = weighed ? LC_MAX(profile->samples.counts[source->row], 1U) : 0;
        for (lc_metric_id metric = 0; metric < lc_export_metric_count(&to->out); metric++)
            values[sample.n_values++] = lc_round(&to->rounders[metric], lc_export_weight(&to->out, source, metric));
        locations.count = 0;
        for (lc_stack_id at = source->stack; at; at = to->places[at].caller)
            LC_PUSH(locations, to->places[at].location);
        label_set *labels = &label_sets[profile->samples.contexts[source->row]];
        if (!labels->ready) make_labels(to, lc_export_context(&to->out, source), labels);
        sample.values = values;
        sample.locations = locations.items;
        sample.n_locations = locations.count;
        sample.labels = labels->pointers;
        sample.n_labels = labels->count;
        PUT_ONE(to, samples, sample);
    }
    LC_ARRAY_FREE(locations);
    free(label_sets);
}

static void put_strings(writer *to) {
    for (lc_string id = 0; id < lc_strings_count(&to->out.code->strings); id++) {
        lc_text text = lc_strings_get(&to->out.code->strings, id);
        Pprof__Profile part = PPROF__PROFILE__INIT;
        part.strings = &(ProtobufCBinaryData){text.length, (uint8_t *)text.text};
        part.n_strings = 1;
        put(to, &part);
    }
}

static void write_gzip(FILE *stream, const lc_buffer *bytes) {
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL);
    if (!compressor) abort(); /* out of memory */
    size_t room = libdeflate_gzip_compress_bound(compressor, bytes->count);
    char *packed = lc_alloc(room, 1);
    (void)fwrite(packed, 1, libdeflate_gzip_compress(compressor, bytes->items, bytes->count, packed, room), stream);
    free(packed);
    libdeflate_free_compressor(compressor);
}

void lc_write_pprof(FILE *stream, const lc_selection *selection) {
    writer to = {.out = lc_export_new(selection)};
    to.places = lc_alloc(to.out.code->stacks.count, sizeof *to.places);
    put_header(&to);
    put_code(&to);
    put_samples(&to);
    put_strings(&to);
    write_gzip(stream, &to.bytes);
    free(to.places);
    lc_map_free(&to.mappings);
    LC_ARRAY_FREE(to.bytes);
    lc_export_free(&to.out);
}
