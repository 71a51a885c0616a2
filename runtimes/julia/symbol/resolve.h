/* Makes the profile's functions and frames for Julia code: from its DWARF or its symbols, and from what the running
   Julia knows of modules and signatures. These are the `resolve` and `resolve_place` of runtimes/symbol.h, and `image`
   is an lc_julia_image. */
#ifndef LC_RUNTIMES_JULIA_SYMBOL_RESOLVE_H
#define LC_RUNTIMES_JULIA_SYMBOL_RESOLVE_H

#include "symbol/resolver.h"

bool lc_julia_resolve(void *image, lc_resolver *resolver, lc_binary *binary, uint64_t address);
void lc_julia_resolve_place(void *image, lc_resolver *resolver, const lc_wire_place *place);

#endif
