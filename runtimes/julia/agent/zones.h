/* Stock Julia's runtime as zones, under the names that Julia's own JL_TIMING has. Not signal-safe.
   An exception may jump past the end of any of them; exceptions.h ends those. */
#ifndef LC_RUNTIMES_JULIA_AGENT_ZONES_H
#define LC_RUNTIMES_JULIA_AGENT_ZONES_H

#include "agent/hook/hook.h"
#include "agent/zones/zones.h"
#include "runtimes/walk.h"

/* For frames.c and codegen.c, which have the hooks on these. They give what lc_zone_end takes. A method is the place of
   its compilation, or NULL if it is not known. */
lc_zone lc_julia_begin_inference(const lc_place *method);
lc_zone lc_julia_begin_codegen(const lc_place *method);
lc_zone lc_julia_begin_llvm(const lc_place *method);
lc_zone lc_julia_begin_lowering(const void *module, const char *file, int line);

/* Installed only under --zones. */
extern const lc_hook lc_julia_zone_hooks[];

#endif
