#include "format/jlprof/jlprof.h"

#include "base/map.h"
#include "format/common/linked_stacks.h"

static const char magic[] = "JLPROF\1";

enum {
    BYTE_ORDER_MARK = 0x01020304,
    RAW_LAYOUT = 1,
    GRAPH_LAYOUT = 2,
    GRAPH_NODE = 0xff,
    MOST_INLINED = 1024, /* frames at one address */
    /* Since Julia 1.8 a sample ends in these words: thread, task, cycle counter, sleep state, 0, 0. */
    TRAILER_WORDS = 6,
    ASLEEP = 2,
    OF_A_TASK = 3, /* from @profile_walltime, which samples tasks whether they run or wait */
};

typedef struct {
    size_t first, count; /* among the reader's frames, innermost first */
} address;

typedef struct {
    lc_profile *profile;
    const unsigned char *bytes;
    size_t length, at;
    bool broken;                        /* `at` then stays at the fault, and every read gives 0 */
    lc_metric_id metric, second_metric; /* the second is `wall` for tasks, and `awake` for threads */
    lc_frame_id unknown;
    bool found_runtime;
    const unsigned char *words;
    size_t word_count;
    LC_ARRAY(lc_frame_id) frames;
    LC_ARRAY(address) addresses;
    lc_map address_numbers, threads, tasks;
    lc_process_id process;
} reader;

static uint64_t little_endian(const unsigned char *bytes, size_t size) {
    uint64_t value = 0;
    while (size--) value = value << 8 | bytes[size];
    return value;
}

static const unsigned char *take_items(reader *in, uint64_t count, size_t size) {
    in->broken |= count > (in->length - in->at) / size;
    if (in->broken) return NULL;
    in->at += count * size;
    return in->bytes + in->at - count * size;
}

static uint64_t take_number(reader *in, size_t size) {
    const unsigned char *bytes = take_items(in, 1, size);
    return bytes ? little_endian(bytes, size) : 0;
}

static lc_text take_text(reader *in) {
    size_t length = take_number(in, 4);
    const unsigned char *text = take_items(in, length, 1);
    return text ? (lc_text){(const char *)text, length} : lc_text_of(NULL);
}

/* The file does not say which binary a C frame is from, so a Julia that was built in a home folder would count as
   the user's code. The source of its dispatch tells where that was. */
static void look_for_runtime(reader *in, lc_frame_id frame) {
    static const char dispatch[] = "/src/gf.c";
    const char *file = lc_profile_text(in->profile, in->profile->frames.items[frame].file);
    if (in->found_runtime || !lc_ends_with(file, dispatch) || strcmp(file, dispatch) == 0) return;
    char *folder = lc_format("%.*s", (int)(strlen(file) - strlen(dispatch)), file);
    lc_profile_add_library_root(in->profile, folder);
    lc_profile_add_library_root(in->profile, "/build/glibc-*");
    free(folder);
    in->found_runtime = true;
}

static lc_frame_id take_frame(reader *in) {
    lc_import_place place = {.name = take_text(in)};
    lc_text file = take_text(in);
    uint64_t line = take_number(in, 8);
    bool from_c = take_number(in, 1);
    place.flags = take_number(in, 1) ? LC_FRAME_INLINED : 0;
    place.line = line <= INT32_MAX ? (uint32_t)line : 0;
    if (!place.name.length) place.name = lc_text_of("[unknown]");
    /* Without debug information, Julia gives the binary as the file. */
    *(from_c && !place.line ? &place.binary : &place.file) = file;
    lc_frame_id frame = lc_import_frame(in->profile, place);
    if (from_c) look_for_runtime(in, frame);
    return frame;
}

static void take_dictionary(reader *in) {
    for (uint64_t left = take_number(in, 8); left && !in->broken; left--) {
        uint64_t key = take_number(in, 8);
        address entry = {in->frames.count, take_number(in, 4)};
        in->broken |= entry.count > MOST_INLINED;
        for (size_t i = 0; i < entry.count && !in->broken; i++) {
            lc_frame_id frame = take_frame(in);
            LC_PUSH(in->frames, frame);
        }
        if (in->broken) return;
        LC_PUSH(in->addresses, entry);
        *lc_map_at(&in->address_numbers, key) = (uint32_t)in->addresses.count;
    }
}

static uint64_t word_at(const reader *in, size_t index) {
    return little_endian(in->words + index * 8, 8);
}

/* A task that waits is on no thread, and where none could be sampled there is no task either. */
static bool is_trailer(const reader *in, size_t at) {
    if (at + TRAILER_WORDS > in->word_count || word_at(in, at + 5) || word_at(in, at + 4)) return false;
    uint64_t state = word_at(in, at + 3);
    return state && state <= OF_A_TASK && word_at(in, at + 2) &&
           (state == OF_A_TASK || (word_at(in, at + 1) && word_at(in, at)));
}

/* The sleep state of the first sample, or 0 if samples have no trailers. In older data a small word may end a stack
   too, so it is the first sample that decides. */
static uint64_t first_state(const reader *in) {
    size_t zero = 0;
    while (zero + 1 < in->word_count && (word_at(in, zero) || word_at(in, zero + 1))) zero++;
    for (size_t at = zero - LC_MIN(zero, (size_t)4); at <= zero + 1; at++)
        if (is_trailer(in, at)) return word_at(in, at + 3);
    return 0;
}

static lc_context_id context_in_trailer(reader *in, size_t at) {
    if (!in->process) in->process = lc_profile_add_process(in->profile, (lc_process){.rank = -1});
    uint32_t tid = word_at(in, at) <= INT16_MAX ? (uint32_t)word_at(in, at) : 0, *thread = lc_map_at(&in->threads, tid);
    if (tid && !*thread) *thread = lc_profile_add_thread(in->profile, (lc_thread){.process = in->process, .tid = tid});
    uint32_t *task = lc_map_at(&in->tasks, word_at(in, at + 1));
    if (!*task) *task = (uint32_t)in->tasks.count;
    return lc_profile_add_context(in->profile, (lc_context){.thread = *thread, .task = *task});
}

static void add_sample(reader *in, size_t first, size_t end, lc_context_id context, bool awake) {
    lc_sample sample = {.context = context, .count = 1};
    while (end-- > first && in->profile->stacks.count <= in->length) {
        if (!word_at(in, end)) continue;
        uint32_t number = lc_map_get(&in->address_numbers, word_at(in, end));
        address entry = number ? in->addresses.items[number - 1] : (address){0};
        if (!entry.count) sample.stack = lc_profile_add_stack(in->profile, sample.stack, in->unknown);
        while (entry.count--)
            sample.stack = lc_profile_add_stack(in->profile, sample.stack, in->frames.items[entry.first + entry.count]);
    }
    lc_samples_add(&in->profile->samples, sample, (lc_weight[]){{in->metric, 1}, {in->second_metric, 1}}, 1 + awake);
}

static void take_raw_samples(reader *in) {
    in->word_count = take_number(in, 8);
    in->words = take_items(in, in->word_count, 8);
    take_dictionary(in);
    if (in->broken && !in->addresses.count) return;
    in->unknown = lc_import_frame(in->profile, (lc_import_place){.name = lc_text_of("[unknown]")});
    uint64_t state = first_state(in);
    bool trailers = state != 0;
    if (state == OF_A_TASK) lc_profile_add_metric(in->profile, "wall", "samples", &in->second_metric);
    lc_profile_add_metric(in->profile, "samples", "samples", &in->metric);
    if (trailers && state != OF_A_TASK) lc_profile_add_metric(in->profile, "awake", "samples", &in->second_metric);
    for (size_t first = 0, at = 0; at < in->word_count; at++) {
        if (trailers && is_trailer(in, at)) {
            bool awake = word_at(in, at + 3) != ASLEEP;
            add_sample(in, first, at, context_in_trailer(in, at), awake);
            at += TRAILER_WORDS - 1;
            first = at + 1;
        } else if (!trailers && !word_at(in, at)) {
            if (at > first) add_sample(in, first, at, 0, false);
            first = at + 1;
        }
    }
}

typedef struct {
    lc_stack_id stack;
    int64_t self; /* its width, less that of its children so far */
} graph_node;

/* A node is followed by its children and a zero. The first stands for the whole profile, and is no frame. */
static void take_graph(reader *in) {
    LC_ARRAY(graph_node) open = {0};
    lc_profile_add_metric(in->profile, "samples", "samples", &in->metric);
    do {
        uint64_t tag = take_number(in, 1);
        in->broken |= tag != GRAPH_NODE && (tag || !open.count);
        if (in->broken) break;
        if (!tag) {
            graph_node node = open.items[--open.count];
            lc_sample sample = {.stack = node.stack, .count = (uint32_t)node.self};
            if (node.self > 0) lc_samples_add(&in->profile->samples, sample, &(lc_weight){in->metric, sample.count}, 1);
            continue;
        }
        lc_frame_id frame = take_frame(in);
        take_number(in, 1); /* the marks for dispatch and collection */
        uint64_t start = take_number(in, 8), width = take_number(in, 8) - start + 1;
        in->broken |= width > UINT32_MAX;
        if (in->broken) break;
        graph_node node = {.self = (int64_t)width};
        if (open.count) {
            node.stack = lc_profile_add_stack(in->profile, LC_LAST(open).stack, frame);
            LC_LAST(open).self -= node.self;
        }
        LC_PUSH(open, node);
    } while (open.count);
    LC_ARRAY_FREE(open);
}

bool lc_is_jlprof(const void *bytes, size_t length) {
    return length >= sizeof magic && memcmp(bytes, magic, sizeof magic) == 0;
}

bool lc_read_jlprof(lc_profile *profile, const void *bytes, size_t length, lc_error *error) {
    reader in = {.profile = profile, .bytes = bytes, .length = length};
    take_items(&in, 1, sizeof magic);
    uint64_t mark = take_number(&in, 4), layout = take_number(&in, 1);
    if (!in.broken && (mark != BYTE_ORDER_MARK || (layout != RAW_LAYOUT && layout != GRAPH_LAYOUT)))
        return lc_fail(error, "byte %zu: unknown byte order or layout", sizeof magic);
    (layout == RAW_LAYOUT ? take_raw_samples : take_graph)(&in);
    LC_ARRAY_FREE(in.frames);
    LC_ARRAY_FREE(in.addresses);
    lc_map_free(&in.address_numbers);
    lc_map_free(&in.threads);
    lc_map_free(&in.tasks);
    if (profile->stacks.count > length) return lc_fail(error, "it unfolds to more frames than bytes");
    if (!profile->samples.count && !in.broken) return lc_fail(error, "it has no samples");
    if (!profile->samples.count) return lc_fail(error, "byte %zu: it is cut short or malformed", in.at);
    if (in.broken)
        lc_import_damage(profile, "The .jlprof file was read only up to byte %zu: it is cut short or malformed.",
                         in.at);
    return lc_check_stack_depth(profile, error);
}
