/* Turns an address in an open binary into the profile's functions and frames. For the files of src/symbol only. */
#ifndef LC_SYMBOL_RESOLVER_H
#define LC_SYMBOL_RESOLVER_H

#include "symbol/binary.h"
#include "symbol/demangle/names.h"
#include "symbol/dwarf/scopes.h"
#include "symbol/julia_lost_lines.h"

/* Start with one that is zeroed but for `profile`. The rest is space to work in. */
typedef struct {
    lc_profile *profile;
    lc_julia_process *process; /* that runs the code being resolved, or NULL */
    uint64_t load_bias;
    const char *callee; /* the name of the function that it calls, or NULL if that is not known */
    lc_name name;
    lc_julia_lost_lines lost_lines;
    lc_scope_lines places;
    LC_ARRAY(lc_frame_id) frames; /* the last answer, outermost first */
    bool needs_callee;            /* it may change once `callee` is known */
    bool is_guessed;              /* the line of its last frame */
} lc_resolver;

void lc_resolver_free(lc_resolver *resolver);
void lc_resolve(lc_resolver *resolver, lc_binary *binary, uint64_t address);

/* Adds a function that has the resolver's current name. */
lc_function_id lc_add_named_function(lc_resolver *resolver, lc_function function);

/* All that a binary says of a Julia function. */
typedef struct {
    const char *name;         /* as in DWARF: `step!`, `#solve#1`, or when inlined `step!;` */
    const char *linkage_name; /* `julia_step!_123`, or NULL */
    const char *file;         /* as in DWARF, or NULL */
    uint32_t line;            /* of its declaration, or if it is inlined of the code */
    bool is_inlined;
    uint64_t entry; /* of the function that holds the code, as the binary counts */
} lc_julia_function;

/* Every Julia function is made by one of these two. The second also adds its frame to the answer, if it has a name. */
lc_function_id lc_add_julia_function(lc_resolver *resolver, lc_binary *binary, lc_julia_function found);
void lc_add_julia_place(lc_resolver *resolver, lc_julia *julia, const lc_wire_place *place);

#endif
