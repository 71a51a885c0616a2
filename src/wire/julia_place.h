/* Julia frames that no machine address stands for. The agent gives each a made-up address, announces what it means,
   and then uses it in stacks like any other. */
#ifndef LC_WIRE_JULIA_PLACE_H
#define LC_WIRE_JULIA_PLACE_H

#include "wire/records.h"

/* No code of a program's is at an address with this bit. */
#define LC_JULIA_PLACE_BIT (UINT64_C(1) << 63)

typedef enum {
    LC_PLACE_TOP_LEVEL, /* the owner is a module */
    LC_PLACE_MACRO,     /* code from a macro, inside the place `outer` */
    LC_PLACE_METHOD,    /* the owner is a method instance that is being interpreted */
    LC_PLACE_COMPILED,  /* the owner is a method instance that is being compiled */
} lc_julia_place_kind;

/* An address always means the same, and may be announced more than once. */
typedef struct {
    lc_wire_head head;
    uint64_t address, outer, owner;
    uint32_t kind, line;
    char file[]; /* terminated */
} lc_wire_julia_place;

#endif
