#include "format/firefox/frames.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/buffer.h"
#include "format/common/text.h"

lc_firefox_scope lc_firefox_scope_of(lc_profile *profile, const lc_firefox_document *document,
                                     const lc_firefox_thread *thread) {
    const lc_firefox_tables *own = &thread->own;
    return (lc_firefox_scope){
        profile, document, own->tables[LC_FF_STACKS].columns[LC_FF_FRAME].count ? own : &document->shared,
        own->strings.count ? own : &document->shared,
        own->libraries.count ? &own->libraries : &document->processes.items[thread->process].libraries};
}

static lc_text string_at(const lc_firefox_scope *scope, uint32_t index) {
    return lc_firefox_word(scope->document,
                           index < scope->strings->strings.count ? scope->strings->strings.items[index] : 0);
}

/* From version 71 for frames, and 75 for functions, a cell with no value holds 0, and a bit of the row's flags is
 * clear. */
static bool is_flagged_absent(const lc_firefox_table *table, lc_firefox_column_name column, uint32_t row) {
    static const uint8_t bits[LC_FF_COLUMN_COUNT] = {
        [LC_FF_ADDRESS] = 2, [LC_FF_LIBRARY] = 2, [LC_FF_CATEGORY] = 4,    [LC_FF_RESOURCE] = 4,
        [LC_FF_SOURCE] = 8,  [LC_FF_LINE] = 16,   [LC_FF_FIRST_LINE] = 16, [LC_FF_ORIGINAL] = 64};
    return bits[column] && !(lc_firefox_index(table, LC_FF_FLAGS, row) & bits[column]);
}

static uint32_t index_at(const lc_firefox_scope *scope, lc_firefox_table_name table, lc_firefox_column_name column,
                         uint32_t row) {
    /* The table of sources has been shared since before the others were. */
    const lc_firefox_tables *tables = table == LC_FF_SOURCES ? &scope->document->shared : scope->code;
    const lc_firefox_table *rows = &tables->tables[table];
    return is_flagged_absent(rows, column, row) ? LC_FF_NONE : lc_firefox_index(rows, column, row);
}

static uint32_t as_line(uint32_t number) {
    return number <= INT32_MAX ? number : 0;
}

/* A child process of Firefox leaves its own executable without a name, which its parent has. */
static lc_text path_of(const lc_firefox_scope *scope, const lc_firefox_library *library) {
    lc_string path = library->path ? library->path : library->name;
    const lc_firefox_libraries *parents = &scope->document->processes.items[0].libraries;
    for (size_t i = 0; !path && library->code_id && i < parents->count; i++)
        if (parents->items[i].code_id == library->code_id) path = parents->items[i].path;
    return path ? lc_firefox_word(scope->document, path) : lc_text_of("[unnamed]");
}

/* Without a code id, the Breakpad id has the first 16 bytes of the build id, as a GUID: three numbers are reversed. */
static lc_string build_id_of(const lc_firefox_scope *scope, const lc_firefox_library *library) {
    static const uint8_t guid_order[] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
    lc_text code = lc_firefox_word(scope->document, library->code_id);
    lc_text guid = lc_firefox_word(scope->document, library->breakpad_id);
    lc_buffer digits = {0};
    lc_buffer_add(&digits, code.text, code.length);
    for (size_t i = 0; !code.length && guid.length >= 2 * sizeof guid_order && i < sizeof guid_order; i++)
        lc_buffer_add(&digits, guid.text + 2UL * guid_order[i], 2);
    for (size_t i = 0; i < digits.count; i++) digits.items[i] = (char)tolower((unsigned char)digits.items[i]);
    lc_string id = lc_profile_intern(scope->profile, lc_buffer_text(&digits));
    LC_ARRAY_FREE(digits);
    return id;
}

static lc_frame_id unnamed_frame(const lc_firefox_scope *scope, const lc_firefox_library *library, uint64_t offset) {
    lc_profile *profile = scope->profile;
    lc_function function = {.binary = lc_import_text(profile, path_of(scope, library)), .flags = LC_FUNCTION_NO_SYMBOL};
    const char *file_name = lc_base_name(lc_profile_text(profile, function.binary));
    char *name = lc_format("%s+0x%" PRIx64, file_name, offset);
    function.name = lc_profile_intern(profile, name);
    function.module = lc_profile_intern(profile, file_name);
    free(name);
    lc_profile_add_binary(profile, (lc_binary_identity){function.binary, build_id_of(scope, library)});
    return lc_profile_add_frame(profile, (lc_frame){.function = lc_profile_add_function(profile, function)});
}

static lc_frame_id named_frame(lc_profile *profile, lc_import_place place) {
    lc_buffer path = {0};
    place.file = lc_path_of_url(lc_profile_text(profile, lc_import_text(profile, place.file)), &path);
    if (!place.file.length) place.line = place.function_line = 0;
    lc_frame_id frame = lc_import_frame(profile, place);
    LC_ARRAY_FREE(path);
    return frame;
}

static bool is_address(lc_text name, uint64_t *address) {
    return lc_take_prefix(&name, "0x") && lc_parse_digits(name, 16, address);
}

static const lc_firefox_library *library_around(const lc_firefox_libraries *libraries, uint64_t address) {
    size_t after = 0;
    for (size_t end = libraries->count; after < end;) {
        size_t middle = after + (end - after) / 2;
        if (libraries->items[middle].start <= address)
            after = middle + 1;
        else
            end = middle;
    }
    return after && address < libraries->items[after - 1].end ? &libraries->items[after - 1] : NULL;
}

static const char *find_last(lc_text text, const char *part) {
    const char *last = NULL;
    for (const char *found; (found = lc_text_find(text, part)); text = lc_text_after(text, found)) last = found;
    return last;
}

/* `url:line` or `url:line:column`. Of a chain `a -> b`, the last is the script. */
static bool read_script(lc_text text, lc_import_place *place) {
    uint32_t line;
    if (!lc_drop_line_number(&text, &line)) return false;
    (void)lc_drop_line_number(&text, &line);
    const char *arrow = find_last(text, " -> ");
    place->file = arrow ? lc_text_after(text, arrow + 3) : text;
    place->function_line = as_line(line);
    return true;
}

/* A location is `name (in library)`, `name (script)`, a script alone, or a label. A script may end in `[index]`. */
static lc_import_place read_location(lc_text location) {
    lc_import_place place = {.name = location};
    const char *in = find_last(location, " (in ");
    lc_text rest = in ? lc_text_after(location, in + 4) : location;
    const char *close = in ? lc_text_find(rest, ")") : NULL;
    if (close) return (lc_import_place){lc_text_before(location, in), .binary = lc_text_before(rest, close)};
    const char *bracket = location.text[location.length - 1] == ']' ? find_last(location, "[") : NULL;
    rest = bracket ? lc_text_before(location, bracket) : location;
    const char *open = find_last(rest, " (");
    if (open && lc_drop_suffix(&rest, ")") && read_script(lc_text_after(rest, open + 1), &place))
        place.name = lc_text_before(rest, open);
    else if (!lc_text_find(location, " ") && read_script(rest, &place))
        place.name = lc_text_of("(root scope)");
    return place;
}

static lc_frame_id gecko_frame(const lc_firefox_scope *scope, uint32_t row, bool is_return_address) {
    lc_text location = string_at(scope, index_at(scope, LC_FF_FRAMES, LC_FF_LOCATION, row));
    if (!location.length) return 0;
    uint64_t address;
    const lc_firefox_library *library =
        is_address(location, &address) ? library_around(scope->libraries, address) : NULL;
    if (library) return unnamed_frame(scope, library, address - is_return_address - library->start + library->offset);
    lc_import_place place = read_location(location);
    place.line = as_line(index_at(scope, LC_FF_FRAMES, LC_FF_LINE, row));
    return named_frame(scope->profile, place);
}

static lc_text source_at(const lc_firefox_scope *scope, uint32_t source) {
    return string_at(scope, index_at(scope, LC_FF_SOURCES, LC_FF_SOURCE_NAME, source));
}

/* A source map gives both the function and the frame a place in the code as it was written. */
static void apply_source_map(const lc_firefox_scope *scope, uint32_t frame, uint32_t function, lc_import_place *place) {
    uint32_t of_frame = index_at(scope, LC_FF_FRAMES, LC_FF_ORIGINAL, frame);
    uint32_t of_function = index_at(scope, LC_FF_FUNCTIONS, LC_FF_ORIGINAL, function);
    uint32_t frame_source = index_at(scope, LC_FF_ORIGINALS, LC_FF_SOURCE, of_frame);
    uint32_t function_source = index_at(scope, LC_FF_ORIGINALS, LC_FF_SOURCE, of_function);
    uint32_t source = frame_source != LC_FF_NONE ? frame_source : function_source;
    if (source == LC_FF_NONE) return;
    place->file = source_at(scope, source);
    place->line = as_line(index_at(scope, LC_FF_ORIGINALS, LC_FF_LINE, of_frame));
    place->function_line =
        function_source == source ? as_line(index_at(scope, LC_FF_ORIGINALS, LC_FF_LINE, of_function)) : 0;
}

static bool is_inlined(const lc_firefox_table *frames, uint32_t row) {
    uint32_t flags = lc_firefox_index(frames, LC_FF_FLAGS, row);
    return flags != LC_FF_NONE ? flags & 1 : lc_firefox_cell(frames, LC_FF_INLINE_DEPTH, row) > 0;
}

static lc_frame_id processed_frame(const lc_firefox_scope *scope, uint32_t row, bool is_return_address) {
    enum { RESOURCE_IS_LIBRARY = 1 };
    uint32_t function = index_at(scope, LC_FF_FRAMES, LC_FF_FUNCTION, row);
    uint32_t name = index_at(scope, LC_FF_FUNCTIONS, LC_FF_NAME, function);
    if (name >= scope->strings->strings.count) return 0;
    lc_import_place place = {.name = string_at(scope, name)};

    /* Version 70 moved the library from the function's resource to the frame. */
    uint32_t resource = index_at(scope, LC_FF_FUNCTIONS, LC_FF_RESOURCE, function);
    uint32_t number = index_at(scope, LC_FF_FRAMES, LC_FF_LIBRARY, row);
    if (number == LC_FF_NONE) number = index_at(scope, LC_FF_RESOURCES, LC_FF_LIBRARY, resource);
    const lc_firefox_library *library = number < scope->libraries->count ? &scope->libraries->items[number] : NULL;
    double offset = lc_firefox_cell(&scope->code->tables[LC_FF_FRAMES], LC_FF_ADDRESS, row);
    if (library && offset >= is_return_address && offset < 0x1p63 && is_address(place.name, &(uint64_t){0}))
        return unnamed_frame(scope, library, (uint64_t)offset - is_return_address);
    if (library)
        place.binary = path_of(scope, library);
    else if (index_at(scope, LC_FF_RESOURCES, LC_FF_TYPE, resource) == RESOURCE_IS_LIBRARY)
        place.binary = string_at(scope, index_at(scope, LC_FF_RESOURCES, LC_FF_NAME, resource));

    /* Version 58 moved the file from the function to a table. */
    place.file = source_at(scope, index_at(scope, LC_FF_FUNCTIONS, LC_FF_SOURCE, function));
    if (!place.file.length) place.file = string_at(scope, index_at(scope, LC_FF_FUNCTIONS, LC_FF_FILE_NAME, function));
    place.line = as_line(index_at(scope, LC_FF_FRAMES, LC_FF_LINE, row));
    place.function_line = as_line(index_at(scope, LC_FF_FUNCTIONS, LC_FF_FIRST_LINE, function));
    apply_source_map(scope, row, function, &place);
    if (is_inlined(&scope->code->tables[LC_FF_FRAMES], row)) place.flags = LC_FRAME_INLINED;
    return named_frame(scope->profile, place);
}

bool lc_firefox_is_idle(const lc_firefox_scope *scope, uint32_t row, bool caller_is_idle) {
    uint32_t category = index_at(scope, LC_FF_FRAMES, LC_FF_CATEGORY, row);
    if (category >= scope->document->categories.count) return caller_is_idle;
    return lc_text_is(lc_firefox_word(scope->document, scope->document->categories.items[category]), "Idle");
}

lc_frame_id lc_firefox_frame(const lc_firefox_scope *scope, uint32_t row, bool is_return_address) {
    bool is_gecko = scope->code->tables[LC_FF_FRAMES].columns[LC_FF_LOCATION].count;
    return (is_gecko ? gecko_frame : processed_frame)(scope, row, is_return_address);
}
