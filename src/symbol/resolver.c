#include "symbol/resolver.h"

#include <inttypes.h>
#include <string.h>

#include "runtimes/symbol.h"
#include "symbol/dwarf/die_names.h"
#include "symbol/elf/plt_stubs.h"

void lc_resolver_free(lc_resolver *resolver) {
    lc_name_free(&resolver->name);
    LC_ARRAY_FREE(resolver->places.list);
    LC_ARRAY_FREE(resolver->frames);
}

lc_function_id lc_add_named_function(lc_resolver *resolver, lc_function function) {
    function.name = lc_profile_intern(resolver->profile, lc_buffer_text(&resolver->name.name));
    function.signature = lc_profile_intern(resolver->profile, lc_buffer_text(&resolver->name.signature));
    function.language = resolver->name.language;
    return lc_profile_add_function(resolver->profile, function);
}

static lc_function_id add_native_function(lc_resolver *resolver, const lc_binary *binary, lc_position declared,
                                          uint32_t flags) {
    lc_profile *profile = resolver->profile;
    lc_function function = {.file = lc_profile_intern(profile, declared.file), .line = declared.line, .flags = flags};
    if (!binary->is_jit) {
        function.module = lc_profile_intern(profile, lc_base_name(binary->file.path));
        function.binary = lc_profile_intern(profile, binary->file.path);
    }
    return lc_add_named_function(resolver, function);
}

static lc_function_id function_without_symbol(lc_resolver *resolver, lc_binary *binary, uint64_t address) {
    const char *target = lc_stub_target(&binary->file, lc_binary_symbols(binary), address);
    if (target) {
        lc_name_from_symbol(&resolver->name, target);
        lc_buffer_add_text(&resolver->name.name, "@plt");
        return add_native_function(resolver, binary, (lc_position){0}, 0);
    }
    lc_name_reset(&resolver->name, LC_LANGUAGE_UNKNOWN);
    lc_buffer_format(&resolver->name.name, "%s+0x%" PRIx64, lc_base_name(binary->file.path),
                     lc_binary_function_start(binary, address));
    return add_native_function(resolver, binary, (lc_position){0}, LC_FUNCTION_NO_SYMBOL);
}

lc_function_id lc_function_of_symbol(lc_resolver *resolver, lc_binary *binary, uint64_t address) {
    lc_symbol symbol = lc_symbol_at(lc_binary_symbols(binary), address);
    if (!symbol.name) return function_without_symbol(resolver, binary, address);
    lc_unit *unit = resolver->places.unit;
    if (!lc_name_from_symbol(&resolver->name, symbol.name) && unit)
        resolver->name.language = lc_die_language(&unit->die);
    return add_native_function(resolver, binary, (lc_position){0}, 0);
}

/* A C library defines `malloc` as `__libc_malloc`, and only its symbols have the name that callers use. */
static void prefer_public_name(lc_resolver *resolver, lc_binary *binary, Dwarf_Die *die, bool is_inlined) {
    const char *name = lc_buffer_text(&resolver->name.name), *linkage = lc_die_linkage_name(die);
    if (*name != '_' || (is_inlined && !(linkage && lc_starts_with(linkage, "__GI_")))) return;
    const lc_symbol_table *symbols = lc_binary_symbols(binary);
    uint64_t entry = is_inlined ? lc_symbol_address(symbols, linkage) : resolver->places.entry;
    const char *alias = lc_symbol_at(symbols, entry).name;
    if (!alias) return;
    size_t length = strcspn(alias, "@");
    bool is_shortened = length < strlen(name) && !strncmp(name, alias, length);
    if (strspn(alias, "_") >= strspn(name, "_") && !is_shortened) return;
    lc_language language = resolver->name.language;
    lc_name_from_symbol(&resolver->name, alias);
    resolver->name.language = language;
}

static lc_function_id native_function(lc_resolver *resolver, lc_binary *binary, lc_scope *scope, bool is_inlined) {
    lc_binary_contents *contents = binary->contents;
    Dwarf_Die die = lc_die_origin(scope->die);
    uint64_t key = (uintptr_t)die.addr;
    lc_function_id function = lc_map_get(&contents->functions, key);
    if (function) return function;
    die = lc_die_author(&contents->units, die);
    /* A unit made at link time mixes languages, and one made by dwz has none. */
    lc_language language = lc_die_language(&die);
    if (!language) language = lc_die_language(&scope->die);
    lc_name *name = &resolver->name;
    lc_name_from_die(name, &contents->units, &die, language);
    if (name->language <= LC_LANGUAGE_C) prefer_public_name(resolver, binary, &die, is_inlined);
    lc_position declared = lc_declared_at(&contents->units, &die);
    /* With line tables only, clang gives a function its bare name and nothing else. */
    bool is_bare = language == LC_LANGUAGE_CPP && !declared.line && !lc_die_linkage_name(&die);
    if (!is_inlined && (is_bare || !name->name.count))
        return lc_function_of_symbol(resolver, binary, resolver->places.entry);
    if (!name->name.count) return 0;
    function = add_native_function(resolver, binary, declared, 0);
    *lc_map_at(&contents->functions, key) = function;
    return function;
}

void lc_resolver_add_frame(lc_resolver *resolver, lc_function_id function, lc_string file, uint32_t line) {
    if (!function) return;
    lc_frame frame = {function, file, file ? line : 0, resolver->frames.count ? LC_FRAME_INLINED : 0};
    LC_PUSH(resolver->frames, lc_profile_add_frame(resolver->profile, frame));
}

static void add_frame(lc_resolver *resolver, lc_function_id function, lc_position position) {
    lc_resolver_add_frame(resolver, function, lc_profile_intern(resolver->profile, position.file), position.line);
}

void lc_resolve(lc_resolver *resolver, lc_binary *binary, uint64_t address) {
    resolver->frames.count = 0;
    resolver->needs_callee = resolver->is_guessed = false;
    lc_find_scope_lines(&binary->contents->units, address, &resolver->places);
    LC_FOR_RUNTIMES_WITH (id, lc_symbols_of, resolve)
        if (lc_symbols_of[id]->resolve(resolver->process->states[id], resolver, binary, address)) return;
    lc_scope_line *places = resolver->places.list.items;
    size_t count = resolver->places.list.count;
    if (!count || !places->scope) {
        add_frame(resolver, lc_function_of_symbol(resolver, binary, address),
                  count ? places->position : (lc_position){0});
        return;
    }
    for (size_t i = 0; i < count; i++) {
        lc_scope *scope = places[i].scope;
        if (!scope->function) scope->function = native_function(resolver, binary, scope, i > 0);
        add_frame(resolver, scope->function, places[i].position);
        resolver->is_guessed = places[i].is_guessed;
    }
}
