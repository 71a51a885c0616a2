/* Splits `<app::Grid<T> as core::fmt::Debug>::fmt` into `app::Grid::fmt` and ` as core::fmt::Debug`, and
   `app::sum::<f64>` into `app::sum` and `<f64>`. */
#include <string.h>

#include "symbol/demangle/names.h"

enum { DEEPEST_IMPL = 8 };

/* The first `word` between `at` and `end` that is outside all brackets, or `end`. */
static const char *find_outside_brackets(const char *at, const char *end, const char *word) {
    while (at < end && !lc_starts_with(at, word)) at = strchr("<([{", *at) ? lc_skip_brackets(at) : at + 1;
    return LC_MIN(at, end);
}

typedef struct {
    const char *start, *end;
} span;

/* The type in `<Type>`, `<Type as Trait>`, `<impl Type>` or `<impl Trait for Type>`. Sets the trait, if there is one.
 */
static span read_impl(span impl, span *trait) {
    span inside = {impl.start + 1, LC_MAX(impl.start + 1, impl.end - 1)};
    if (lc_starts_with(inside.start, "impl ")) {
        inside.start += strlen("impl ");
        const char *split = find_outside_brackets(inside.start, inside.end, " for ");
        if (split == inside.end) return inside;
        *trait = (span){inside.start, split};
        return (span){split + strlen(" for "), inside.end};
    }
    const char *split = find_outside_brackets(inside.start, inside.end, " as ");
    if (split < inside.end) *trait = (span){split + strlen(" as "), inside.end};
    return (span){inside.start, split};
}

/* Built-in types go by the names that Rust's manual gives them, so that what they hold stays out of the name. */
static span plain_type(span type) {
    static const char *const built_in[][2] = {{"*", "pointer"}, {"[", "slice"}, {"(", "tuple"}};
    while (type.start < type.end && *type.start == '&')
        type.start += lc_starts_with(type.start, "&mut ") ? strlen("&mut ") : 1;
    for (size_t i = 0; i < LC_COUNT_OF(built_in); i++)
        if (lc_starts_with(type.start, built_in[i][0])) return (span){built_in[i][1], strchr(built_in[i][1], 0)};
    return type;
}

static void add_plain_part(lc_name *name, span part) {
    if (lc_starts_with(part.start, "{{closure}}") || lc_starts_with(part.start, "{closure")) {
        lc_name_add_part(name, "closure", strlen("closure"));
    } else if (!lc_starts_with(part.start, "{impl#")) {
        const char *arguments = find_outside_brackets(part.start, part.end, "<");
        if (arguments > part.start) lc_name_add_part(name, part.start, (size_t)(arguments - part.start));
        name->signature.count = 0;
        lc_buffer_add(&name->signature, arguments, (size_t)(part.end - arguments));
    }
}

static void add_path(lc_name *name, span path, span *trait, unsigned depth) { /* NOLINT(misc-no-recursion) */
    for (const char *at = path.start; at < path.end;) {
        span part = {at, find_outside_brackets(at, path.end, "::")};
        bool is_impl = *at == '<' && (at == path.start || lc_starts_with(at, "<impl "));
        if (is_impl && depth < DEEPEST_IMPL) {
            /* The type says more than the module in which the impl stands. */
            name->name.count = 0;
            span inner_trait;
            add_path(name, plain_type(read_impl(part, trait)), &inner_trait, depth + 1);
        } else {
            add_plain_part(name, part);
        }
        at = part.end < path.end ? part.end + 2 : path.end;
    }
}

void lc_name_from_rust(lc_name *name, const char *text) {
    lc_name_reset(name, LC_LANGUAGE_RUST);
    span trait = {0};
    add_path(name, (span){text, text + strlen(text)}, &trait, 0);
    if (trait.start < trait.end)
        lc_buffer_format(&name->signature, " as %.*s", (int)(trait.end - trait.start), trait.start);
}
