/* Places: a runtime's frames that no machine address stands for, such as the lines of interpreted code. Whoever walks
   the stack makes up an address for each, announces what it means, and then uses it in stacks like any other. */
#ifndef LC_WIRE_PLACE_H
#define LC_WIRE_PLACE_H

#include "wire/records.h"

/* No code of a program's is at an address with this bit. */
#define LC_PLACE_BIT (UINT64_C(1) << 63)

/* An address always means the same, and may be announced more than once. */
typedef struct {
    lc_wire_head head;
    uint64_t address;
    uint64_t outer;   /* the address of the place that this one lies in, or 0 */
    uint64_t owner;   /* an object in the process, from which the recorder reads a name */
    uint16_t runtime; /* an lc_runtime_id */
    uint16_t kind;    /* the runtime's own */
    uint32_t line;
    char file[]; /* terminated */
} lc_wire_place;

#endif
