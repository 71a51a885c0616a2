#include "runtimes/julia/symbol/process/show.h"

#include <inttypes.h>
#include <string.h>

#include "base/buffer.h"

enum { LEVEL = 8, MAX_DEPTH = 8 * LEVEL, MAX_LENGTH = 240, MAX_MODULE_DEPTH = 32, MAX_SPELLED_REPEATS = 3 };

typedef struct {
    lc_julia_heap *heap;
    lc_buffer text;
    int depth;
    lc_map named; /* the type variables that were printed, and so need a `where` */
} printer;

static void show(printer *out, uint64_t object);

static void put(printer *out, const char *text) {
    lc_buffer_add_text(&out->text, text);
}

/* Goes before each item of a list. False, after an ellipsis, once there is no room for more. */
static bool next_item(printer *out, bool first) {
    if (!first) put(out, ", ");
    if (out->text.count < MAX_LENGTH) return true;
    put(out, "…");
    return false;
}

static bool show_items(printer *out, lc_julia_list list, uint64_t from, const char *prefix) {
    for (uint64_t i = from; i < list.count; i++) {
        if (!next_item(out, i == from)) return false;
        put(out, prefix);
        show(out, lc_julia_item(out->heap, list, i));
    }
    return true;
}

static bool is_builtin(lc_julia_heap *heap, uint64_t type, const char *name) {
    return !strcmp(lc_julia_builtin_name(heap, lc_julia_as(heap, type, LC_JL_DATATYPE)), name);
}

static bool is_unbounded_variable(lc_julia_heap *heap, uint64_t object) {
    return is_builtin(heap, lc_julia_get(heap, lc_julia_as(heap, object, LC_JL_VARIABLE), LC_JL_VARIABLE_UPPER), "Any");
}

/* Julia folds a long run of one type at the end. */
static void show_tuple_type(printer *out, lc_julia_list types) {
    uint64_t last = lc_julia_item(out->heap, types, types.count - 1), run = 0;
    while (run < types.count && lc_julia_item(out->heap, types, types.count - 1 - run) == last) run++;
    if (run <= MAX_SPELLED_REPEATS) run = 0;
    types.count -= run;
    if (run && !types.count) {
        lc_buffer_format(&out->text, "NTuple{%" PRIu64 ", ", run);
        show(out, last);
    } else {
        put(out, "Tuple{");
        if (show_items(out, types, 0, "") && run) {
            put(out, ", Vararg{");
            show(out, last);
            lc_buffer_format(&out->text, ", %" PRIu64 "}", run);
        }
    }
    put(out, "}");
}

/* Prints nothing unless the names and types are known. */
static bool show_named_fields(printer *out, lc_julia_list parameters, const char *before, const char *after) {
    lc_julia_heap *heap = out->heap;
    uint64_t tuple = lc_julia_item(heap, parameters, 1);
    lc_julia_list types = lc_julia_parameters(heap, tuple), names = {lc_julia_item(heap, parameters, 0), types.count};
    if (!is_builtin(heap, tuple, "Tuple") || !is_builtin(heap, lc_julia_type_of(heap, names.items), "Tuple") ||
        lc_julia_parameters(heap, lc_julia_type_of(heap, names.items)).count != types.count)
        return false;
    put(out, before);
    for (uint64_t i = 0; i < types.count && next_item(out, !i); i++) {
        put(out, lc_julia_symbol_text(heap, lc_julia_item(heap, names, i)));
        if (is_builtin(heap, lc_julia_item(heap, types, i), "Any")) continue;
        put(out, "::");
        show(out, lc_julia_item(heap, types, i));
    }
    put(out, after);
    return true;
}

static bool prints_as(const printer *out, uint64_t object, const char *text) {
    printer trial = {.heap = out->heap, .depth = LC_MAX(out->depth, MAX_DEPTH - 2 * LEVEL)};
    show(&trial, object);
    bool same = !strcmp(lc_buffer_text(&trial.text), text);
    LC_ARRAY_FREE(trial.text);
    lc_map_free(&trial.named);
    return same;
}

/* Base's name for a type, such as `Vector`, or NULL. Narrows `parameters` to those that the alias takes. */
static const char *find_alias(const printer *out, const char *name, lc_julia_list *parameters) {
    static const struct {
        const char *name;
        uint64_t fixed;
        const char *value, *alias;
        lc_julia_list kept; /* an index and a count */
    } aliases[] = {
        {"Array", 1, "1", "Vector", {0, 1}},
        {"Array", 1, "2", "Matrix", {0, 1}},
        {"AbstractArray", 1, "1", "AbstractVector", {0, 1}},
        {"AbstractArray", 1, "2", "AbstractMatrix", {0, 1}},
        {"BitArray", 0, "1", "BitVector", {0, 0}},
        {"BitArray", 0, "2", "BitMatrix", {0, 0}},
        {"Complex", 0, "Float64", "ComplexF64", {0, 0}},
        {"Complex", 0, "Float32", "ComplexF32", {0, 0}},
        {"Complex", 0, "Float16", "ComplexF16", {0, 0}},
        {"GenericIOBuffer", 0, "Vector{UInt8}", "IOBuffer", {0, 0}},
        {"GenericIOBuffer", 0, "Memory{UInt8}", "IOBuffer", {0, 0}},
        {"GenericMemory", 0, ":not_atomic", "Memory", {1, 1}},
        {"GenericMemoryRef", 0, ":not_atomic", "MemoryRef", {1, 1}},
    };
    for (size_t i = 0; i < LC_COUNT_OF(aliases); i++) {
        if (strcmp(name, aliases[i].name) != 0 ||
            !prints_as(out, lc_julia_item(out->heap, *parameters, aliases[i].fixed), aliases[i].value))
            continue;
        parameters->items += aliases[i].kept.items * sizeof(uint64_t);
        parameters->count = aliases[i].kept.count;
        return aliases[i].alias;
    }
    return NULL;
}

static void show_datatype(printer *out, uint64_t type) {
    lc_julia_heap *heap = out->heap;
    lc_julia_list parameters = lc_julia_parameters(heap, type);
    const char *builtin = lc_julia_builtin_name(heap, type);
    if (!strcmp(builtin, "Tuple")) {
        show_tuple_type(out, parameters);
        return;
    }
    if (!strcmp(builtin, "NamedTuple") && show_named_fields(out, parameters, "@NamedTuple{", "}")) return;
    const char *name = find_alias(out, builtin, &parameters);
    if (!name) name = lc_julia_name(heap, lc_julia_get(heap, type, LC_JL_TYPE_NAME), LC_JL_TYPENAME_NAME);
    /* The type of function `f` is named `#f`, and that of a closure `#f#1` or `#1#2`. */
    if (*name != '#')
        put(out, name);
    else if (strchr(name + 1, '#'))
        lc_buffer_format(&out->text, "var\"%s\"", name);
    else
        lc_buffer_format(&out->text, "typeof(%s)", name + 1);

    for (; parameters.count; parameters.count--) {
        uint64_t last = lc_julia_item(heap, parameters, parameters.count - 1);
        if (!is_unbounded_variable(heap, last) || lc_map_get(&out->named, last)) break;
    }
    if (!parameters.count) return;
    put(out, "{");
    show_items(out, parameters, 0, "");
    put(out, "}");
}

static void show_union(printer *out, uint64_t type) {
    put(out, "Union{");
    for (bool first = true; next_item(out, first); first = false) {
        bool more = lc_julia_as(out->heap, type, LC_JL_UNION);
        show(out, more ? lc_julia_get(out->heap, type, LC_JL_UNION_A) : type);
        if (!more) break;
        type = lc_julia_get(out->heap, type, LC_JL_UNION_B);
    }
    put(out, "}");
}

static void show_variable(printer *out, uint64_t variable) {
    if (is_unbounded_variable(out->heap, variable)) {
        *lc_map_at(&out->named, variable) = 1;
        put(out, lc_julia_name(out->heap, variable, LC_JL_VARIABLE_NAME));
    } else {
        put(out, "<:");
        show(out, lc_julia_get(out->heap, variable, LC_JL_VARIABLE_UPPER));
    }
}

static void show_unionall(printer *out, uint64_t type) {
    uint64_t variable = lc_julia_get(out->heap, type, LC_JL_UNIONALL_VARIABLE);
    show(out, lc_julia_get(out->heap, type, LC_JL_UNIONALL_BODY));
    if (lc_map_remove(&out->named, variable))
        lc_buffer_format(&out->text, " where %s", lc_julia_name(out->heap, variable, LC_JL_VARIABLE_NAME));
}

static void show_vararg(printer *out, uint64_t vararg) {
    uint64_t type = lc_julia_get(out->heap, vararg, LC_JL_VARARG_TYPE);
    uint64_t count = lc_julia_get(out->heap, vararg, LC_JL_VARARG_COUNT);
    put(out, "Vararg");
    if (!type) return;
    put(out, "{");
    show(out, type);
    if (count && next_item(out, false)) show(out, count);
    put(out, "}");
}

/* Only a tuple of integers and symbols, each of which takes one word. */
static void show_tuple(printer *out, uint64_t tuple, lc_julia_list types) {
    put(out, "(");
    for (uint64_t i = 0; i < types.count && next_item(out, !i); i++) {
        uint64_t type = lc_julia_item(out->heap, types, i), word = lc_julia_word(out->heap, tuple + i * sizeof word);
        if (is_builtin(out->heap, type, "Int64")) {
            lc_buffer_format(&out->text, "%" PRId64, (int64_t)word);
        } else if (is_builtin(out->heap, type, "Symbol")) {
            show(out, word);
        } else {
            put(out, "…");
            break;
        }
    }
    put(out, types.count == 1 ? ",)" : ")");
}

/* A value that is a type's parameter. */
static void show_value(printer *out, uint64_t value) {
    lc_julia_heap *heap = out->heap;
    uint64_t type = lc_julia_type_of(heap, value), word = lc_julia_word(heap, value);
    const char *name = lc_julia_builtin_name(heap, type);
    const char *own_name = lc_julia_name(heap, lc_julia_get(heap, type, LC_JL_TYPE_NAME), LC_JL_TYPENAME_NAME);
    if (!strcmp(name, "Int64"))
        lc_buffer_format(&out->text, "%" PRId64, (int64_t)word);
    else if (!strcmp(name, "Int32"))
        lc_buffer_format(&out->text, "%" PRId32, (int32_t)word);
    else if (!strcmp(name, "UInt8"))
        lc_buffer_format(&out->text, "0x%02x", (unsigned)(uint8_t)word);
    else if (!strcmp(name, "UInt64"))
        lc_buffer_format(&out->text, "0x%016" PRIx64, word);
    else if (!strcmp(name, "Bool"))
        put(out, word & 1 ? "true" : "false");
    else if (!strcmp(name, "Nothing"))
        put(out, "nothing");
    else if (!strcmp(name, "Tuple"))
        show_tuple(out, value, lc_julia_parameters(heap, type));
    else if (*own_name == '#')
        put(out, own_name + 1);
    else {
        show(out, type);
        put(out, lc_julia_get(heap, type, LC_JL_TYPE_INSTANCE) ? "()" : "(…)");
    }
}

/* A name or an operator goes after a colon. A mixture needs quotes. */
static void show_symbol(printer *out, const char *text) {
    static const char operators[] = "+-*/\\^%&|<>=~.:";
    bool is_name = *text && !strpbrk(text, operators) && !strpbrk(text, " #@,;()[]{}\"'");
    bool is_operator = *text && !text[strspn(text, operators)];
    lc_buffer_format(&out->text, is_name || is_operator ? ":%s" : "Symbol(\"%s\")", text);
}

static void show_module(printer *out, uint64_t module, int depth) {
    uint64_t parent = lc_julia_get(out->heap, module, LC_JL_MODULE_PARENT);
    const char *name = lc_julia_name(out->heap, module, LC_JL_MODULE_NAME);
    /* Base is a root, though its parent is Main. */
    bool is_base = !strcmp(name, "Base") && !strcmp(lc_julia_name(out->heap, parent, LC_JL_MODULE_NAME), "Main");
    if (parent && parent != module && !is_base && depth < MAX_MODULE_DEPTH) {
        show_module(out, parent, depth + 1);
        put(out, ".");
    }
    put(out, name);
}

static void show(printer *out, uint64_t object) {
    lc_julia_kind kind = lc_julia_kind_of(out->heap, object);
    /* A `where` adds no braces, so it counts for little. */
    int cost = kind == LC_JL_UNIONALL ? 1 : LEVEL;
    if (out->depth >= MAX_DEPTH) kind = LC_JL_UNREADABLE;
    out->depth += cost;
    switch (kind) {
    case LC_JL_UNREADABLE: put(out, "…"); break;
    case LC_JL_DATATYPE: show_datatype(out, object); break;
    case LC_JL_UNION: show_union(out, object); break;
    case LC_JL_UNIONALL: show_unionall(out, object); break;
    case LC_JL_BOTTOM: put(out, "Union{}"); break;
    case LC_JL_VARIABLE: show_variable(out, object); break;
    case LC_JL_VARARG: show_vararg(out, object); break;
    case LC_JL_SYMBOL: show_symbol(out, lc_julia_symbol_text(out->heap, object)); break;
    case LC_JL_MODULE: show_module(out, object, 0); break;
    default: show_value(out, object);
    }
    out->depth -= cost;
}

static const char *finish(printer *out) {
    lc_string text = lc_intern(&out->heap->texts, lc_buffer_text(&out->text));
    LC_ARRAY_FREE(out->text);
    lc_map_free(&out->named);
    return text && !out->heap->failure ? lc_strings_get(&out->heap->texts, text).text : NULL;
}

const char *lc_julia_show_type(lc_julia_heap *heap, uint64_t type) {
    lc_julia_kind kind = lc_julia_kind_of(heap, type);
    if (kind != LC_JL_DATATYPE && kind != LC_JL_UNION && kind != LC_JL_UNIONALL && kind != LC_JL_BOTTOM) return NULL;
    printer out = {.heap = heap};
    show(&out, type);
    return finish(&out);
}

const char *lc_julia_show_module(lc_julia_heap *heap, uint64_t module) {
    if (!lc_julia_as(heap, module, LC_JL_MODULE)) return NULL;
    printer out = {.heap = heap};
    show_module(&out, module, 0);
    return finish(&out);
}

/* A method's slot names are one String, a length and then bytes, with a zero after each name. */
static void show_keywords(printer *out, uint64_t method, lc_julia_list types, uint32_t keywords) {
    uint64_t slot = lc_julia_get(out->heap, method, LC_JL_METHOD_SLOTS) + sizeof(uint64_t);
    put(out, "; ");
    for (uint32_t i = 0; i <= keywords; i++) {
        lc_string id = lc_julia_text_at(out->heap, slot);
        lc_text name = lc_strings_get(&out->heap->texts, id);
        slot += name.length + 1;
        if (!i) continue;
        if (!next_item(out, i == 1)) break;
        lc_buffer_format(&out->text, "%.*s::", (int)strcspn(name.text, "."), name.text);
        show(out, lc_julia_item(out->heap, types, i));
    }
}

static void show_passed_keywords(printer *out, uint64_t type) {
    if (!show_named_fields(out, lc_julia_parameters(out->heap, type), "; ", "")) put(out, "; …");
}

const char *lc_julia_show_signature(lc_julia_heap *heap, uint64_t method_instance) {
    uint64_t method = lc_julia_as(heap, lc_julia_get(heap, method_instance, LC_JL_INSTANCE_METHOD), LC_JL_METHOD);
    uint64_t tuple = lc_julia_unwrap(heap, lc_julia_get(heap, method_instance, LC_JL_INSTANCE_TYPES));
    lc_julia_list types = lc_julia_parameters(heap, tuple);
    if (!method || !types.count) return NULL;
    /* The function itself comes first. The body of one with keywords then takes those, and the function as called. */
    uint32_t keywords = lc_julia_get32(heap, method, LC_JL_METHOD_KEYWORDS);
    if ((uint64_t)keywords + 2 > types.count) keywords = 0;
    printer out = {.heap = heap};
    put(&out, "(");
    /* A call with keywords passes them first, as a named tuple, and then the function. */
    if (is_builtin(heap, lc_julia_item(heap, types, 0), "#kwcall") && types.count > 2) {
        if (show_items(&out, types, 3, "::")) show_passed_keywords(&out, lc_julia_item(heap, types, 1));
    } else if (show_items(&out, types, keywords ? keywords + 2 : 1, "::") && keywords) {
        show_keywords(&out, method, types, keywords);
    }
    put(&out, ")");
    return finish(&out);
}
