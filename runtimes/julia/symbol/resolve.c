#include "runtimes/julia/symbol/resolve.h"

#include <string.h>

#include "query/filter/mine.h"
#include "runtimes/julia/julia.h"
#include "runtimes/julia/place_kinds.h"
#include "runtimes/julia/symbol/names.h"
#include "runtimes/julia/symbol/state.h"
#include "symbol/dwarf/die_names.h"

#define GENERATOR "@generated body"

/* All that a binary says of a Julia function. */
typedef struct {
    const char *name;         /* as in DWARF: `step!`, `#solve#1`, or when inlined `step!;` */
    const char *linkage_name; /* `julia_step!_123`, or NULL */
    const char *file;         /* as in DWARF, or NULL */
    uint32_t line;            /* of its declaration, or if it is inlined of the code */
    bool is_inlined;
    uint64_t entry; /* of the function that holds the code, as the binary counts */
} compiled_function;

/* One question about an address. */
typedef struct {
    lc_julia_image *image;
    lc_resolver *resolver;
    lc_binary *binary;
    lc_julia_installation *installation;
} lookup;

static lc_julia_identity identify(const lookup *in, compiled_function found) {
    uint64_t entry = found.entry + in->resolver->load_bias;
    if (!found.is_inlined) return lc_julia_identify(in->image->process, entry);
    char *name = lc_format("%.*s", (int)strlen(found.name) - lc_ends_with(found.name, ";"), found.name);
    lc_julia_place place = {name, found.file ? found.file : "", found.line};
    lc_julia_identity identity = {.module = lc_julia_inlined_module(in->image->process, entry, place)};
    free(name);
    return identity;
}

/* Of a frame of the answer so far. */
static bool is_named(const lc_resolver *resolver, size_t index, const char *name) {
    if (index >= resolver->frames.count) return false;
    const lc_function *function = lc_frame_function(resolver->profile, resolver->frames.items[index]);
    return !strcmp(lc_profile_text(resolver->profile, function->name), name);
}

static lc_string module_of_enclosing_method(const lc_resolver *resolver) {
    for (size_t i = resolver->frames.count; i-- > 0;)
        if (!is_named(resolver, i, LC_MACRO_BODY))
            return lc_frame_function(resolver->profile, resolver->frames.items[i])->module;
    return 0;
}

/* The running Julia knows better than a path what module a method is in. A macro's code is no method: where its path
   suggests no module, it has that of the method which it was expanded in. */
static void apply_identity(lc_resolver *resolver, lc_julia_identity identity, lc_function *function) {
    lc_profile *profile = resolver->profile;
    if (identity.module)
        function->module = lc_profile_intern(profile, identity.module);
    else if (!function->module)
        function->module = module_of_enclosing_method(resolver);
    bool is_top_level = !strcmp(lc_buffer_text(&resolver->name.name), LC_JULIA_TOP_LEVEL);
    bool is_macro_body = !strcmp(lc_buffer_text(&resolver->name.name), LC_MACRO_BODY);
    if (identity.module && !is_top_level && !is_macro_body) function->flags |= LC_FUNCTION_MODULE_KNOWN;
    if (identity.signature) lc_buffer_add_text(&resolver->name.signature, identity.signature);
}

/* The body of a generated function becomes `#s7#1`, which is inlined only into itself. The body of a function `s7` with
   keywords has that name too, but its signature shows them. */
static void name_generator(lc_name *name, const char *lowered) {
    if (!lc_starts_with(lowered, "#s") || strchr(lc_buffer_text(&name->signature), ';')) return;
    size_t digits = strspn(lowered + 2, "0123456789");
    if (!digits || lowered[2 + digits] != '#' || lowered[3 + digits] == '#') return;
    lc_name_reset(name, LC_LANGUAGE_JULIA);
    lc_buffer_add_text(&name->name, GENERATOR);
}

/* Inlined copies have no line of declaration, and are spread over images and JIT objects. So that all of them are one
   function, it has neither a line nor a binary, unless the binary is the only sign of whose code it is. */
static lc_function_id add_function(const lookup *in, compiled_function found) {
    lc_resolver *resolver = in->resolver;
    const lc_binary *binary = in->binary;
    lc_julia_file file = lc_julia_find_file(in->installation, resolver->profile, found.file);
    lc_function function = {.module = file.module, .file = file.path};
    if (!file.on_disk && !binary->is_jit) function.binary = lc_profile_intern(resolver->profile, binary->file.path);
    lc_name_from_julia(&resolver->name, found.name);
    if (in->image->process) apply_identity(resolver, identify(in, found), &function);
    if (!found.is_inlined || is_named(resolver, resolver->frames.count - 1, GENERATOR))
        name_generator(&resolver->name, found.name);
    return lc_add_named_function(resolver, function);
}

static lc_function_id function_of_scope(const lookup *in, const lc_scope_line *place, bool is_inlined) {
    Dwarf_Die *die = &place->scope->die;
    lc_position declared = lc_declared_at(&in->binary->contents->units, die);
    compiled_function found = {.name = dwarf_diename(die),
                               .linkage_name = lc_die_linkage_name(die),
                               .file = declared.file ? declared.file : place->position.file,
                               .line = is_inlined ? place->position.line : declared.line,
                               .is_inlined = is_inlined,
                               .entry = in->resolver->places.entry};
    if (!found.name || (!is_inlined && found.linkage_name && lc_is_julia_glue(found.linkage_name))) return 0;
    return add_function(in, found);
}

static void add_frame(const lookup *in, lc_function_id function, lc_position position) {
    if (!function) return;
    lc_string file = lc_julia_find_file(in->installation, in->resolver->profile, position.file).path;
    lc_resolver_add_frame(in->resolver, function, file, position.line);
}

/* False if DWARF's own lines are to be used. */
static bool add_frames_of_lost_line(const lookup *in, uint64_t address) {
    lc_resolver *resolver = in->resolver;
    lc_scope_lines *places = &resolver->places;
    lc_lost_line_question question = {resolver->profile,   in->binary, in->installation, in->image->process,
                                      resolver->load_bias, address,    places,           resolver->callee};
    /* Julia's own images hold no line of the user's, and the compiler's stacks run through thousands of their calls. */
    resolver->needs_callee = !resolver->callee && lc_julia_line_depends_on_callee(places) &&
                             (in->binary->is_jit || !lc_path_is_installed(resolver->profile, in->binary->file.path));
    size_t count;
    const lc_julia_frame *frames = lc_find_lost_julia_line(&in->image->shared->lost_lines, question, &count);
    for (size_t i = 0; i < count; i++) {
        lc_julia_place place = frames[i].place;
        compiled_function inlined = {place.name, NULL, place.file, place.line, true, places->entry};
        lc_function_id function = i ? add_function(in, inlined) : function_of_scope(in, places->list.items, false);
        add_frame(in, function, (lc_position){place.file, place.line});
    }
    return count;
}

static void add_frames_of_scopes(const lookup *in) {
    const lc_scope_line *places = in->resolver->places.list.items;
    for (size_t i = 0; i < in->resolver->places.list.count; i++) {
        lc_scope *scope = places[i].scope;
        if (i && lc_julia_position_is_lost(places[i].position)) continue;
        /* Only its lines tell which file an inlined Julia function is from. */
        if (!scope->function || scope->function_file != places[i].position.file) {
            scope->function = function_of_scope(in, &places[i], i > 0);
            scope->function_file = places[i].position.file;
        }
        add_frame(in, scope->function, places[i].position);
        in->resolver->is_guessed = places[i].is_guessed;
    }
}

static bool holds_julia(const lc_binary *binary) {
    return binary->is_jit || lc_elf_exports(&binary->file, "jl_image_pointers");
}

/* For code that DWARF gives no function. False if it is not Julia's. Glue gets no frame. */
static bool add_frame_of_symbol(const lookup *in, uint64_t address) {
    const lc_scope_lines *places = &in->resolver->places;
    lc_position position = places->list.count ? places->list.items->position : (lc_position){0};
    lc_symbol symbol = lc_symbol_at(lc_binary_symbols(in->binary), address);
    if (!symbol.name) return false;
    if (lc_is_julia_glue(symbol.name) && holds_julia(in->binary)) return true;
    lc_buffer name = {0};
    lc_function_id function = 0;
    if (lc_julia_name_in_symbol(symbol.name, &name) && holds_julia(in->binary))
        function = add_function(
            in, (compiled_function){lc_buffer_text(&name), symbol.name, position.file, .entry = symbol.start});
    else if (places->unit && lc_die_language(&places->unit->die) == LC_LANGUAGE_JULIA)
        function = lc_function_of_symbol(in->resolver, in->binary, address);
    LC_ARRAY_FREE(name);
    add_frame(in, function, position);
    return function;
}

/* A stack may run through an image before its process has announced its runtime. */
static lc_julia_installation *installation_of_process(const lc_julia_image *image) {
    return image->installation ? image->installation : image->shared->latest;
}

static lc_julia_installation *installation_of_binary(const lc_julia_image *image, const char *path) {
    for (size_t i = 0; i < image->shared->installations.count; i++) {
        lc_julia_installation *each = image->shared->installations.items[i];
        if (lc_starts_with(path, each->prefix) && path[strlen(each->prefix)] == '/') return each;
    }
    return installation_of_process(image);
}

bool lc_julia_resolve(void *image, lc_resolver *resolver, lc_binary *binary, uint64_t address) {
    lc_scope *scope = resolver->places.list.count ? resolver->places.list.items->scope : NULL;
    if (scope && lc_die_language(&scope->die) != LC_LANGUAGE_JULIA) return false;
    lookup in = {image, resolver, binary, installation_of_binary(image, binary->file.path)};
    if (!scope) return add_frame_of_symbol(&in, address);
    if (!add_frames_of_lost_line(&in, address)) add_frames_of_scopes(&in);
    return true;
}

static lc_julia_identity identify_place(const lc_julia_image *image, const lc_wire_place *place) {
    if (place->kind == LC_PLACE_MACRO) return (lc_julia_identity){.name = LC_MACRO_BODY};
    lc_julia_identity identity = {0};
    if (image->process) identity = lc_julia_identify_object(image->process, place->owner);
    bool is_statement = place->kind == LC_PLACE_TOP_LEVEL || place->kind == LC_PLACE_WHOLE_STATEMENT;
    if (is_statement || (identity.module && !identity.name)) identity.name = LC_JULIA_TOP_LEVEL;
    if (place->kind == LC_PLACE_METHOD && !identity.name) identity.name = "[interpreted]";
    return identity;
}

void lc_julia_resolve_place(void *image, lc_resolver *resolver, const lc_wire_place *place) {
    lc_profile *profile = resolver->profile;
    lc_julia_identity identity = identify_place(image, place);
    if (!identity.name) return;
    lc_julia_file file = lc_julia_find_file(installation_of_process(image), profile, place->file);
    lc_function function = {.module = file.module, .file = file.path};
    if (place->kind == LC_PLACE_COMPILED) function.flags = LC_FUNCTION_COMPILED;
    if (place->kind == LC_PLACE_WHOLE_STATEMENT)
        lc_julia_doubt_line(
            profile, file.path, place->line,
            "This may be the cost of any line of the statement that begins here, or of one that another "
            "task evaluates: the interpreter of this version of Julia could not be read.");
    lc_name_from_julia(&resolver->name, identity.name);
    apply_identity(resolver, identity, &function);
    name_generator(&resolver->name, identity.name);
    lc_resolver_add_frame(resolver, lc_add_named_function(resolver, function), file.path, place->line);
}
