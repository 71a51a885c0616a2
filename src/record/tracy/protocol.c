#include "record/tracy/protocol.h"

enum { NO_SUM, THREAD_SUM, SERIAL_SUM };
enum { FIRST_LOCK = 18, LOCK_NAME = 24, FIRST_GPU = 35, FIRST_SERIAL_GPU = 40, KEY_SIZE = 8, TYPES_IN_76 = 117 };

const uint32_t lc_tracy_versions[] = {82, 76, 74, 69, 66, 64, 63, 0};

/* Of the fields, ten types to a line. */
// clang-format off
static const uint8_t sizes[LC_TRACY_STRING] = {
     0,  0,  8, 11,  8, 11,  8,  8,  8,  0,
     0,  0, 12, 12,  9, 16, 16,  8, 16, 16,
    12, 16, 16, 16,  4, 26, 26, 20, 20, 26,
    26, 20, 20, 20, 20, 23, 23, 15, 15, 15,
    23, 23, 15, 15, 15, 24, 20, 24, 22, 15,
    11,  1,  9,  9, 12,  0,  0,  0, 24, 12,
     0,  0,  4, 25, 17,  0, 16,  4,  3,  8,
    16, 16, 16, 12, 31, 21, 12, 16, 16, 19,
    16, 19, 27, 16, 12, 24, 16, 16, 16, 16,
    16, 16, 16, 15, 17,  0,  4,  0, 16,  0,
     0,  8,  8, 23};
// clang-format on

enum { ABSENT = 255 };

/* What a type was before a version. */
static const struct {
    uint8_t version, type, size;
} changes[] = {{76, 52, ABSENT},  {76, 103, ABSENT}, {74, 33, ABSENT}, {74, 34, ABSENT}, {74, 48, 19},    {74, 49, 12},
               {69, 102, ABSENT}, {69, 58, 20},      {69, 98, 12},     {66, 64, ABSENT}, {64, 85, ABSENT}};

/* Protocol 82 sends a small difference of time, or a short text, as a type of its own with a narrower number. Each
   wider number then counts from where the narrower ones end. */
#define PAST_8_BITS (1 << 8)
#define PAST_16_BITS (UINT64_C(1) << 16)
#define PAST_32_BITS (PAST_16_BITS + (UINT64_C(1) << 32))

size_t lc_tracy_welcome_size(uint32_t version) {
    return LC_TRACY_LONGEST_WELCOME - (version < 76 ? 0 : 8);
}

bool lc_tracy_read_welcome(uint32_t version, const char *bytes, lc_tracy_welcome *welcome) {
    enum { PID = 48, FLAGS = 64, PROGRAM = 82 };
    const char *rest = bytes + (version < 76 ? 8 : 0);
    *welcome = (lc_tracy_welcome){.version = version,
                                  .started = lc_tracy_number(bytes + 8, 8),
                                  .ready = lc_tracy_number(bytes + 16, 8),
                                  .pid = lc_tracy_number(rest + PID, 8),
                                  .on_demand = rest[FLAGS] & 1};
    memcpy(&welcome->tick_length, bytes, sizeof welcome->tick_length);
    memcpy(welcome->program, rest + PROGRAM, sizeof welcome->program - 1);
    return welcome->tick_length > 1e-6 && welcome->tick_length < 1e7;
}

static bool is_plot(unsigned type) {
    return type >= LC_TRACY_PLOT_INTEGER && type <= LC_TRACY_PLOT_DOUBLE;
}

static uint8_t sum_of(unsigned type) {
    if (type == LC_TRACY_BEGIN_AT_SENT_PLACE || type == LC_TRACY_BEGIN_AT_SENT_PLACE + 1 || is_plot(type) ||
        (type >= LC_TRACY_BEGIN && type <= LC_TRACY_END) || (type >= FIRST_GPU && type < FIRST_SERIAL_GPU) ||
        type == LC_TRACY_FIBER_ENTER || type == LC_TRACY_FIBER_LEAVE)
        return THREAD_SUM;
    return type >= FIRST_LOCK && type < LC_TRACY_PLOT_INTEGER && type != LOCK_NAME ? SERIAL_SUM : NO_SUM;
}

static uint8_t time_offset(unsigned type) {
    bool is_lock = type >= FIRST_LOCK && type < LOCK_NAME, is_release = is_lock && (type - FIRST_LOCK) % 3 == 2;
    return is_release ? 4 : is_lock || is_plot(type) ? 8 : 0;
}

static uint8_t length_size(unsigned type) {
    enum { FRAME_IMAGE = 111, MACHINE_CODE = 114, SOURCE_CODE = 115 };
    if (type == FRAME_IMAGE || type == MACHINE_CODE || type == SOURCE_CODE) return 4;
    return type == LC_TRACY_TEXT || type == LC_TRACY_SECOND_TEXT || type >= LC_TRACY_STRING ? 2 : 0;
}

static void add_layout(lc_tracy_items *items, lc_tracy_layout layout) {
    items->layouts[items->type_count++] = layout;
}

static void add_narrower_times(lc_tracy_items *items) {
    lc_tracy_layout *wide = &items->layouts[items->type_count - 1];
    wide->time_bias = PAST_32_BITS;
    for (uint8_t bytes = 4; bytes >= 2; bytes /= 2) {
        lc_tracy_layout narrow = *wide;
        narrow.size = (uint8_t)(wide->size - wide->time_size + bytes);
        narrow.time_size = bytes;
        narrow.time_bias = bytes == 4 ? PAST_16_BITS : 0;
        add_layout(items, narrow);
    }
}

/* Changes the last layout as protocol 82 did, and adds the types that it put after that one. */
static void extend_for_82(lc_tracy_items *items) {
    enum { STACK_SAMPLE = 12, SWITCH_SAMPLE = 13 };
    lc_tracy_layout *last = &items->layouts[items->type_count - 1];
    switch (last->type) {
    case LC_TRACY_MESSAGE:
    case LC_TRACY_MESSAGE + 1:
    case LC_TRACY_MESSAGE + 2:
    case LC_TRACY_MESSAGE + 3: last->size++; break; /* for its source and severity */
    case STACK_SAMPLE:
    case SWITCH_SAMPLE:
    case LC_TRACY_BEGIN:
    case LC_TRACY_BEGIN + 1:
    case LC_TRACY_END: add_narrower_times(items); break;
    case LC_TRACY_FIBER_LEAVE:
        add_layout(items, (lc_tracy_layout){LC_TRACY_SECTION_ENTER, 14, .sum = THREAD_SUM, .time_size = 8});
        add_layout(items, (lc_tracy_layout){LC_TRACY_SECTION_LEAVE, 12, .sum = THREAD_SUM, .time_size = 8});
        add_layout(items, (lc_tracy_layout){LC_TRACY_SECTION_CATEGORY, .size = 2});
        break;
    case LC_TRACY_TEXT: last->length_bias = PAST_8_BITS; break;
    case LC_TRACY_SECOND_TEXT:
        last->length_bias = PAST_8_BITS;
        add_layout(items, (lc_tracy_layout){LC_TRACY_TEXT, .length_size = 1});
        add_layout(items, (lc_tracy_layout){LC_TRACY_SECOND_TEXT, .length_size = 1});
        break;
    default: break;
    }
}

lc_tracy_items lc_tracy_items_of(uint32_t version) {
    lc_tracy_items items = {0};
    for (unsigned type = 0; type < TYPES_IN_76; type++) {
        uint8_t size = type < LC_COUNT_OF(sizes) ? sizes[type] : KEY_SIZE;
        for (size_t i = 0; i < LC_COUNT_OF(changes); i++)
            if (changes[i].type == type && version < changes[i].version) size = changes[i].size;
        if (size == ABSENT) continue;
        add_layout(&items, (lc_tracy_layout){(uint8_t)type, size, length_size(type), sum_of(type), time_offset(type),
                                             .time_size = 8});
        if (version >= 82) extend_for_82(&items);
    }
    return items;
}

bool lc_tracy_next_item(lc_tracy_items *items, const char **at, const char *end, lc_tracy_item *item) {
    uint8_t number = (uint8_t) * *at;
    if (number >= items->type_count) return false;
    const lc_tracy_layout *layout = &items->layouts[number];
    const char *fields = *at + 1, *after_time = NULL;
    if (end - fields < layout->size + layout->length_size) return false;
    lc_text text = {fields + layout->size + layout->length_size, 0};
    if (layout->length_size)
        text.length = lc_tracy_number(fields + layout->size, layout->length_size) + layout->length_bias;
    if (text.length > (size_t)(end - text.text)) return false;
    if (layout->type == LC_TRACY_THREAD) items->sums[THREAD_SUM] = 0;
    if (layout->sum) {
        uint64_t difference = lc_tracy_number(fields + layout->time_at, layout->time_size);
        items->sums[layout->sum] += difference + ((int64_t)difference >= 0 ? layout->time_bias : 0);
        after_time = fields + layout->time_at + layout->time_size;
    }
    *item = (lc_tracy_item){layout->type, fields, after_time, text, items->sums[layout->sum]};
    *at = text.text + text.length;
    return true;
}
