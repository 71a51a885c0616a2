#include "runtimes/julia/symbol/process/inlined.h"

#include <string.h>

#include "model/profile.h"
#include "runtimes/julia/symbol/process/show.h"

enum { MAX_STEPS = 1 << 22 };

void lc_julia_methods_free(lc_julia_methods *index) {
    LC_ARRAY_FREE(index->methods);
    LC_ARRAY_FREE(index->tables);
    LC_ARRAY_FREE(index->scopes);
    lc_map_free(&index->first_method);
    lc_map_free(&index->first_table);
    lc_map_free(&index->seen);
    lc_map_free(&index->walked);
}

static bool is_new(lc_map *seen, uint64_t object) {
    return object && !(*lc_map_at(seen, object))++;
}

static void add_method(lc_julia_methods *index, lc_julia_heap *heap, uint64_t method) {
    if (!is_new(&index->seen, method) || !lc_julia_as(heap, method, LC_JL_METHOD)) return;
    uint32_t *first =
        lc_map_at(&index->first_method, lc_julia_symbol(heap, lc_julia_get(heap, method, LC_JL_METHOD_NAME)));
    LC_EXTEND(index->methods, 1);
    LC_PUSH(index->methods, (lc_julia_method){
                                .method = method,
                                .module = lc_julia_get(heap, method, LC_JL_METHOD_MODULE),
                                .file = lc_julia_symbol(heap, lc_julia_get(heap, method, LC_JL_METHOD_FILE)),
                                .line = lc_julia_get32(heap, method, LC_JL_METHOD_LINE),
                                .next = *first,
                            });
    *first = (uint32_t)index->methods.count - 1;
}

static void push_items(lc_julia_objects *pending, lc_julia_heap *heap, lc_julia_list list, uint64_t from,
                       uint64_t step) {
    for (uint64_t i = from; i < list.count && pending->count < MAX_STEPS; i += step) {
        uint64_t item = lc_julia_item(heap, list, i);
        if (item) LC_PUSH(*pending, item);
    }
}

/* Adds the methods under a DebugInfo, or under a node of a method table. */
static void add_methods_under(lc_julia_methods *index, lc_julia_heap *heap, uint64_t root) {
    lc_julia_objects pending = {0};
    lc_map visited = {0};
    LC_PUSH(pending, root);
    for (size_t steps = 0; pending.count && steps < MAX_STEPS; steps++) {
        uint64_t node = pending.items[--pending.count];
        switch (is_new(&visited, node) ? lc_julia_kind_of(heap, node) : LC_JL_OTHER) {
        case LC_JL_DEBUGINFO:
            LC_PUSH(pending, lc_julia_get(heap, node, LC_JL_DEBUGINFO_OWNER));
            push_items(&pending, heap, lc_julia_items(heap, lc_julia_get(heap, node, LC_JL_DEBUGINFO_EDGES)), 0, 1);
            break;
        case LC_JL_INSTANCE: add_method(index, heap, lc_julia_get(heap, node, LC_JL_INSTANCE_METHOD)); break;
        case LC_JL_METHOD: add_method(index, heap, node); break;
        case LC_JL_ENTRY:
            add_method(index, heap, lc_julia_get(heap, node, LC_JL_ENTRY_METHOD));
            LC_PUSH(pending, lc_julia_get(heap, node, LC_JL_ENTRY_NEXT));
            break;
        case LC_JL_LEVEL: /* every field is a node or a hash table of them */
            push_items(&pending, heap,
                       (lc_julia_list){node, (uint64_t)LC_MAX(heap->layout.offsets[LC_JL_LEVEL_SIZE], 0) / sizeof node},
                       0, 1);
            break;
        case LC_JL_ARRAY:
        case LC_JL_MEMORY: /* a hash table: keys alternate with nodes */
            push_items(&pending, heap, lc_julia_items(heap, node), 1, 2);
            break;
        default: break;
        }
    }
    LC_ARRAY_FREE(pending);
    lc_map_free(&visited);
}

/* A function's table has the function's name. Constructors, callable objects and keyword calls have one table for each
   of these kinds, and those are filed under the empty name. */
static void add_table(lc_julia_methods *index, lc_julia_heap *heap, uint64_t type) {
    uint64_t type_name = lc_julia_get(heap, type, LC_JL_TYPE_NAME);
    uint64_t table = lc_julia_get(heap, type_name, LC_JL_TYPENAME_TABLE);
    if (!is_new(&index->seen, table)) return;
    lc_string name = lc_julia_symbol(heap, lc_julia_get(heap, table, LC_JL_TABLE_NAME));
    bool shared = *lc_julia_name(heap, type_name, LC_JL_TYPENAME_NAME) != '#' ||
                  !strcmp(lc_strings_get(&heap->texts, name).text, "kwcall");
    uint32_t *first = lc_map_at(&index->first_table, shared ? 0 : name);
    LC_EXTEND(index->tables, 1);
    LC_PUSH(index->tables, (lc_julia_table){.table = table, .next = *first});
    *first = (uint32_t)index->tables.count - 1;
}

static void add_value(lc_julia_methods *index, lc_julia_heap *heap, uint64_t value) {
    value = lc_julia_unwrap(heap, value);
    lc_julia_kind kind = lc_julia_kind_of(heap, value);
    if (kind == LC_JL_DATATYPE) add_table(index, heap, value);
    /* Base keeps the loaded packages in a vector. */
    uint64_t element =
        kind == LC_JL_ARRAY ? lc_julia_item(heap, lc_julia_parameters(heap, lc_julia_type_of(heap, value)), 0) : 0;
    bool is_scope = kind == LC_JL_MODULE || !strcmp(lc_julia_builtin_name(heap, element), "Module");
    if (is_scope && is_new(&index->seen, value)) LC_PUSH(index->scopes, value);
}

/* Every function's type is a constant of some module. Only bindings that were still open are read again. */
static void walk_scope(lc_julia_methods *index, lc_julia_heap *heap, uint64_t scope) {
    if (!is_new(&index->walked, scope)) return;
    uint64_t module = lc_julia_as(heap, scope, LC_JL_MODULE);
    lc_julia_list list = lc_julia_items(heap, module ? lc_julia_get(heap, module, LC_JL_MODULE_BINDINGS) : scope);
    for (uint64_t i = 0; i < list.count; i++) {
        uint64_t item = lc_julia_item(heap, list, i);
        if (!item || lc_map_get(&index->seen, item)) continue;
        uint64_t value = module ? lc_julia_get(heap, item, LC_JL_BINDING_VALUE) : item;
        uint64_t owner = module ? lc_julia_get(heap, item, LC_JL_BINDING_OWNER) : 0;
        add_value(index, heap, value);
        if (value || (owner && owner != item)) *lc_map_at(&index->seen, item) = 1;
    }
}

/* When Julia stores a method's optimised code, the modules that were inlined into it join the method's constants,
   unless they are its own, Base or Core. */
static lc_julia_list constants_of(lc_julia_heap *heap, uint64_t method) {
    return lc_julia_items(heap, lc_julia_get(heap, method, LC_JL_METHOD_ROOTS));
}

static void walk_near_scopes(lc_julia_methods *index, lc_julia_heap *heap, uint64_t outer) {
    if (outer && !is_new(&index->walked, outer)) return;
    walk_scope(index, heap, lc_julia_get(heap, outer, LC_JL_METHOD_MODULE));
    walk_scope(index, heap, lc_julia_word(heap, heap->layout.base_module));
    walk_scope(index, heap, lc_julia_word(heap, heap->layout.core_module));
    lc_julia_list constants = constants_of(heap, outer);
    for (uint64_t i = 0; i < constants.count; i++)
        walk_scope(index, heap, lc_julia_as(heap, lc_julia_item(heap, constants, i), LC_JL_MODULE));
}

static void walk_all_scopes(lc_julia_methods *index, lc_julia_heap *heap) {
    walk_scope(index, heap, lc_julia_word(heap, heap->layout.main_module));
    for (size_t i = 0; i < index->scopes.count && index->seen.count < MAX_STEPS; i++)
        walk_scope(index, heap, index->scopes.items[i]);
}

static void read_tables_named(lc_julia_methods *index, lc_julia_heap *heap, lc_string name) {
    for (uint32_t row = lc_map_get(&index->first_table, name); row; row = index->tables.items[row].next) {
        lc_julia_table *table = &index->tables.items[row];
        if (table->world != index->world)
            add_methods_under(index, heap, lc_julia_get(heap, table->table, LC_JL_TABLE_METHODS));
        table->world = index->world;
    }
}

/* How many folders and names two paths share at their ends: Julia's own files are recorded as they were at its build.
 */
static uint64_t shared_ending(const char *one, const char *other) {
    size_t i = strlen(one), k = strlen(other), parts = 0;
    for (; i && k && one[i - 1] == other[k - 1]; i--, k--) parts += one[i - 1] == '/';
    return parts + ((!i || one[i - 1] == '/') && (!k || other[k - 1] == '/'));
}

/* For a file that is included into several modules, as much of Base is into Core.Compiler. */
static int closeness(lc_julia_heap *heap, uint64_t outer, uint64_t module) {
    if (module == lc_julia_get(heap, outer, LC_JL_METHOD_MODULE)) return 3;
    lc_julia_list constants = constants_of(heap, outer);
    for (uint64_t i = 0; i < constants.count; i++)
        if (lc_julia_item(heap, constants, i) == module) return 2;
    uint64_t base = lc_julia_word(heap, heap->layout.base_module);
    return module == base || lc_julia_get(heap, module, LC_JL_MODULE_PARENT) == base;
}

/* The method of that name that starts last before the line. Code that was generated may lie in another file than its
   method, so `anywhere` lets the name alone decide where nothing fits better. */
static uint64_t choose_module(const lc_julia_methods *index, lc_julia_heap *heap, uint64_t outer, lc_string name,
                              lc_julia_place place, bool anywhere) {
    uint64_t module = 0, best = 0;
    for (uint32_t row = lc_map_get(&index->first_method, name); row; row = index->methods.items[row].next) {
        const lc_julia_method *method = &index->methods.items[row];
        uint64_t shared = shared_ending(place.file, lc_strings_get(&heap->texts, method->file).text);
        uint64_t fit = shared ? shared << 32 | (method->line <= place.line ? method->line : 0) : anywhere;
        if (!fit || fit < best) continue;
        if (fit > best ||
            (method->module != module && closeness(heap, outer, method->module) > closeness(heap, outer, module)))
            module = method->module;
        best = fit;
    }
    return module;
}

static uint64_t search_tables(lc_julia_methods *index, lc_julia_heap *heap, uint64_t outer, lc_string name,
                              lc_julia_place place) {
    read_tables_named(index, heap, name);
    uint64_t module = choose_module(index, heap, outer, name, place, false);
    if (module) return module;
    read_tables_named(index, heap, 0);
    return choose_module(index, heap, outer, name, place, false);
}

uint64_t lc_julia_find_inlined(lc_julia_methods *index, lc_julia_heap *heap, uint64_t code, uint64_t method,
                               lc_julia_place place) {
    if (!strcmp(place.name, LC_MACRO_BODY)) return 0;
    lc_string name = lc_intern(&heap->texts, place.name);
    if (lc_julia_has(heap, LC_JL_CODE_DEBUGINFO)) {
        if (code != index->code) {
            lc_julia_methods_free(index);
            *index = (lc_julia_methods){.code = code};
            add_methods_under(index, heap, lc_julia_get(heap, code, LC_JL_CODE_DEBUGINFO));
        }
        return choose_module(index, heap, method, name, place, true);
    }
    uint64_t world = lc_julia_word(heap, heap->layout.world);
    if (world != index->world) lc_map_clear(&index->walked);
    index->world = world;
    walk_near_scopes(index, heap, method);
    uint64_t module = search_tables(index, heap, method, name, place);
    if (module) return module;
    walk_all_scopes(index, heap);
    return search_tables(index, heap, method, name, place);
}

static uint64_t method_at(const lc_julia_methods *index, lc_julia_heap *heap, const char *module,
                          lc_julia_place place) {
    lc_string name = lc_intern(&heap->texts, place.name), file = lc_intern(&heap->texts, place.file);
    for (uint32_t row = lc_map_get(&index->first_method, name); row; row = index->methods.items[row].next) {
        const lc_julia_method *method = &index->methods.items[row];
        if (method->file != file || method->line != place.line) continue;
        const char *home = lc_julia_show_module(heap, method->module);
        if (home && !strcmp(home, module)) return method->method;
    }
    return 0;
}

uint64_t lc_julia_find_method(lc_julia_methods *index, lc_julia_heap *heap, const char *module, lc_julia_place place) {
    uint64_t method = method_at(index, heap, module, place), world = lc_julia_word(heap, heap->layout.world);
    if (method || world == index->world) return method;
    index->world = world;
    uint64_t table = lc_julia_word(heap, heap->layout.method_table);
    add_methods_under(index, heap, lc_julia_get(heap, table, LC_JL_TABLE_METHODS));
    return method_at(index, heap, module, place);
}
