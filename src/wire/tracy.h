/* What the agent and the recorder tell each other about Tracy clients, whose events go over a socket. */
#ifndef LC_WIRE_TRACY_H
#define LC_WIRE_TRACY_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool wanted;
    _Atomic uint32_t started;  /* the clients that agents have seen start */
    _Atomic uint32_t captured; /* the pid that the latest captured client gave */
} lc_tracy_settings;

#endif
