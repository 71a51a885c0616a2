/* The Julia frames that have no machine code, as one image's agent announced them, and how they join a stack. */
#ifndef LC_RECORD_JULIA_PLACES_H
#define LC_RECORD_JULIA_PLACES_H

#include "base/map.h"
#include "record/julia_lines.h"
#include "symbol/symbolizer.h"
#include "wire/place.h"

/* Zeroed to start with. */
typedef struct {
    lc_map rows; /* by address, to one more than the index */
    LC_ARRAY(lc_inline_stack) locations;
    lc_julia_lines lines;
    lc_map is_mine, may_call_macro; /* answers by frame */
    bool precompiles;               /* the process runs a script that Julia wrote, and then a package */
} lc_julia_places;

/* `julia` may be NULL. */
void lc_julia_places_add(lc_julia_places *places, lc_symbolizer *symbolizer, lc_julia_process *julia,
                         const lc_wire_place *record);
/* Empty for an address that was never announced. */
lc_inline_stack lc_julia_places_find(const lc_julia_places *places, uint64_t address);
void lc_julia_places_free(lc_julia_places *places);

/* The stack of any frame under `caller`. A statement or a compilation that several frames tell of appears once.
   `next` is the frame that is inlined into this one, or 0. */
lc_stack_id lc_julia_places_push(lc_julia_places *places, lc_profile *profile, lc_stack_id caller, lc_frame_id frame,
                                 lc_frame_id next);

#endif
