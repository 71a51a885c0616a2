/* Finds OpenMP's constructs in the source text of C, C++ and Fortran. Lines count from 1. */
#ifndef LC_RUNTIMES_OPENMP_RECORD_DIRECTIVES_H
#define LC_RUNTIMES_OPENMP_RECORD_DIRECTIVES_H

#include "query/stripped_source.h"

/* These are bits, so that a search can ask for several. */
enum {
    LC_CONSTRUCT_LOOP = 1,
    LC_CONSTRUCT_SECTIONS = 2,
    LC_CONSTRUCT_SINGLE = 4,
    LC_CONSTRUCT_BARRIER = 8,
    LC_CONSTRUCT_BLOCK = 16,     /* Fortran's `workshare`, or `scope` */
    LC_CONSTRUCT_MASTER = 32,    /* or `masked` */
    LC_CONSTRUCT_TASK = 64,      /* or `taskloop` */
    LC_CONSTRUCT_PARALLEL = 128, /* combined with none of the others */
};

typedef struct {
    uint32_t line;    /* of its directive; or 0 if there is none */
    bool has_barrier; /* of its own, at its end: it has no `nowait`, and is not combined with `parallel` */
    bool is_combined;
    bool is_dynamic; /* it has a dynamic or guided schedule */
    unsigned kind;
} lc_construct;

/* The innermost construct of one of those kinds that holds the line. */
lc_construct lc_construct_around(const lc_stripped_source *source, uint32_t line, unsigned kinds);

#endif
