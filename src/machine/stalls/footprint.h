/* How much memory an instruction works in, estimated from a few of the addresses that it used. */
#ifndef LC_MACHINE_STALLS_FOOTPRINT_H
#define LC_MACHINE_STALLS_FOOTPRINT_H

#include <stdbool.h>
#include <stdint.h>

#include "arch/arch.h"
#include "base/array.h"

typedef struct {
    uint64_t bytes;             /* 0 while there are too few addresses */
    uint64_t low, middle, high; /* among them */
} lc_footprint;

/* Zeroed to start with. Its owner frees the array. It keeps the latest few hundred addresses. */
typedef struct {
    LC_ARRAY(uint64_t) addresses;
    uint64_t added, added_when_estimated;
    lc_footprint estimate;
} lc_address_sample;

void lc_address_sample_add(lc_address_sample *sample, uint64_t address);
/* It is worked out again only when many addresses are new. */
lc_footprint lc_footprint_of(lc_address_sample *sample);

#endif
