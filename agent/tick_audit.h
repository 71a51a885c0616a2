/* Whether the kernel's ticks sample one thread fairly. Pure arithmetic. Zeroed to start with.

   Ticks come at fixed times of the wall clock. A thread that paces itself by that clock meets them at the same points
   of its loop every time, or never. That shows in two ways: it meets too many or too few for the time that it uses, or
   they find it in other places than perf's randomly timed signals do. */
#ifndef LC_AGENT_TICK_AUDIT_H
#define LC_AGENT_TICK_AUDIT_H

#include <stdbool.h>
#include <stdint.h>

typedef enum { LC_TICK_IN_USER_CODE, LC_TICK_IN_CALL, LC_TICK_IN_FAULT, LC_TICK_KINDS } lc_tick_kind;

enum { LC_AUDIT_SCALES = 2, LC_AUDIT_BINS = 64 };

/* Everything in it is halved now and then, so that it follows a thread whose behaviour changes. */
typedef struct {
    float used, used_in_kernel, ticks[LC_TICK_KINDS]; /* all in ticks */
    /* How often a signal found the thread at a place, for coarse and for fine places, hashed into bins. */
    struct {
        float by_tick, by_perf;
    } places[LC_AUDIT_SCALES][LC_AUDIT_BINS];
    uint32_t places_seen;
    bool places_agree, places_differ; /* neither, while the evidence is weak */
} lc_tick_audit;

void lc_audit_add_time(lc_tick_audit *audit, float used, float of_which_in_kernel);
/* `frames` are those of a sample in user code, innermost first. */
void lc_audit_add_place(lc_tick_audit *audit, const uint64_t *frames, uint32_t count, bool by_tick);

/* Whether the thread meets too many or too few ticks in all. */
bool lc_audit_miscounts(const lc_tick_audit *audit);
/* Whether the thread has notable time in system calls, and the ticks cannot be trusted to say in which. */
bool lc_audit_misses_calls(const lc_tick_audit *audit);

#endif
