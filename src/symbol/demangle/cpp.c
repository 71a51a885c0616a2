/* Splits `ns::Grid<int>::step<double>(int) const` into `ns::Grid::step` and `<double>(int) const`. */
#include <ctype.h>
#include <string.h>

#include "symbol/demangle/names.h"

static bool is_operator(const char *part) {
    return lc_starts_with(part, "operator") && !isalnum((unsigned char)part[8]) && part[8] != '_';
}

static const char *operator_end(const char *part) {
    const char *at = part + strlen("operator");
    if (lc_starts_with(at, "()") || lc_starts_with(at, "[]")) return at + 2;
    if (*at != ' ' && *at != '"') {
        static const char *const angled[] = {"<=>", "<<=", "<<", "<=", "<"};
        for (size_t i = 0; i < LC_COUNT_OF(angled); i++)
            if (lc_starts_with(at, angled[i])) return at + strlen(angled[i]);
        return at + strspn(at, "+-*/%^&|~!=>,");
    }
    /* `operator new[]`, a literal, or a conversion to a type, which may be qualified. */
    while (*at && *at != '(' && !lc_starts_with(at, "[abi:")) at = *at == '<' ? lc_skip_brackets(at) : at + 1;
    return at;
}

static const char *identifier_end(const char *part) {
    if (is_operator(part)) return operator_end(part);
    if (lc_starts_with(part, "~<lambda")) return lc_skip_brackets(part + 1);
    if (*part && strchr("({<", *part)) return lc_skip_brackets(part);
    const char *at = part;
    while (*at && !strchr("<([", *at) && !lc_starts_with(at, "::")) at++;
    return at;
}

/* As the demangler, gcc's DWARF and clang write the type of one. */
static bool is_lambda(const char *part) {
    return lc_starts_with(part, "{lambda") || lc_starts_with(part, "<lambda") || lc_starts_with(part, "$_");
}

/* Namespaces that no caller spells out. */
static bool is_unwritten(const char *part) {
    return lc_starts_with(part, "(anonymous namespace)::") || lc_starts_with(part, "__cxx11::") ||
           lc_starts_with(part, "__1::");
}

/* Takes what follows an identifier as the signature, and returns the start of the next part. */
static const char *read_signature(lc_name *name, const char *at) {
    name->signature.count = 0;
    if (lc_starts_with(at, " <")) at++;
    while (*at && !lc_starts_with(at, "::")) {
        const char *end = strchr("<([", *at) ? lc_skip_brackets(at) : at + 1;
        if (!lc_starts_with(at, "[abi:")) lc_buffer_add(&name->signature, at, (size_t)(end - at));
        at = end;
    }
    return *at ? at + 2 : at;
}

void lc_name_from_cpp(lc_name *name, const char *text) {
    lc_name_reset(name, LC_LANGUAGE_CPP);
    bool in_lambda = false;
    for (const char *part = text; *part;) {
        const char *end = identifier_end(part);
        if (is_lambda(part))
            lc_name_add_part(name, "lambda", strlen("lambda"));
        else if (!is_unwritten(part) && !(in_lambda && lc_starts_with(part, "operator()")))
            lc_name_add_part(name, part, (size_t)(end - part));
        in_lambda = is_lambda(part);
        part = read_signature(name, end);
    }
}
