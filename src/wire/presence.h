/* Whether the agent samples its process, and if not, why. The agent keeps this in its own data, where the recorder
   finds it by its signature. So it takes no system call and no session to tell, and a forked child inherits it. */
#ifndef LC_WIRE_PRESENCE_H
#define LC_WIRE_PRESENCE_H

#include <stdint.h>

#include "runtimes/runtime.h"

#define LC_AGENT_FILE "liblinecost-agent.so"
#define LC_PRESENCE_SIGNATURE UINT64_C(0x9d3c61f05ab7e248)

/* When its queue of signals is full, a process gets SIGIO in the place of a perf event's signal, and dies of it. Each
   of our timers also takes a place in that queue. So the agent needs `ulimit -i` to be at least this. */
enum { LC_FEWEST_PENDING_SIGNALS = 2048 };

typedef enum {
    LC_AGENT_STARTING,
    LC_AGENT_SAMPLING,
    /* It has stayed out. */
    LC_ABSENT_NOT_LOADED,
    LC_ABSENT_MUSL,
    LC_ABSENT_NO_SESSION,
    LC_ABSENT_EMULATED,
    LC_ABSENT_TRACED,
    LC_ABSENT_INHERITED_FILTER,
    LC_ABSENT_FEW_SIGNALS,
    LC_ABSENT_OLD_LIBC,
    LC_ABSENT_UNSEEN_FILTER,
    LC_ABSENT_UNSEEN_STACK,
    LC_ABSENT_FOR_RUNTIME, /* plus an lc_runtime_id */
    /* It has stopped. */
    LC_STOPPED_BY_FILTER = LC_ABSENT_FOR_RUNTIME + LC_RUNTIME_COUNT,
    LC_STOPPED_BY_UNSEEN_FILTER,
    LC_STOPPED_BY_FEW_SIGNALS,
    LC_STOPPED_BY_DISARMING_STACK,
    LC_AGENT_STATES
} lc_agent_state;

typedef struct {
    uint64_t signature;
    _Atomic uint64_t state;
} lc_presence;

/* To follow a program's name, as in "uses musl". NULL where the agent is not absent. */
const char *lc_why_absent(lc_agent_state state);

#endif
