/* A piece of generated code, as its JIT announced it. */
#ifndef LC_WIRE_METHOD_H
#define LC_WIRE_METHOD_H

#include "wire/records.h"

/* The code up to this offset, from the end of the entry before. */
typedef struct {
    uint32_t end, line;
} lc_wire_method_line;

typedef struct {
    lc_wire_head head;
    uint64_t start;
    uint32_t size, line_count;
    char name[512], file[512];
    lc_wire_method_line lines[];
} lc_wire_method;

#endif
