#include "runtimes/julia/place_kinds.h"
#include "symbol/resolver.h"

#include <string.h>

#define GENERATOR "@generated body"

static lc_julia_identity identify(lc_resolver *resolver, lc_julia_function found) {
    uint64_t entry = found.entry + resolver->load_bias;
    if (!found.is_inlined) return lc_julia_identify(resolver->process, entry);
    char *name = lc_format("%.*s", (int)strlen(found.name) - lc_ends_with(found.name, ";"), found.name);
    lc_julia_place place = {name, found.file ? found.file : "", found.line};
    lc_julia_identity identity = {.module = lc_julia_inlined_module(resolver->process, entry, place)};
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
lc_function_id lc_add_julia_function(lc_resolver *resolver, lc_binary *binary, lc_julia_function found) {
    lc_julia_file file = lc_julia_find_file(binary->julia, resolver->profile, found.file);
    lc_function function = {.module = file.module, .file = file.path};
    if (!file.on_disk && !binary->is_jit) function.binary = lc_profile_intern(resolver->profile, binary->file.path);
    lc_name_from_julia(&resolver->name, found.name);
    if (resolver->process) apply_identity(resolver, identify(resolver, found), &function);
    if (!found.is_inlined || is_named(resolver, resolver->frames.count - 1, GENERATOR))
        name_generator(&resolver->name, found.name);
    return lc_add_named_function(resolver, function);
}

static lc_julia_identity identify_place(lc_resolver *resolver, const lc_wire_place *place) {
    if (place->kind == LC_PLACE_MACRO) return (lc_julia_identity){.name = LC_MACRO_BODY};
    lc_julia_identity identity = {0};
    if (resolver->process) identity = lc_julia_identify_object(resolver->process, place->owner);
    if (place->kind == LC_PLACE_TOP_LEVEL || (identity.module && !identity.name)) identity.name = LC_JULIA_TOP_LEVEL;
    if (place->kind == LC_PLACE_METHOD && !identity.name) identity.name = "[interpreted]";
    return identity;
}

void lc_add_julia_place(lc_resolver *resolver, lc_julia *julia, const lc_wire_place *place) {
    lc_profile *profile = resolver->profile;
    lc_julia_identity identity = identify_place(resolver, place);
    if (!identity.name) return;
    lc_julia_file file = lc_julia_find_file(julia, profile, place->file);
    lc_function function = {.module = file.module, .file = file.path};
    if (place->kind == LC_PLACE_COMPILED) function.flags = LC_FUNCTION_COMPILED;
    lc_name_from_julia(&resolver->name, identity.name);
    apply_identity(resolver, identity, &function);
    name_generator(&resolver->name, identity.name);
    lc_frame frame = {lc_add_named_function(resolver, function), file.path, file.path ? place->line : 0,
                      resolver->frames.count ? LC_FRAME_INLINED : 0};
    LC_PUSH(resolver->frames, lc_profile_add_frame(profile, frame));
}
