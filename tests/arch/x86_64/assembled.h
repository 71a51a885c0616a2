/* Functions that are written in assembly, as data to decode. A label NAME_PLACE marks a place in the function NAME. */
#ifndef LC_TESTS_ASSEMBLED_H
#define LC_TESTS_ASSEMBLED_H

#include "machine/flow_graph.h"

#define FUNCTION(name, text) __asm__(".pushsection .rodata\n" #name ":\n" text "\n" #name "_end:\n.popsection")
#define LABEL(name)                                                                                                    \
    __extension__({                                                                                                    \
        extern const uint8_t name[];                                                                                   \
        (uintptr_t)(name);                                                                                             \
    })
#define GRAPH(name) lc_flow_graph_new((const void *)LABEL(name), LABEL(name##_end) - LABEL(name))
#define AT(name, label) (LABEL(name##_##label) - LABEL(name))

#endif
