#include "format/julia_print/rows.h"

#define ELLIPSIS "…"
/* Restoring a path compares it with all others. Real texts have hundreds. */
enum { MOST_PATHS_TO_RESTORE = 5000 };

/* `step!(grid::Grid)`, or `(::Solver)(x::Int)` for an object that is called. */
static void name_function(lc_import_place *place, lc_text text) {
    /* With combine=false, the address comes first. */
    lc_text rest = text, address = lc_take_word(&rest);
    if (lc_take_prefix(&address, "0x") && (rest.length || address.length >= 8)) text = lc_trim(rest);
    size_t depth = 0, at = 0;
    for (; at < text.length && (text.text[at] != '(' || depth || !at); at++) {
        depth += text.text[at] == '(' || text.text[at] == '{';
        depth -= depth && (text.text[at] == ')' || text.text[at] == '}');
    }
    place->name = at ? (lc_text){text.text, at} : lc_text_of("[unknown function]");
    place->signature = lc_text_from(text, at);
}

static void name_file(lc_import_place *place, lc_text file, uint64_t line) {
    if (lc_text_is(file, "[unknown file]")) return;
    if (!line && (lc_text_find(file, ".so") || lc_text_find(file, ".dylib") || lc_text_find(file, ".dll"))) {
        place->binary = file;
        return;
    }
    place->file = file;
    place->line = line <= UINT32_MAX ? (uint32_t)line : 0;
    const char *slash = memchr(file.text, '/', file.length);
    if (slash && *file.text == '@') place->module = lc_text_from(lc_text_before(file, slash), 1);
}

static bool take_line_number(lc_text *text, uint64_t *line) {
    *line = 0;
    return lc_take_prefix(text, "?") || lc_take_prefix(text, "-1") || lc_take_digits(text, 10, line);
}

/* A tree has `file:12; name` or, from Julia 1.12, `file:12  name`. A table has `file   12 name`. */
static lc_import_place place_in(lc_text text, bool flat) {
    lc_import_place place = {.name = text};
    for (size_t at = 1; at < text.length; at++) {
        if (text.text[at] != (flat ? ' ' : ':')) continue;
        lc_text rest = lc_text_from(text, at + 1);
        uint64_t line;
        if (!take_line_number(&rest, &line)) continue;
        if (rest.length && !lc_take_prefix(&rest, " ") && (flat || !lc_take_prefix(&rest, ";"))) continue;
        name_file(&place, lc_trim((lc_text){text.text, at}), line);
        name_function(&place, lc_trim(rest));
        break;
    }
    return place;
}

static bool parse_tree_row(lc_text line, lc_julia_row *row) {
    uint64_t number;
    (void)lc_take_digits(&line, 10, &row->own);
    if (!lc_take_prefix(&line, LC_JULIA_BAR)) return false;
    while (lc_take_prefix(&line, " ") || lc_take_prefix(&line, LC_JULIA_BAR)) row->depth++;
    /* Past half of the terminal, `+12 ` takes the place of the last columns and adds that many levels. */
    size_t before = line.length;
    if (lc_take_prefix(&line, "+")) {
        if (!lc_take_digits(&line, 10, &number) || number > UINT32_MAX || !lc_take_prefix(&line, " ")) return false;
        row->depth += before - line.length + number;
    }
    if (!lc_parse_digits(lc_take_word(&line), 10, &row->count) || !line.length) return false;
    row->place = place_in(lc_trim(line), false);
    return true;
}

static bool is_in_range(const lc_julia_row *row) {
    return row->count <= LC_JULIA_LARGEST_COUNT && row->own <= LC_JULIA_LARGEST_COUNT;
}

bool lc_parse_julia_row(lc_text line, bool in_table, lc_julia_row *row) {
    *row = (lc_julia_row){.flat = in_table};
    if (!in_table) return parse_tree_row(lc_trim(line), row) && is_in_range(row);
    if (!lc_parse_digits(lc_take_word(&line), 10, &row->count) ||
        !lc_parse_digits(lc_take_word(&line), 10, &row->own) || !line.length)
        return false;
    row->place = place_in(lc_trim(line), true);
    return is_in_range(row);
}

/* What a path keeps before and after its ellipsis. A whole path is all `end`. */
typedef struct {
    lc_text start, end;
    bool cut;
} path_parts;

static path_parts parts_of(lc_text path) {
    const char *gap = lc_text_find(path, ELLIPSIS);
    if (!gap) return (path_parts){path, path, false};
    return (path_parts){lc_text_before(path, gap), lc_text_after(path, gap + strlen(ELLIPSIS) - 1), true};
}

static bool may_stand_for(path_parts brief, path_parts full) {
    return brief.cut && brief.start.length <= full.start.length && brief.end.length <= full.end.length &&
           lc_text_equals(brief.start, (lc_text){full.start.text, brief.start.length}) &&
           lc_text_equals(brief.end, lc_text_from(full.end, full.end.length - brief.end.length));
}

lc_string lc_restore_julia_path(const lc_strings *paths, lc_string path) {
    path_parts brief = parts_of(lc_strings_get(paths, path)), best = brief;
    size_t count = lc_strings_count(paths);
    if (!brief.cut || count > MOST_PATHS_TO_RESTORE) return path;
    lc_string fullest = path;
    for (lc_string id = 1; id < count; id++) {
        path_parts other = parts_of(lc_strings_get(paths, id));
        if (!may_stand_for(brief, other) || may_stand_for(other, best)) continue;
        if (!may_stand_for(best, other)) return path;
        best = other;
        fullest = id;
    }
    return fullest;
}

bool lc_is_shortened_julia_library(lc_text path) {
    if (!lc_take_prefix(&path, ELLIPSIS)) return false;
    /* Nearly all C frames are the runtime's. */
    if (!lc_text_find(path, ".jl") && memchr(path.text, '.', path.length)) return true;
    const char *slash = memchr(path.text, '/', path.length);
    if (!slash) return false;
    if (lc_text_find(path, "v1.") || lc_text_find(path, "packages/")) return true;
    static const char *const folders[] = {"@Base",         "@Base/compiler",    "@Base/compiler/ssair", "@Base/special",
                                          "@Base/strings", "LinearAlgebra/src", "SparseArrays/src",     "Random/src"};
    lc_text folder = lc_text_before(path, memrchr(path.text, '/', path.length));
    for (size_t i = 0; i < LC_COUNT_OF(folders); i++) {
        lc_text known = lc_text_of(folders[i]);
        /* Anyone has a src. */
        size_t least = lc_ends_with(folders[i], "/src") ? strlen("ra/src") : strlen("se");
        if (folder.length >= least && folder.length <= known.length &&
            lc_text_equals(folder, lc_text_from(known, known.length - folder.length)))
            return true;
    }
    return false;
}
