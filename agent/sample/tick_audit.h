/* Whether the kernel's ticks sample one thread fairly. Pure arithmetic. Zeroed to start with.

   Ticks come at fixed times of the wall clock. A thread that paces itself by that clock meets them at the same points
   of its loop every time, or never. That shows in three ways: it meets too many or too few for the time that it uses,
   it wakes for every fifth tick or so and for no other, or they find it in other places than perf's signals do. */
#ifndef LC_AGENT_SAMPLE_TICK_AUDIT_H
#define LC_AGENT_SAMPLE_TICK_AUDIT_H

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
    /* Its rounds of work seem to begin every `length` ticks from tick number `anchor`. */
    struct {
        int64_t last_tick, last_start, anchor, length;
        float last_used;
        int32_t score;
    } rounds;
    /* The latest ticks that found it at about one depth of its stack, and how many of them found it reading the clock.
     */
    struct {
        uint64_t stack_pointer;
        uint32_t ticks, clock_readings;
    } streak;
} lc_tick_audit;

void lc_audit_add_time(lc_tick_audit *audit, float used, float of_which_in_kernel);
/* `number` counts ticks on the wall clock, and `used` is the thread's time since the last that it met, in ticks. */
void lc_audit_add_tick(lc_tick_audit *audit, int64_t number, float used);
/* `frames` are those of a sample in user code, innermost first. */
void lc_audit_add_place(lc_tick_audit *audit, const uint64_t *frames, uint32_t count, bool by_tick);

/* For each tick of a thread that has no perf. */
void lc_audit_add_tick_place(lc_tick_audit *audit, uint64_t stack_pointer, bool reads_clock);

/* Whether there is reason to sample the thread in another way. It needs less evidence than the next. */
bool lc_audit_suspects_step(const lc_tick_audit *audit);
/* Whether the thread keeps step, by the two signs that need no perf. */
bool lc_audit_finds_step(const lc_tick_audit *audit);
/* Whether the thread has notable time in system calls, and the ticks cannot be trusted to say in which. */
bool lc_audit_misses_calls(const lc_tick_audit *audit);

#endif
