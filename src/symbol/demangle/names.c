#include "symbol/demangle/names.h"

#include <libiberty/demangle.h>
#include <string.h>

void lc_name_reset(lc_name *name, lc_language language) {
    name->name.count = name->signature.count = 0;
    name->language = language;
}

void lc_name_free(lc_name *name) {
    LC_ARRAY_FREE(name->name);
    LC_ARRAY_FREE(name->signature);
}

void lc_name_add_part(lc_name *name, const char *part, size_t length) {
    if (name->name.count) lc_buffer_add_text(&name->name, "::");
    lc_buffer_add(&name->name, part, length);
}

/* Between round, square or curly brackets, < and > may be comparisons, and need not be counted. */
const char *lc_skip_brackets(const char *text) {
    size_t others = 0, angles = 0;
    const char *at = text;
    do {
        if (lc_starts_with(at, "->"))
            at++;
        else if (*at == 'o' && lc_starts_with(at, "operator<"))
            at += strlen("operator") + (at[9] == '<');
        else if (strchr("([{", *at))
            others++;
        else if (strchr(")]}", *at))
            others -= others > 0;
        else if (!others && *at == '<')
            angles++;
        else if (!others && *at == '>')
            angles -= angles > 0;
    } while (*++at && (others || angles));
    return at;
}

static bool from_rust_symbol(lc_name *name, const char *symbol) {
    char *text = rust_demangle(symbol, DMGL_NO_OPTS);
    if (!text) return false;
    lc_name_from_rust(name, text);
    free(text);
    return true;
}

static bool from_cpp_symbol(lc_name *name, const char *symbol) {
    char *text =
        lc_starts_with(symbol, "_Z") ? cplus_demangle_v3(symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP) : NULL;
    if (!text) return false;
    lc_name_from_cpp(name, text);
    free(text);
    return true;
}

/* gfortran's `__module_MOD_procedure`. */
static bool from_fortran_symbol(lc_name *name, const char *symbol) {
    const char *separator = lc_starts_with(symbol, "__") ? strstr(symbol + 2, "_MOD_") : NULL;
    if (!separator) return false;
    lc_name_reset(name, LC_LANGUAGE_FORTRAN);
    lc_buffer_format(&name->name, "%.*s::%s", (int)(separator - symbol - 2), symbol + 2, separator + strlen("_MOD_"));
    return true;
}

/* The length without a version (`@GLIBC_2.2.5`) or the marks of a clone (`.isra.0`, `.cold`, `._omp_fn.1`).
   Other dots stay, as in Go's `main.work`. */
static size_t stem_length(const char *symbol) {
    static const char *const marks[] = {".constprop",   ".isra",      ".part",   ".cold",       ".lto_priv",
                                        ".llvm.",       "._omp_",     ".omp_",   ".localalias", ".__uniq.",
                                        ".specialized", ".simdclone", "._loopfn"};
    size_t length = strcspn(symbol, "@");
    for (const char *dot = symbol; *dot && (dot = strchr(dot + 1, '.')) && dot < symbol + length;) {
        bool is_mark = lc_starts_with(symbol, "_Z") || (dot[1] >= '0' && dot[1] <= '9');
        for (size_t i = 0; i < LC_COUNT_OF(marks); i++) is_mark |= lc_starts_with(dot, marks[i]);
        if (is_mark) return (size_t)(dot - symbol);
    }
    return length;
}

bool lc_name_from_symbol(lc_name *name, const char *symbol) {
    /* Rust comes first, since its older symbols are also valid in C++, and have dots of their own. */
    if (from_rust_symbol(name, symbol)) return true;
    char *stem = lc_format("%.*s", (int)stem_length(symbol), symbol);
    bool mangled = from_cpp_symbol(name, stem) || from_fortran_symbol(name, stem);
    if (!mangled) {
        lc_name_reset(name, LC_LANGUAGE_UNKNOWN);
        lc_buffer_add_text(&name->name, lc_starts_with(stem, "__GI_") ? stem + strlen("__GI_") : stem);
    }
    free(stem);
    return mangled;
}
