#include "symbol/resolver.h"

#include <inttypes.h>
#include <string.h>

#include "query/mine.h"
#include "symbol/dwarf/die_names.h"
#include "symbol/elf/plt_stubs.h"

void lc_resolver_free(lc_resolver *resolver) {
    lc_name_free(&resolver->name);
    LC_ARRAY_FREE(resolver->places.list);
    LC_ARRAY_FREE(resolver->frames);
    lc_julia_lost_lines_free(&resolver->lost_lines);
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

static bool holds_julia(const lc_binary *binary) {
    return binary->is_jit || lc_elf_exports(&binary->file, "jl_image_pointers");
}

/* 0 for glue. `file` is that of the address, or NULL. */
static lc_function_id function_of_symbol(lc_resolver *resolver, lc_binary *binary, uint64_t address, const char *file) {
    lc_symbol symbol = lc_symbol_at(lc_binary_symbols(binary), address);
    if (!symbol.name) return function_without_symbol(resolver, binary, address);
    if (lc_is_julia_glue(symbol.name) && holds_julia(binary)) return 0;
    lc_buffer name = {0};
    lc_function_id function;
    if (lc_julia_name_in_symbol(symbol.name, &name) && holds_julia(binary)) {
        lc_julia_function found = {lc_buffer_text(&name), symbol.name, file, .entry = symbol.start};
        function = lc_add_julia_function(resolver, binary, found);
    } else {
        lc_unit *unit = resolver->places.unit;
        if (!lc_name_from_symbol(&resolver->name, symbol.name) && unit)
            resolver->name.language = lc_die_language(&unit->die);
        function = add_native_function(resolver, binary, (lc_position){0}, 0);
    }
    LC_ARRAY_FREE(name);
    return function;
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
        return function_of_symbol(resolver, binary, resolver->places.entry, NULL);
    if (!name->name.count) return 0;
    function = add_native_function(resolver, binary, declared, 0);
    *lc_map_at(&contents->functions, key) = function;
    return function;
}

static lc_function_id julia_function(lc_resolver *resolver, lc_binary *binary, const lc_scope_line *place,
                                     bool is_inlined) {
    Dwarf_Die *die = &place->scope->die;
    lc_position declared = lc_declared_at(&binary->contents->units, die);
    lc_julia_function found = {.name = dwarf_diename(die),
                               .linkage_name = lc_die_linkage_name(die),
                               .file = declared.file ? declared.file : place->position.file,
                               .line = is_inlined ? place->position.line : declared.line,
                               .is_inlined = is_inlined,
                               .entry = resolver->places.entry};
    if (!found.name || (!is_inlined && found.linkage_name && lc_is_julia_glue(found.linkage_name))) return 0;
    return lc_add_julia_function(resolver, binary, found);
}

static void add_frame(lc_resolver *resolver, lc_binary *binary, lc_function_id function, lc_position position) {
    if (!function) return;
    lc_profile *profile = resolver->profile;
    lc_frame frame = {function, .line = position.file ? position.line : 0,
                      .flags = resolver->frames.count ? LC_FRAME_INLINED : 0};
    frame.file = profile->functions.items[function].language == LC_LANGUAGE_JULIA
                     ? lc_julia_find_file(binary->julia, profile, position.file).path
                     : lc_profile_intern(profile, position.file);
    LC_PUSH(resolver->frames, lc_profile_add_frame(profile, frame));
}

/* False if DWARF's own lines are to be used. */
static bool add_frames_of_lost_line(lc_resolver *resolver, lc_binary *binary, uint64_t address) {
    lc_scope_lines *places = &resolver->places;
    lc_lost_line_question question = {resolver->profile, binary, resolver->process, resolver->load_bias,
                                      address,           places, resolver->callee};
    /* Julia's own images hold no line of the user's, and the compiler's stacks run through thousands of their calls. */
    resolver->needs_callee = !resolver->callee && lc_julia_line_depends_on_callee(places) &&
                             (binary->is_jit || !lc_path_is_installed(resolver->profile, binary->file.path));
    size_t count;
    const lc_julia_frame *frames = lc_find_lost_julia_line(&resolver->lost_lines, question, &count);
    for (size_t i = 0; i < count; i++) {
        lc_julia_place place = frames[i].place;
        lc_julia_function inlined = {place.name, NULL, place.file, place.line, true, places->entry};
        lc_function_id function = i ? lc_add_julia_function(resolver, binary, inlined)
                                    : julia_function(resolver, binary, places->list.items, false);
        add_frame(resolver, binary, function, (lc_position){place.file, place.line});
    }
    return count;
}

void lc_resolve(lc_resolver *resolver, lc_binary *binary, uint64_t address) {
    resolver->frames.count = 0;
    resolver->needs_callee = resolver->is_guessed = false;
    lc_find_scope_lines(&binary->contents->units, address, &resolver->places);
    lc_scope_line *places = resolver->places.list.items;
    size_t count = resolver->places.list.count;
    if (!count || !places->scope) {
        lc_position position = count ? places->position : (lc_position){0};
        add_frame(resolver, binary, function_of_symbol(resolver, binary, address, position.file), position);
        return;
    }
    bool is_julia = lc_die_language(&places->scope->die) == LC_LANGUAGE_JULIA;
    if (is_julia && add_frames_of_lost_line(resolver, binary, address)) return;
    for (size_t i = 0; i < count; i++) {
        lc_scope *scope = places[i].scope;
        if (i && lc_julia_position_is_lost(places[i].position)) continue;
        /* Only its lines tell which file an inlined Julia function is from. */
        if (!scope->function || scope->function_file != places[i].position.file) {
            scope->function = lc_die_language(&scope->die) == LC_LANGUAGE_JULIA
                                  ? julia_function(resolver, binary, &places[i], i > 0)
                                  : native_function(resolver, binary, scope, i > 0);
            scope->function_file = places[i].position.file;
        }
        add_frame(resolver, binary, scope->function, places[i].position);
        resolver->is_guessed = places[i].is_guessed;
    }
}
