/* The machine code of one function, and the ways in which execution can go from one of its instructions to another.

   Instructions are known by their offsets from the function's start, so a graph serves wherever the code is loaded.
   They are decoded in a row from offset 0, up to the first bytes that are no instruction. */
#ifndef LC_MACHINE_FLOW_GRAPH_H
#define LC_MACHINE_FLOW_GRAPH_H

#include "base/array.h"
#include "base/map.h"
#include "machine/instruction.h"

enum { LC_LARGEST_FUNCTION = 16 << 20 };
#define LC_NO_OFFSET UINT32_MAX

typedef struct {
    uint32_t from, to;
} lc_jump;

typedef LC_ARRAY(uint32_t) lc_offsets;

typedef struct {
    uint8_t *bytes;
    uint32_t size;

    /* The rest is empty until lc_flow_graph_build. */
    bool has_frame_pointer;
    uint8_t *marks;               /* what lies at each offset */
    LC_ARRAY(lc_jump) jumps;      /* and branches, within the function, in the order of their targets */
    lc_offsets exits;             /* jumps and branches to other functions */
    lc_offsets computed_jumps;    /* which may go to either */
    struct lc_loop_forest *loops; /* NULL until lc_find_loops */
    lc_map landed, moved;         /* counts of samples by offset, for machine/skid.c */
    /* What machine/stalls/ has found out from the samples so far, by offset. It corrects the later ones. */
    lc_map shadows;    /* of a quick instruction soon after a mispredicted jump: the start of its path, plus one */
    lc_map late_loads; /* of a load outside loops: whether it misses the cache */
} lc_flow_graph;

/* Copies the bytes. NULL if there are none, or more than LC_LARGEST_FUNCTION. */
lc_flow_graph *lc_flow_graph_new(const void *bytes, size_t size);
void lc_flow_graph_free(lc_flow_graph *graph);

/* The offset of the call whose last byte is at `offset`, or LC_NO_OFFSET. It looks at those few bytes only. */
uint32_t lc_call_ending_at(const lc_flow_graph *graph, uint64_t offset, lc_machine_instruction *call);

/* Whether it has the instruction that marks a spin loop. */
bool lc_has_pause(const lc_flow_graph *graph);

/* Decodes the whole function, unless that has been done. All that follows needs it. */
void lc_flow_graph_build(lc_flow_graph *graph);

/* False if no instruction starts there. */
bool lc_instruction_at(const lc_flow_graph *graph, uint64_t offset, lc_machine_instruction *instruction);
/* The instruction just before this one, if execution can run on from it; or LC_NO_OFFSET. */
uint32_t lc_falls_from(const lc_flow_graph *graph, uint32_t offset);
/* The jumps to an instruction lie in a row from the result on. */
const lc_jump *lc_jumps_to(const lc_flow_graph *graph, uint32_t offset, size_t *count);

#endif
