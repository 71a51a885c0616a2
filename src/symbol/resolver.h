/* Turns an address in an open binary into the profile's functions and frames. For src/symbol and the runtimes' symbol
 * parts only. */
#ifndef LC_SYMBOL_RESOLVER_H
#define LC_SYMBOL_RESOLVER_H

#include "symbol/binary.h"
#include "symbol/demangle/names.h"
#include "symbol/dwarf/scopes.h"

/* Start with one that is zeroed but for `profile`. The rest is space to work in. */
typedef struct {
    lc_profile *profile;
    const lc_process_runtimes *process; /* that runs the code being resolved */
    uint64_t load_bias;
    const char *callee; /* the name of the function that it calls, or NULL if that is not known */
    lc_name name;
    lc_scope_lines places;        /* what DWARF says of the address */
    LC_ARRAY(lc_frame_id) frames; /* the last answer, outermost first */
    bool needs_callee;            /* it may change once `callee` is known */
    bool is_guessed;              /* the line of its last frame */
} lc_resolver;

void lc_resolver_free(lc_resolver *resolver);
void lc_resolve(lc_resolver *resolver, lc_binary *binary, uint64_t address);

/* Adds a function that has the resolver's current name. */
lc_function_id lc_add_named_function(lc_resolver *resolver, lc_function function);

/* The native function of the symbol around an address, or a stand-in that is named after the address. */
lc_function_id lc_function_of_symbol(lc_resolver *resolver, lc_binary *binary, uint64_t address);

/* Adds a frame to the answer, inlined into those before it. Function 0 adds none. */
void lc_resolver_add_frame(lc_resolver *resolver, lc_function_id function, lc_string file, uint32_t line);

#endif
