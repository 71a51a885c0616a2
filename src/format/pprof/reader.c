#include "format/pprof/pprof.h"

#include <inttypes.h>
#include <pprof.pb-c.h>

#include "base/buffer.h"
#include "base/map.h"
#include "format/common/importer.h"
#include "format/common/path_index.h"
#include "format/common/protobuf.h"
#include "format/common/time_units.h"

enum { SAMPLES_FIELD = 2, STRINGS_FIELD = 6, LAST_FIELD = 15, RECORDS_TO_RECOGNISE = 2 };
/* Inlining multiplies a small file's frames, so the length of the file does not bound them. */
enum { MOST_STACKS = 1 << 28 };
/* Of all but the samples, which are unpacked at once and then take many times the room. */
enum { MOST_TABLE_MEGABYTES = 256 };

/* Its outermost frame, and a run of the reader's for those inlined there. It is small, because samples look up
   locations in no order. */
typedef struct {
    lc_frame_id frame;
    uint32_t inlined; /* where the run starts, or 0; the frame 0 ends it */
} location;

typedef struct {
    lc_profile *profile;
    lc_error *error;
    const uint8_t *bytes;
    size_t length; /* of the whole records */
    const Pprof__Profile *tables;
    lc_string *strings;
    bool lacks_string;
    lc_map function_rows, mapping_rows, location_rows; /* from an id to one more than its row */
    location *locations;
    uint32_t in_order; /* the first so many locations have the ids 1, 2, 3 and on, and are not in the map */
    LC_ARRAY(lc_frame_id) inlined;
    lc_metric_id metrics[LC_MAX_METRICS]; /* by kind */
    size_t counting_kind;                 /* one more than the kind that counts samples, or 0 */
    LC_ARRAY(uint8_t) label_meanings;     /* by string */
    lc_strings processes, threads;        /* keys, numbered as the profile's rows are */
    LC_ARRAY(lc_frame_id) path;           /* of one sample, from the root */
    lc_path_index stacks;
} reader;

/* Each kind of message has its own fields. The bits say which hold numbers and which hold bytes; a list may do both. */
static bool has_pprof_fields(const uint8_t *bytes, const lc_protobuf_record *record) {
    static const struct {
        uint16_t numbers, bytes;
    } shapes[] = {[1] = {0x0e, 0}, [2] = {0x06, 0x0e}, [3] = {0x07fe, 0}, [4] = {0x2e, 0x10}, [5] = {0x3e, 0}};
    if (record->field >= LC_COUNT_OF(shapes)) return true;
    size_t length = record->end - record->body;
    for (lc_protobuf_record it = {0}; it.end < length;) {
        if (!lc_protobuf_next(bytes + record->body, length, &it) || it.field > LAST_FIELD) return false;
        uint16_t allowed = it.wire == LC_PROTOBUF_NUMBER  ? shapes[record->field].numbers
                           : it.wire == LC_PROTOBUF_BYTES ? shapes[record->field].bytes
                                                          : 0;
        if (!(allowed >> it.field & 1)) return false;
    }
    return true;
}

/* The format has no magic number, so its first records must have the right shape. Text can pass for a record or two,
   but holds none of the smallest bytes. */
bool lc_is_pprof(const void *bytes, size_t length) {
    lc_protobuf_record it = {0};
    bool any_string = false, any_message = false;
    for (int i = 0; it.end < length && (i < RECORDS_TO_RECOGNISE || !any_message); i++) {
        if (!lc_protobuf_next(bytes, length, &it) && (!i || it.end <= length)) return false;
        if (it.end > length) break;
        bool holds_bytes = it.field <= STRINGS_FIELD || it.field == 11;
        if (it.field > LAST_FIELD ||
            (it.field != 13 && it.wire != (holds_bytes ? LC_PROTOBUF_BYTES : LC_PROTOBUF_NUMBER)) ||
            !has_pprof_fields(bytes, &it))
            return false;
        /* The first string is empty. */
        if (it.field == STRINGS_FIELD && !any_string && it.end > it.body) return false;
        any_string |= it.field == STRINGS_FIELD;
        any_message |= it.field < STRINGS_FIELD;
    }
    for (size_t i = 0; i < LC_MIN(length, (size_t)64); i++)
        if (((const uint8_t *)bytes)[i] < '\t') return true;
    return false;
}

static bool malformed(reader *in, const lc_protobuf_record *it) {
    return lc_fail(in->error, "the record at byte %zu is malformed", it->start);
}

static bool unpack_tables(reader *in, lc_protobuf_scratch *scratch) {
    lc_buffer tables = {0};
    lc_protobuf_record it = {0};
    bool fits = true;
    while (fits && it.end < in->length) {
        if (!lc_protobuf_next(in->bytes, in->length, &it)) {
            in->length = it.start;
        } else if (it.field != SAMPLES_FIELD) {
            fits = (tables.count + it.end - it.start) >> 20 < MOST_TABLE_MEGABYTES;
            if (fits) lc_buffer_add(&tables, in->bytes + it.start, it.end - it.start);
        }
    }
    if (fits) in->tables = lc_protobuf_unpack(scratch, &pprof__profile__descriptor, tables.items, tables.count);
    LC_ARRAY_FREE(tables);
    if (in->tables) return true;
    if (!fits) return lc_fail(in->error, "it passes the limit of %d MB of names and locations", MOST_TABLE_MEGABYTES);
    /* The library does not say where it failed. */
    for (it = (lc_protobuf_record){0}; lc_protobuf_next(in->bytes, in->length, &it);)
        if (!lc_protobuf_unpack(scratch, &pprof__profile__descriptor, in->bytes + it.start, it.end - it.start)) break;
    return malformed(in, &it);
}

static lc_text text_at(reader *in, uint64_t index) {
    bool there = index < in->tables->n_strings;
    in->lacks_string |= index && !there;
    if (!there || !in->tables->strings[index].len) return lc_text_of(NULL);
    return (lc_text){(const char *)in->tables->strings[index].data, in->tables->strings[index].len};
}

static lc_string string_at(reader *in, uint64_t index) {
    if (index < in->tables->n_strings && in->strings[index]) return in->strings[index];
    lc_text text = text_at(in, index);
    return text.length ? in->strings[index] = lc_intern_bytes(&in->profile->strings, text.text, text.length) : 0;
}

static const char *word_at(reader *in, uint64_t index) {
    return lc_profile_text(in->profile, string_at(in, index));
}

static bool has_its_strings(reader *in, const char *what, uint64_t number) {
    return !in->lacks_string ||
           lc_fail(in->error, "%s %" PRIu64 " names a string that is not among the %zu. The file may be cut off", what,
                   number, in->tables->n_strings);
}

static bool add_metric(reader *in, size_t kind) {
    const char *name = word_at(in, in->tables->kinds[kind]->name), *unit = word_at(in, in->tables->kinds[kind]->unit);
    if (!has_its_strings(in, "sample type", kind + 1)) return false;
    const lc_time_unit *time = lc_find_time_unit(unit);
    if (strcmp(name, "samples") == 0 && !time) in->counting_kind = kind + 1;
    lc_buffer unique = {0};
    lc_buffer_add_text(&unique, *name ? name : "value");
    while (lc_profile_find_metric(in->profile, lc_buffer_text(&unique), &in->metrics[kind]))
        lc_buffer_format(&unique, "-%zu", kind + 1);
    bool added = lc_import_metric(in->profile, lc_buffer_text(&unique), time ? time->symbol : unit, &in->metrics[kind],
                                  in->error);
    LC_ARRAY_FREE(unique);
    return added;
}

static bool read_metrics(reader *in) {
    size_t count = in->tables->n_kinds, first = count - 1;
    if (!count || count > LC_MAX_METRICS)
        return lc_fail(in->error, "it has %zu sample types, and needs from 1 to %d", count, LC_MAX_METRICS);
    lc_string wanted = string_at(in, in->tables->default_kind);
    for (size_t kind = count; wanted && kind-- > 0;)
        if (string_at(in, in->tables->kinds[kind]->name) == wanted) first = kind;
    if (!add_metric(in, first)) return false;
    for (size_t kind = 0; kind < count; kind++)
        if (kind != first && !add_metric(in, kind)) return false;
    return true;
}

static uint32_t line_number(int64_t line) {
    return line > 0 && line <= UINT32_MAX ? (uint32_t)line : 0;
}

/* Code with no name is called `binary+offset`, as in a recording. */
static lc_frame_id add_frame(reader *in, lc_import_place place, const Pprof__Mapping *mapping, uint64_t address) {
    char *name = NULL;
    if (!place.name.length) {
        name = place.binary.length ? lc_format("%s+0x%" PRIx64, lc_base_name(word_at(in, mapping->file)),
                                               address - mapping->start + mapping->offset)
                                   : lc_format("0x%" PRIx64, address);
        place.name = lc_text_of(name);
    }
    lc_frame_id frame = lc_import_frame(in->profile, place);
    free(name);
    return frame;
}

static bool read_location(reader *in, const Pprof__Location *source, location *result) {
    static const Pprof__Mapping no_mapping = PPROF__MAPPING__INIT;
    static const Pprof__Function no_function = PPROF__FUNCTION__INIT;
    uint32_t row = lc_map_get(&in->mapping_rows, source->mapping);
    const Pprof__Mapping *mapping = row ? in->tables->mappings[row - 1] : &no_mapping;
    lc_import_place place = {.binary = text_at(in, mapping->file)};
    if (source->n_lines > 1) result->inlined = (uint32_t)in->inlined.count;
    if (!source->n_lines) result->frame = add_frame(in, place, mapping, source->address);
    for (size_t i = source->n_lines; i-- > 0; place.flags = LC_FRAME_INLINED) {
        const Pprof__Line *line = source->lines[i];
        row = lc_map_get(&in->function_rows, line->function);
        if (!row && line->function)
            return lc_fail(in->error, "location %" PRIu64 " names function %" PRIu64 ", which is not in the file",
                           source->id, line->function);
        const Pprof__Function *function = row ? in->tables->functions[row - 1] : &no_function;
        place.name = text_at(in, text_at(in, function->name).length ? function->name : function->symbol);
        place.file = text_at(in, function->file);
        place.line = line_number(line->line);
        place.function_line = line_number(function->line);
        lc_frame_id frame = add_frame(in, place, mapping, source->address);
        if (place.flags)
            LC_PUSH(in->inlined, frame);
        else
            result->frame = frame;
    }
    if (result->inlined) LC_PUSH(in->inlined, 0);
    return has_its_strings(in, "location", source->id);
}

static bool read_locations(reader *in) {
    const Pprof__Profile *tables = in->tables;
    for (uint32_t i = 0; i < tables->n_functions; i++) *lc_map_at(&in->function_rows, tables->functions[i]->id) = i + 1;
    for (uint32_t i = 0; i < tables->n_mappings; i++) *lc_map_at(&in->mapping_rows, tables->mappings[i]->id) = i + 1;
    in->locations = lc_alloc(tables->n_locations, sizeof *in->locations);
    LC_PUSH(in->inlined, 0);
    for (uint32_t i = 0; i < tables->n_locations; i++) {
        if (in->in_order == i && tables->locations[i]->id == i + 1)
            in->in_order++;
        else
            *lc_map_at(&in->location_rows, tables->locations[i]->id) = i + 1;
        if (!read_location(in, tables->locations[i], &in->locations[i])) return false;
    }
    return true;
}

static const location *find_location(const reader *in, uint64_t id) {
    if (id - 1 < in->in_order) return &in->locations[id - 1];
    uint32_t row = lc_map_get(&in->location_rows, id);
    return row ? &in->locations[row - 1] : NULL;
}

static bool read_stack(reader *in, const Pprof__Sample *sample, size_t at, lc_stack_id *stack) {
    in->path.count = 0;
    for (size_t i = 0; i < sample->n_locations; i++)
        if (sample->locations[i] - 1 < in->in_order) __builtin_prefetch(&in->locations[sample->locations[i] - 1]);
    for (size_t i = sample->n_locations; i-- > 0;) {
        const location *place = find_location(in, sample->locations[i]);
        if (!place)
            return lc_fail(in->error, "the sample at byte %zu names location %" PRIu64 ", which is not in the file", at,
                           sample->locations[i]);
        if (in->path.count >= LC_DEEPEST_IMPORT || in->profile->stacks.count > MOST_STACKS)
            return lc_fail(in->error, "the sample at byte %zu passes the limit of %d frames in a stack, or %d in all",
                           at, LC_DEEPEST_IMPORT, MOST_STACKS);
        LC_PUSH(in->path, place->frame);
        for (const lc_frame_id *frame = &in->inlined.items[place->inlined]; *frame; frame++) LC_PUSH(in->path, *frame);
    }
    *stack = lc_path_index_add(&in->stacks, in->profile, in->path.items, in->path.count);
    return true;
}

typedef enum { UNSEEN, OTHER, PID, TID, RANK, TASK, PROCESS, HOST, THREAD, ZONE, TYPE, LABEL_KIND_COUNT } label_kind;

/* The format defines no keys. These are ours, and those of the common profilers of Java, Python and whole systems. */
static label_kind kind_of_label(reader *in, uint64_t key) {
    static const struct {
        const char *key;
        label_kind means;
    } keys[] = {{"pid", PID},   {"tid", TID},       {"thread id", TID},      {"thread_id", TID},
                {"rank", RANK}, {"task", TASK},     {"process", PROCESS},    {"comm", PROCESS},
                {"host", HOST}, {"thread", THREAD}, {"thread name", THREAD}, {"thread_name", THREAD},
                {"zone", ZONE}, {"type", TYPE}};
    if (key >= in->label_meanings.count) return OTHER;
    uint8_t *known = &in->label_meanings.items[key];
    for (size_t i = 0; !*known && i < LC_COUNT_OF(keys); i++)
        if (strcmp(word_at(in, key), keys[i].key) == 0) *known = (uint8_t)keys[i].means;
    if (!*known) *known = OTHER;
    return (label_kind)*known;
}

static lc_thread_id find_thread(reader *in, const uint32_t values[LABEL_KIND_COUNT]) {
    lc_process process = {values[PID], (int32_t)values[RANK], values[PROCESS], 0, values[HOST]};
    lc_thread thread = {0, values[TID], values[THREAD]};
    if (!process.pid && process.rank < 0 && !process.name && !process.host && !thread.tid && !thread.name) return 0;
    thread.process = lc_intern_bytes(&in->processes, (const char *)&process, sizeof process);
    if (thread.process == in->profile->processes.count) lc_profile_add_process(in->profile, process);
    lc_thread_id id = lc_intern_bytes(&in->threads, (const char *)&thread, sizeof thread);
    if (id == in->profile->threads.count) lc_profile_add_thread(in->profile, thread);
    return id;
}

static lc_context_id read_context(reader *in, const Pprof__Sample *sample) {
    if (!sample->n_labels) return 0;
    uint32_t values[LABEL_KIND_COUNT] = {[RANK] = UINT32_MAX};
    for (size_t i = 0; i < sample->n_labels; i++) {
        const Pprof__Label *label = sample->labels[i];
        label_kind means = kind_of_label(in, label->key);
        if (means == OTHER) continue;
        if (means == THREAD && !label->text) means = TID;
        values[means] = means >= PROCESS ? string_at(in, label->text)
                        : label->text    ? (uint32_t)strtoull(word_at(in, label->text), NULL, 10)
                                         : (uint32_t)label->number;
    }
    lc_context context = {find_thread(in, values), values[TASK], lc_profile_zone_named(in->profile, values[ZONE]),
                          values[TYPE]};
    return context.thread || context.task || context.zones || context.type
               ? lc_profile_add_context(in->profile, context)
               : 0;
}

static bool read_sample(reader *in, const Pprof__Sample *source, size_t at) {
    if (source->n_values != in->tables->n_kinds)
        return lc_fail(in->error, "the sample at byte %zu has %zu values for %zu sample types", at, source->n_values,
                       in->tables->n_kinds);
    lc_sample sample = {.context = read_context(in, source), .count = 1};
    if (!has_its_strings(in, "sample at byte", at) || !read_stack(in, source, at, &sample.stack)) return false;
    if (in->counting_kind && source->values[in->counting_kind - 1] > 0)
        sample.count = (uint32_t)LC_MIN(source->values[in->counting_kind - 1], (int64_t)UINT32_MAX);
    lc_weight weights[LC_MAX_METRICS];
    size_t count = 0;
    for (size_t kind = 0; kind < source->n_values; kind++)
        if (source->values[kind]) weights[count++] = (lc_weight){in->metrics[kind], (double)source->values[kind]};
    if (count) lc_samples_add(&in->profile->samples, sample, weights, count);
    return true;
}

static bool read_samples(reader *in, lc_protobuf_scratch *scratch) {
    LC_EXTEND(in->label_meanings, in->tables->n_strings);
    for (lc_protobuf_record it = {0}; it.end < in->length && lc_protobuf_next(in->bytes, in->length, &it);) {
        if (it.field != SAMPLES_FIELD) continue;
        const Pprof__Sample *sample =
            lc_protobuf_unpack(scratch, &pprof__sample__descriptor, in->bytes + it.body, it.end - it.body);
        if (!sample || it.wire != LC_PROTOBUF_BYTES) return malformed(in, &it);
        if (!read_sample(in, sample, it.start)) return false;
    }
    return true;
}

bool lc_read_pprof(lc_profile *profile, const void *bytes, size_t length, lc_error *error) {
    reader in = {.profile = profile, .error = error, .bytes = bytes, .length = length};
    lc_protobuf_scratch *rooms = lc_alloc(2, sizeof *rooms);
    bool read = unpack_tables(&in, &rooms[0]);
    if (read) {
        in.strings = lc_alloc(in.tables->n_strings, sizeof *in.strings);
        profile->info.started_at = in.tables->started_at;
        profile->info.duration = LC_MAX(in.tables->duration, (int64_t)0);
        read = read_metrics(&in) && read_locations(&in) && read_samples(&in, &rooms[1]);
    }
    if (in.length < length && read && profile->samples.count)
        lc_import_damage(profile, "The pprof file is cut off or damaged at byte %zu, and was read up to there.",
                         in.length);
    else if (in.length < length)
        read = lc_fail(error, "it is cut off or damaged at byte %zu. Copy or export it again", in.length);
    lc_arena_free(&rooms[0].overflow);
    lc_arena_free(&rooms[1].overflow);
    free(rooms);
    free(in.strings);
    free(in.locations);
    lc_map_free(&in.function_rows);
    lc_map_free(&in.mapping_rows);
    lc_map_free(&in.location_rows);
    lc_strings_free(&in.processes);
    lc_strings_free(&in.threads);
    LC_ARRAY_FREE(in.inlined);
    LC_ARRAY_FREE(in.label_meanings);
    LC_ARRAY_FREE(in.path);
    lc_path_index_free(&in.stacks);
    return read;
}
