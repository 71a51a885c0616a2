#include "format/firefox/sidecar.h"

#include <strings.h>

#include "base/map.h"
#include "format/common/json.h"
#include "format/wrapper.h"
#include "os/file.h"

// clang-format off
enum {
    TOP = 1, STRINGS, STRING, LIBRARIES, LIBRARY, DEBUG_NAME, CODE_ID, SYMBOLS, SYMBOL, SYMBOL_NAME, FRAMES, FRAME,
    FUNCTION, FILE_NAME, LINE, ADDRESSES, PAIR, PAIR_ITEM,
};
// clang-format on

static const lc_json_rule rules[] = {
    {LC_JSON_ROOT, NULL, LC_JSON_OBJECT, TOP},     {TOP, "string_table", LC_JSON_ARRAY, STRINGS},
    {STRINGS, NULL, LC_JSON_TEXT, STRING},         {TOP, "data", LC_JSON_ARRAY, LIBRARIES},
    {LIBRARIES, NULL, LC_JSON_OBJECT, LIBRARY},    {LIBRARY, "debug_name", LC_JSON_TEXT, DEBUG_NAME},
    {LIBRARY, "code_id", LC_JSON_TEXT, CODE_ID},   {LIBRARY, "symbol_table", LC_JSON_ARRAY, SYMBOLS},
    {SYMBOLS, NULL, LC_JSON_OBJECT, SYMBOL},       {SYMBOL, "symbol", LC_JSON_NUMBER, SYMBOL_NAME},
    {SYMBOL, "frames", LC_JSON_ARRAY, FRAMES},     {FRAMES, NULL, LC_JSON_OBJECT, FRAME},
    {FRAME, "function", LC_JSON_NUMBER, FUNCTION}, {FRAME, "file", LC_JSON_NUMBER, FILE_NAME},
    {FRAME, "line", LC_JSON_NUMBER, LINE},         {LIBRARY, "known_addresses", LC_JSON_ARRAY, ADDRESSES},
    {ADDRESSES, NULL, LC_JSON_ARRAY, PAIR},        {PAIR, NULL, LC_JSON_NUMBER, PAIR_ITEM},
};

#define NONE UINT32_MAX

/* In these two, a name or a file is an index into the table of strings. */
typedef struct {
    uint32_t function, file, line;
} frame;

typedef struct {
    uint32_t name;
    size_t first_frame, end_frame; /* innermost first */
} symbol;

typedef struct {
    lc_string debug_name, code_id;
    LC_ARRAY(symbol) symbols;
    lc_map by_offset; /* a symbol's index, plus one */
} library;

struct lc_sidecar {
    lc_profile *profile;
    lc_strings words;
    LC_ARRAY(lc_string) strings;
    LC_ARRAY(library) libraries;
    LC_ARRAY(frame) frames;
    uint32_t offset; /* the first of the open pair, or NONE */
};

static void take_in_library(lc_sidecar *in, library *open, const lc_json_value *value) {
    uint32_t number = lc_json_whole(value->number, NONE);
    switch (value->place) {
    case DEBUG_NAME: open->debug_name = lc_json_intern(&in->words, value); break;
    case CODE_ID: open->code_id = lc_json_intern(&in->words, value); break;
    case SYMBOL: LC_PUSH(open->symbols, (symbol){NONE, in->frames.count, in->frames.count}); break;
    case SYMBOL_NAME: LC_LAST(open->symbols).name = number; break;
    case FRAME:
        LC_PUSH(in->frames, (frame){NONE, NONE, 0});
        LC_LAST(open->symbols).end_frame = in->frames.count;
        break;
    case FUNCTION: LC_LAST(in->frames).function = number; break;
    case FILE_NAME: LC_LAST(in->frames).file = number; break;
    case LINE: LC_LAST(in->frames).line = number <= INT32_MAX ? number : 0; break;
    case PAIR: in->offset = NONE; break;
    case PAIR_ITEM:
        if (in->offset != NONE) *lc_map_at(&open->by_offset, in->offset) = number + 1;
        in->offset = number;
        break;
    default: break;
    }
}

static void take(void *context, const lc_json_value *value) {
    lc_sidecar *in = context;
    if (value->place == STRING) LC_PUSH(in->strings, lc_json_intern(&in->words, value));
    if (value->place == LIBRARY) LC_PUSH(in->libraries, (library){0});
    if (value->place > LIBRARY) take_in_library(in, &LC_LAST(in->libraries), value);
}

static lc_sidecar *parse(lc_profile *profile, const char *path, lc_text contents) {
    static const lc_json_format format = {rules, LC_COUNT_OF(rules), take, 0};
    lc_sidecar *sidecar = lc_alloc(1, sizeof *sidecar);
    sidecar->profile = profile;
    lc_error fault;
    lc_unwrapped inner;
    if (lc_unwrap(contents, LC_UNWRAP_LIMITS, &inner, &fault)) {
        (void)lc_json_read(&format, sidecar, inner.contents, &fault);
        LC_ARRAY_FREE(inner.storage);
    }
    if (*fault.message) lc_profile_add_note(profile, "The symbols in %s were read only up to %s.", path, fault.message);
    return sidecar;
}

/* samply replaces the last suffix, so `a.json.gz` has `a.json.syms.json`. That stays its name after a gunzip. */
lc_sidecar *lc_sidecar_beside(lc_profile *profile, const char *profile_path) {
    const char *suffix = strrchr(lc_base_name(profile_path), '.');
    size_t whole = strlen(profile_path), stems[] = {suffix ? (size_t)(suffix - profile_path) : whole, whole};
    lc_sidecar *sidecar = NULL;
    for (size_t i = 0; !sidecar && i < LC_COUNT_OF(stems); i++) {
        char *path = lc_format("%.*s.syms.json", (int)stems[i], profile_path);
        struct stat status;
        lc_buffer contents = {0};
        lc_error error;
        bool exists = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size;
        if (exists && lc_read_file(path, LC_LARGEST_FILE, &contents, &error))
            sidecar = parse(profile, path, (lc_text){contents.items, contents.count});
        else if (exists)
            lc_profile_add_note(profile, "The profile's symbols are not used: %s.", error.message);
        LC_ARRAY_FREE(contents);
        free(path);
    }
    return sidecar;
}

void lc_sidecar_free(lc_sidecar *sidecar) {
    if (!sidecar) return;
    for (size_t i = 0; i < sidecar->libraries.count; i++) {
        LC_ARRAY_FREE(sidecar->libraries.items[i].symbols);
        lc_map_free(&sidecar->libraries.items[i].by_offset);
    }
    LC_ARRAY_FREE(sidecar->libraries);
    LC_ARRAY_FREE(sidecar->frames);
    LC_ARRAY_FREE(sidecar->strings);
    lc_strings_free(&sidecar->words);
    free(sidecar);
}

static lc_text string_at(const lc_sidecar *sidecar, uint32_t index) {
    return lc_strings_get(&sidecar->words, index < sidecar->strings.count ? sidecar->strings.items[index] : 0);
}

/* By its id if both sides have one, since the sidecar may be left over from an earlier build. */
static const library *find_library(const lc_sidecar *sidecar, lc_binary_identity binary) {
    const char *build_id = lc_profile_text(sidecar->profile, binary.build_id);
    const char *name = lc_base_name(lc_profile_text(sidecar->profile, binary.path));
    for (size_t i = 0; i < sidecar->libraries.count; i++) {
        const library *each = &sidecar->libraries.items[i];
        const char *its_id = lc_strings_get(&sidecar->words, each->code_id).text;
        if (*its_id && *build_id ? strncasecmp(its_id, build_id, strlen(build_id)) == 0
                                 : strcmp(lc_strings_get(&sidecar->words, each->debug_name).text, name) == 0)
            return each;
    }
    return NULL;
}

bool lc_sidecar_frames(const lc_sidecar *sidecar, lc_binary_identity binary, uint64_t offset, lc_frame_list *frames) {
    const library *in = find_library(sidecar, binary);
    uint32_t number = in ? lc_map_get(&in->by_offset, offset) : 0;
    if (!number || number > in->symbols.count) return false;
    symbol found = in->symbols.items[number - 1];
    lc_import_place place = {string_at(sidecar, found.name),
                             .binary = lc_strings_get(&sidecar->profile->strings, binary.path)};
    if (!place.name.length) return false;
    if (found.first_frame == found.end_frame) LC_PUSH(*frames, lc_import_frame(sidecar->profile, place));
    for (size_t i = found.end_frame; i-- > found.first_frame; place.flags = LC_FRAME_INLINED) {
        frame each = sidecar->frames.items[i];
        if (each.function != NONE) place.name = string_at(sidecar, each.function);
        place.file = string_at(sidecar, each.file);
        place.line = place.file.length ? each.line : 0;
        LC_PUSH(*frames, lc_import_frame(sidecar->profile, place));
    }
    return true;
}
