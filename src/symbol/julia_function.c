#include "symbol/resolver.h"

/* Inlined copies have no line of declaration, and are spread over images and JIT objects. So that all of them are one
   function, it has neither a line nor a binary, unless the binary is the only sign of whose code it is. */
lc_function_id lc_add_julia_function(lc_resolver *resolver, lc_binary *binary, lc_julia_function found) {
    lc_julia_file file = lc_julia_find_file(binary->julia, resolver->profile, found.file);
    lc_function function = {.module = file.module, .file = file.path};
    if (!file.on_disk && !binary->is_jit) function.binary = lc_profile_intern(resolver->profile, binary->file.path);
    lc_name_from_julia(&resolver->name, found.name);
    return lc_add_named_function(resolver, function);
}
