#include "symbol/dwarf/source_fit.h"

#include <ctype.h>
#include <dwarf.h>
#include <string.h>

#include "base/lines.h"

/* Compilers misplace a line now and then. So it takes this many lines that do not fit, or one in so many. */
enum { SURE_MISFITS = 3, LINES_PER_SURE_MISFIT = 25 };

typedef enum { UNKNOWN, C_FAMILY, RUST, GO, FORTRAN } syntax;

static bool has_ending(const char *path, const char *endings) {
    const char *dot = strrchr(path, '.');
    for (const char *at = endings; dot && *at; at = strchr(at, ' ') + 1)
        if (strcspn(at, " ") == strlen(dot + 1) && strncasecmp(at, dot + 1, strlen(dot + 1)) == 0) return true;
    return false;
}

/* Code that was generated from a file, as by bison, Cython, cgo or nvcc, has that file's lines only roughly. */
static syntax syntax_of(lc_unit *unit, const char *path, const char *text) {
    const char *name = dwarf_diename(&unit->die);
    int language = dwarf_srclang(&unit->die);
    if (!name || has_ending(name, "cu hip ") || strstr(name, "cudafe")) return UNKNOWN;
    if (strstr(text, "#line ") || strstr(text, "# line ") || strstr(text, "\n//line ")) return UNKNOWN;
    for (const char *at = text; (at = strchr(at, '\r')); at++)
        if (at[1] != '\n') return UNKNOWN; /* compilers end a line there, and we do not */
    if (has_ending(path, "go ")) return language == DW_LANG_Go ? GO : UNKNOWN;
    if (has_ending(path, "rs ")) return RUST;
    if (has_ending(path, "f for f77 f90 f95 f03 f08 ")) return FORTRAN;
    return has_ending(path, "c h cc hh cpp hpp cxx hxx c++ h++ ipp tpp tcc inl ") ? C_FAMILY : UNKNOWN;
}

static bool holds(lc_text line, const char *part) {
    return memmem(line.text, line.length, part, strlen(part)) != NULL;
}

/* Directives and Rust's doc comments look like comments, and can give code. */
static bool is_comment(syntax language, lc_text code) {
    if (language == FORTRAN) return code.text[0] == '!' && !holds(code, "$");
    if (lc_starts_with(code.text, "// ")) return true;
    const char *end = lc_starts_with(code.text, "/* ") ? memmem(code.text, code.length, "*/", 2) : code.text;
    return !end || (end != code.text && end + 2 == code.text + code.length);
}

static bool is_plain_ascii(lc_text line) {
    for (size_t i = 0; i < line.length; i++)
        if (line.text[i] & 0x80 || line.text[i] == '\t') return false;
    return true;
}

/* Where a file is preprocessed first, as by distcc, only the first word of a line keeps its column. */
static bool can_hold_code(syntax language, lc_text line, size_t column) {
    size_t indent = LC_MIN(strspn(line.text, " \t\f"), line.length);
    if (indent == line.length || is_comment(language, (lc_text){line.text + indent, line.length - indent}))
        return false;
    if (column && language == RUST && is_plain_ascii(line)) return column > indent && column <= line.length + 1;
    return !column || language != C_FAMILY || column > indent;
}

static bool is_unit_file(lc_units *units, lc_unit *unit, size_t number, const char *path) {
    const char *listed = lc_unit_path(units, unit, number);
    return listed && strcmp(listed, path) == 0;
}

static bool statements_fit(lc_units *units, lc_unit *unit, const char *path, syntax language, const lc_lines *lines) {
    enum { FITS = 1, MISFITS };
    Dwarf_Lines *rows;
    size_t count, misfits = 0, last_file = SIZE_MAX;
    if (dwarf_getsrclines(&unit->line_die, &rows, &count)) return true;
    lc_map verdicts = {0};
    bool is_ours = false;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        Dwarf_Files *files;
        size_t file;
        int number, column;
        bool ends;
        if (dwarf_line_file(row, &files, &file) || dwarf_lineno(row, &number) || dwarf_linecol(row, &column) ||
            dwarf_lineendsequence(row, &ends) || ends)
            continue;
        if (file != last_file) is_ours = is_unit_file(units, unit, last_file = file, path);
        /* Code that nobody wrote, such as that which sets up global variables, is put at either end of the file. */
        if (!is_ours || number <= 1 || (size_t)number == lines->count) continue;
        uint32_t *verdict = lc_map_at(&verdicts, (uint64_t)number);
        if (*verdict == MISFITS) continue;
        bool fits = (size_t)number < lines->count && can_hold_code(language, lines->items[number - 1], (size_t)column);
        *verdict = fits ? FITS : MISFITS;
        misfits += !fits;
    }
    bool fit = !misfits || (misfits < SURE_MISFITS && misfits * LINES_PER_SURE_MISFIT < verdicts.count);
    lc_map_free(&verdicts);
    return fit;
}

static bool starts_word(lc_text line, size_t column) {
    return column <= line.length && lc_is_in_word(line.text[column - 1]) &&
           (column == 1 || !lc_is_in_word(line.text[column - 2]));
}

/* Whether some line has the name and a bracket at that column, or with no column after Rust's `fn`. */
static bool is_declared_somewhere(const lc_lines *lines, size_t column, const char *name) {
    char *head = lc_format(column ? "%s(" : "fn %s(", name);
    bool found = false;
    for (const lc_text *line = lines->items; !found && line < lines->items + lines->count; line++)
        found =
            column ? starts_word(*line, column) && lc_starts_with(line->text + column - 1, head) : holds(*line, head);
    free(head);
    return found;
}

/* A function that a macro defines is placed at the macro's name, so a line need not hold the function's own. */
static bool can_declare(syntax language, const lc_lines *lines, lc_text line, size_t column, const char *name) {
    if (holds(line, name)) return true;
    if (!can_hold_code(language, line, 0) || language == GO) return false;
    if (language == RUST)
        return !holds(line, ";") || holds(line, "!") || holds(line, "#") || holds(line, "$") ||
               holds(line, "struct ") || !is_declared_somewhere(lines, 0, name);
    /* A member's name may come on a later line than its class's. */
    if (language != C_FAMILY || !column || holds(line, "::") || holds(line, "<")) return true;
    if (is_declared_somewhere(lines, column, name)) return false;
    /* A preprocessed macro has columns of its own. */
    return starts_word(line, column) || (line.text[strspn(line.text, " \t")] != '#' && holds(line, "("));
}

/* The name as it is written in a definition, or NULL for operators, closures and what else a compiler names. */
static const char *written_name(syntax language, Dwarf_Die *die) {
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_name, &attribute));
    if (!name || dwarf_hasattr_integrate(die, DW_AT_artificial)) return NULL;
    if (language == GO && (strstr(name, "wrap") || strstr(name, ".func") || strstr(name, ".init"))) return NULL;
    if (language == GO && strrchr(name, '.')) name = strrchr(name, '.') + 1;
    for (const char *at = name; *at; at++)
        if (!lc_is_in_word(*at)) return NULL;
    return name;
}

static bool functions_fit(lc_units *units, lc_unit *unit, const char *path, syntax language, const lc_lines *lines) {
    size_t count = 0, misfits = 0;
    for (size_t i = 0; i < unit->routines.count; i++) {
        Dwarf_Die *die = &unit->routines.items[i].die;
        const char *name = written_name(language, die);
        lc_position place = name ? lc_declared_at(units, die) : (lc_position){0};
        if (!place.file || !place.line || strcmp(place.file, path) != 0) continue;
        int column = 0;
        dwarf_decl_column(die, &column);
        count++;
        misfits += place.line > lines->count ||
                   !can_declare(language, lines, lines->items[place.line - 1], (size_t)column, name);
    }
    return !misfits || (misfits < SURE_MISFITS && misfits * LINES_PER_SURE_MISFIT < count);
}

bool lc_source_fits(lc_units *units, lc_unit *unit, const char *path, lc_text text) {
    syntax language = syntax_of(unit, path, text.text);
    if (language == UNKNOWN) return true;
    lc_lines lines = lc_split_lines(text.text, text.length);
    bool fits =
        functions_fit(units, unit, path, language, &lines) && statements_fit(units, unit, path, language, &lines);
    LC_ARRAY_FREE(lines);
    return fits;
}
