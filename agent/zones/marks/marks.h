/* What Intel's ITT and NVIDIA's NVTX have in common. Neither is called from a signal handler.

   Both load a library that a variable names, and look in it for functions with names as plain as `Initialize`. A
   preloaded library must not export those, so the processor's marks/shim.c is a library of its own that jumps to the
   agent's. */
#ifndef LC_AGENT_ZONES_MARKS_MARKS_H
#define LC_AGENT_ZONES_MARKS_MARKS_H

#include "agent/support/compiler.h"
#include "agent/zones/ranges.h"

/* Defines the function that the shim's entry of that name jumps to. */
#define LC_MARKS_ENTRY(type, name, ...)                                                                                \
    LC_EXPORTED type linecost_marks_##name(__VA_ARGS__);                                                               \
    type linecost_marks_##name(__VA_ARGS__)

/* The one object for a name in a family, of `size` bytes, which `fill` completes from zeros and a lasting copy of the
   name before any other thread sees it. It is never freed. NULL if there is no memory. */
void *lc_mark_intern(uint64_t family, const char *name, size_t length, size_t size,
                     void (*fill)(void *object, const char *name, uint64_t family));
/* For an object whose first member is its name. */
void lc_mark_fill_text(void *object, const char *name, uint64_t family);

/* Each thread's zones nest within a domain, but need not across domains. Both return the depth in the domain, from 0;
   an end with no beginning gives -1. */
int lc_mark_push(const void *domain, const lc_zone_description *description);
int lc_mark_pop(const void *domain);

void lc_mark_name_thread(const char *name);

#endif
