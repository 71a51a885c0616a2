/* Wire records from text. README.md in this folder describes the text. */
#ifndef LC_TESTS_RECORD_REPLAY_RECORDS_H
#define LC_TESTS_RECORD_REPLAY_RECORDS_H

#include <ctype.h>
#include <stdio.h>
#include <unistd.h>

#include "base/strings.h"
#include "os/clock.h"
#include "record/replay/tiny_elf.h"
#include "runtimes/runtime.h"
#include "support/unit.h"
#include "wire/collections.h"
#include "wire/gpu.h"
#include "wire/heap.h"
#include "wire/place.h"
#include "wire/zones.h"

typedef struct {
    lc_wire_head *head;
    size_t size;
} saved_record;

typedef struct {
    const char *name;
    uint64_t address;
} named_address;

/* Zeroed, apart from the first two fields, to start with. */
typedef struct {
    const char *folder; /* for the files of code */
    int64_t origin;     /* is added to each time */
    LC_ARRAY(saved_record) records;
    LC_ARRAY(named_address) addresses;
    uint32_t image;    /* of the last line that gave one */
    const char *line;  /* that is being read */
    size_t keys_taken; /* from it */
    lc_arena arena;
} script;

static inline void script_free(script *in) {
    LC_ARRAY_FREE(in->records);
    LC_ARRAY_FREE(in->addresses);
    lc_arena_free(&in->arena);
}

/* The value of KEY=VALUE in the current line, or an empty text. Ask once for each key. */
static inline char *take_text(script *in, const char *key) {
    const char *pattern = lc_arena_format(&in->arena, " %s=", key), *found = strstr(in->line, pattern);
    const char *value = found ? found + strlen(pattern) : "";
    bool is_quoted = *value == '"';
    in->keys_taken += found != NULL;
    return lc_arena_text(&in->arena, value + is_quoted, strcspn(value + is_quoted, is_quoted ? "\"" : " "));
}

static inline int64_t number_in(const script *in, const char *text) {
    char *end;
    int64_t number = strtoll(text, &end, 0);
    if (*end && strcmp(end, "ms") != 0) fail_msg("'%s' is no number, in: %s", text, in->line);
    return *end ? number * LC_MILLISECOND : number;
}

static inline int64_t take(script *in, const char *key) {
    return number_in(in, take_text(in, key));
}

/* The index of the value in a list of words that ends with NULL; 0 if the key is absent. */
static inline uint32_t take_choice(script *in, const char *key, const char *const *words) {
    const char *text = take_text(in, key);
    for (uint32_t i = 0; words[i]; i++)
        if (!*text || strcmp(text, words[i]) == 0) return i;
    fail_msg("%s cannot be '%s'", key, text);
    return 0;
}

static inline uint64_t address_of(const script *in, const char *name) {
    if (!*name || isdigit((unsigned char)*name)) return (uint64_t)number_in(in, name);
    for (size_t i = in->addresses.count; i-- > 0;)
        if (strcmp(in->addresses.items[i].name, name) == 0) return in->addresses.items[i].address;
    fail_msg("nothing is named '%s', in: %s", name, in->line);
    return 0;
}

static inline size_t count_items(const char *list) {
    size_t count = *list != '\0';
    for (; *list; list++) count += *list == ',';
    return count;
}

/* The text has the outermost frame first, and the wire the innermost. */
static inline void put_frames(const script *in, char *list, uint64_t *frames) {
    for (size_t i = count_items(list); i-- > 0;) frames[i] = address_of(in, strsep(&list, ","));
}

static inline void *add_record(script *in, lc_wire_type type, size_t size) {
    lc_wire_head *head = lc_arena_alloc(&in->arena, size / sizeof(uint64_t) + 1, sizeof(uint64_t));
    /* The ids are made up, so the recorder must not look for such processes. */
    *head = (lc_wire_head){type, LC_WIRE_FOREIGN_IDS, in->image};
    LC_PUSH(in->records, (saved_record){head, size});
    return head;
}

/* For a record that ends in a text at `offset`. */
static inline void *add_record_with_text(script *in, lc_wire_type type, size_t offset, const char *text) {
    char *record = add_record(in, type, offset + strlen(text) + 1);
    memcpy(record + offset, text, strlen(text) + 1);
    return record;
}

#define TAKE_INTO(field, in, key) (void)snprintf(field, sizeof(field), "%s", take_text(in, key))

static inline void read_process(script *in) {
    lc_wire_image *record =
        add_record_with_text(in, LC_WIRE_IMAGE, offsetof(lc_wire_image, command), take_text(in, "command"));
    record->pid = (uint32_t)take(in, "pid");
    record->rank = -1;
    TAKE_INTO(record->name, in, "name");
}

static inline void read_thread(script *in) {
    lc_wire_thread *record = add_record(in, LC_WIRE_THREAD, sizeof *record);
    record->thread = (uint32_t)take(in, "thread");
    record->tid = (uint32_t)take(in, "tid");
    TAKE_INTO(record->name, in, "name");
}

static inline void read_thread_start(script *in) {
    lc_wire_thread_start *record = add_record(in, LC_WIRE_THREAD_START, sizeof *record);
    record->tid = (uint32_t)take(in, "tid");
    record->origin = (uint16_t)take(in, "origin");
}

static inline void read_thread_end(script *in) {
    lc_wire_thread_end *record = add_record(in, LC_WIRE_THREAD_END, sizeof *record);
    record->thread = (uint32_t)take(in, "thread");
}

/* Code with no file is a JIT's, whose bytes follow in two records. */
static inline void read_code(script *in) {
    enum { LINKED_AT = 0x400 };
    char *functions = take_text(in, "functions"), *file = take_text(in, "file");
    uint64_t start = (uint64_t)take(in, "start");
    size_t count;
    tiny_elf elf = make_tiny_elf(functions, *file ? LINKED_AT : start, &count);
    for (size_t i = 0; i < count; i++)
        LC_PUSH(in->addresses, (named_address){strsep(&functions, ","), start + i * FUNCTION_SIZE + 1});
    const char *path = *file ? lc_arena_format(&in->arena, "%s/%s", in->folder, file) : "";
    lc_wire_code *record = add_record_with_text(in, LC_WIRE_CODE, offsetof(lc_wire_code, path), path);
    record->start = start;
    record->end = start + count * FUNCTION_SIZE;
    if (*file) {
        record->bias = start - LINKED_AT;
        FILE *stream = fopen(path, "wb");
        assert_true(stream && fwrite(&elf, sizeof elf, 1, stream) == 1 && fclose(stream) == 0);
        return;
    }
    record->kind = LC_CODE_MEMORY;
    record->byte_count = sizeof elf;
    for (size_t half = sizeof elf / 2, at = 0; at < sizeof elf; at += half) {
        lc_wire_code_bytes *part = add_record(in, LC_WIRE_CODE_BYTES, sizeof *part + half);
        *part = (lc_wire_code_bytes){part->head, start, at, half};
        memcpy(part->bytes, (char *)&elf + at, half);
    }
}

static inline void read_place(script *in) {
    lc_wire_place *record =
        add_record_with_text(in, LC_WIRE_PLACE, offsetof(lc_wire_place, file), take_text(in, "file"));
    const char *runtime = take_text(in, "runtime");
    while (record->runtime < LC_RUNTIME_COUNT && strcmp(lc_runtimes[record->runtime]->name, runtime) != 0)
        record->runtime++;
    record->address = LC_PLACE_BIT | in->addresses.count;
    record->outer = address_of(in, take_text(in, "outer"));
    record->kind = (uint16_t)take(in, "kind");
    record->line = (uint32_t)take(in, "line");
    LC_PUSH(in->addresses, (named_address){take_text(in, "name"), record->address});
}

static inline void read_origin(script *in) {
    char *frames = take_text(in, "frames");
    size_t count = count_items(frames);
    lc_wire_origin *record = add_record(in, LC_WIRE_ORIGIN, sizeof *record + count * sizeof *record->frames);
    record->origin = (uint16_t)take(in, "origin");
    record->parent = (uint16_t)take(in, "parent");
    record->starts_thread = (uint16_t)take(in, "starts-thread");
    record->count = (uint16_t)count;
    put_frames(in, frames, record->frames);
}

static inline void read_sample(script *in) {
    static const struct {
        const char *key;
        lc_wire_value_type type;
        uint16_t flags;
    } values[] = {{"cpu", LC_VALUE_TIME, 0},
                  {"kernel", LC_VALUE_TIME, LC_SAMPLE_IN_KERNEL},
                  {"wait", LC_VALUE_TIME, LC_SAMPLE_WAIT},
                  {"delay", LC_VALUE_TIME, LC_SAMPLE_DELAY},
                  {"site", LC_VALUE_SITE, 0},
                  {"launch", LC_VALUE_LAUNCH, 0},
                  {"allocated", LC_VALUE_ALLOCATED_BYTES, 0}};
    char *frames = take_text(in, "frames");
    size_t count = count_items(frames);
    lc_wire_sample *record = add_record(in, LC_WIRE_SAMPLE, sizeof *record + count * sizeof *record->frames);
    record->time = in->origin + take(in, "time");
    record->thread = (uint32_t)take(in, "thread");
    record->kept = (uint16_t)take(in, "kept");
    record->added = (uint16_t)count;
    record->origins[LC_ORIGIN_TASK] = (uint16_t)take(in, "origin");
    if (take(in, "truncated")) record->head.flags |= LC_STACK_TRUNCATED;
    put_frames(in, frames, record->frames);
    for (size_t i = 0; i < LC_COUNT_OF(values); i++) {
        int64_t number = take(in, values[i].key);
        if (!number) continue;
        record->values[0] = (lc_wire_value){values[i].type, number};
        record->head.flags |= values[i].flags;
    }
    uint32_t event = take_choice(in, "collection", (const char *const[]){"", "automatic", "explicit", "ends", NULL});
    if (event) record->values[0] = (lc_wire_value){LC_VALUE_COLLECTION, LC_COLLECTION_AUTOMATIC + event - 1};
}

static inline void read_heap(script *in) {
    lc_wire_heap *record = add_record(in, LC_WIRE_HEAP, sizeof *record + sizeof *record->changes);
    record->time = in->origin + take(in, "time");
    record->count = 1;
    record->is_partial = (uint32_t)take(in, "partial");
    lc_wire_heap_change *change = record->changes;
    change->site = (uint32_t)take(in, "site");
    change->count = change->observations = (uint32_t)take(in, "count");
    change->bytes = (uint64_t)take(in, "bytes");
    change->live = take(in, "live");
    change->at_peak = take(in, "at-peak");
}

static inline void read_zone_kind(script *in) {
    const char *subsystem = take_text(in, "subsystem"), *name = take_text(in, "name");
    size_t at = offsetof(lc_wire_zone_kind, texts);
    lc_wire_zone_kind *record = add_record(in, LC_WIRE_ZONE_KIND, at + strlen(subsystem) + strlen(name) + 3);
    memcpy(stpcpy(record->texts, subsystem) + 1, name, strlen(name) + 1);
    record->kind = (uint32_t)take(in, "kind");
    record->flags = LC_ZONE_HAS_NO_PLACE;
}

/* Each event is +KIND@TIME or -KIND@TIME, for a beginning and an end. */
static inline void read_events(script *in) {
    char *list = take_text(in, "events");
    size_t count = count_items(list) + 2;
    lc_wire_events *record = add_record(in, LC_WIRE_EVENTS, sizeof *record + count * sizeof *record->words);
    record->lane = record->tid = (uint32_t)take(in, "tid");
    record->is_last = (uint32_t)take(in, "last");
    record->tick = (uint64_t)take(in, "time");
    record->time = in->origin + (int64_t)record->tick;
    record->tick_length = 1;
    record->count = (uint32_t)count;
    record->words[0] = lc_event(LC_EVENT_CLOCK, 0, 0);
    for (size_t i = 2, before = 0; i < count; i++) {
        int64_t kind = number_in(in, strsep(&list, "@"));
        size_t time = (size_t)number_in(in, strsep(&list, ","));
        record->words[i] = lc_event(kind > 0 ? LC_EVENT_BEGIN : LC_EVENT_END, (uint64_t)llabs(kind), time - before);
        before = time;
    }
}

static inline void read_gpu_work(script *in) {
    lc_wire_gpu_work *record =
        add_record_with_text(in, LC_WIRE_GPU_WORK, offsetof(lc_wire_gpu_work, name), take_text(in, "name"));
    record->work.launch = (uint64_t)take(in, "launch");
    record->work.start = in->origin + take(in, "start");
    record->work.end = in->origin + take(in, "end");
}

static inline void read_measured(script *in) {
    add_record(in, LC_WIRE_MEASURED, sizeof(lc_wire_head));
}

/* Changes the record before. */
static inline void read_damage(script *in) {
    saved_record *last = &LC_LAST(in->records);
    int64_t type = take(in, "type");
    if (type) last->head->type = (uint16_t)type;
    last->size -= (size_t)take(in, "cut");
}

static inline void read_line(script *in, const char *line) {
    static const struct {
        const char *word;
        void (*read)(script *in);
    } kinds[] = {{"process ", read_process},       {"thread ", read_thread}, {"thread-start ", read_thread_start},
                 {"thread-end ", read_thread_end}, {"code ", read_code},     {"place ", read_place},
                 {"origin ", read_origin},         {"sample ", read_sample}, {"heap ", read_heap},
                 {"zone-kind ", read_zone_kind},   {"zones ", read_events},  {"gpu ", read_gpu_work},
                 {"measured ", read_measured},     {"damage ", read_damage}};
    in->line = line;
    in->keys_taken = 0;
    uint32_t image = (uint32_t)take(in, "image");
    if (image) in->image = image;
    for (size_t i = 0; i < LC_COUNT_OF(kinds); i++)
        if (lc_starts_with(line, kinds[i].word)) kinds[i].read(in);
    size_t keys = 0;
    for (const char *at = line; *at; at++) keys += *at == '=';
    if (!keys || keys != in->keys_taken) fail_msg("a word is unknown in: %s", line);
}

#endif
