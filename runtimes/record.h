/* What a runtime adds to a recording, apart from names. A runtime that needs any of it defines one of these in
   runtimes/NAME/record/. Every field may be left zero. */
#ifndef LC_RUNTIMES_RECORD_H
#define LC_RUNTIMES_RECORD_H

#include "base/error.h"
#include "model/profile.h"
#include "record/build/metrics/block_sizes.h"
#include "runtimes/runtime.h"
#include "wire/session.h"

enum { LC_LONGEST_SUBSYSTEM = 64 };

/* What to do about a finding in machine code, in the terms of one language. Each is one or two sentences. Where one is
   NULL, the language has no cure that is sure to help, and that finding is not made. */
typedef struct {
    const char *loop_order;      /* a loop jumps through an array by long strides */
    const char *padding;         /* threads write to one cache line */
    const char *reduction;       /* a sum of floats may not be reordered */
    const char *product;         /* nor may a product */
    const char *extreme;         /* nor a search for the largest or smallest */
    const char *reduction_done;  /* no cure, but the text in a loop's header which shows those to have been tried */
    const char *maths_call;      /* a call of `exp` or the like */
    const char *sine_and_cosine; /* comes before that, if the compiler has joined those two into one call */
    const char *square_root;     /* it is guarded by a call, which sets errno */
    const char *not_vectorised;  /* for no reason that the code shows */
    const char *baseline;        /* follows another cure: how to build for this processor */
    const char *bounds_check;
    const char *parallel_reduction; /* for a loop that already has a directive for threads */
    const char *parallel_header;    /* no cure, but the text in a loop's header which is such a directive */
    const char *subnormal;
    const char *unoptimised;
} lc_cures;

/* What a recording must hold if one feature works: the cost that is under all of the patterns lies in a range. */
typedef struct {
    const char *feature, *metric, *patterns[2];
    double least, most;
} lc_known_answer;

/* A short program, to be recorded with waits, allocations and zones. */
typedef struct {
    char *const *command;
    const lc_known_answer *answers; /* the last is zero */
} lc_known_program;

/* A lock of a runtime's own. The agent can tell which one a task waits for only while that is in the lock's queue. */
typedef enum { LC_NO_LOCK, LC_SPIN_LOCK, LC_QUEUED_LOCK } lc_lock_kind;

typedef struct {
    /* For `linecost doctor`: says what is installed, and returns whether that can be profiled. */
    bool (*check_installation)(lc_error *finding);
    const char *installation_advice;
    const lc_known_program *known_program; /* which it then runs */

    /* A better name for a process that the runtime starts for a job of its own, or 0. */
    lc_string (*label_process)(lc_profile *profile, const char *name, const char *command);

    /* Unless inference is switched off, before the program starts. */
    bool (*request_lint)(lc_session *session, lc_error *error);
    /* An agent waits to hear what inference is due, and all that it has sent is in the profile. */
    void (*answer_lint)(lc_session *session, const lc_profile *profile);
    /* From the samples so far. It is called again as they grow, and then adds only those that are new. */
    void (*add_findings)(lc_profile *profile, const lc_block_sizes *sizes);
    /* The program has ended, and the profile has its duration. The place for notes on what fell short. */
    void (*on_end)(const lc_session *session, lc_profile *profile);

    const lc_cures *cures;
    /* Parts of the names of its library's functions that, once inlined, hold the call that reports a bad index. */
    const char *const *bounds_checks;

    /* The kind of lock that a task with this stack is waiting for. */
    lc_lock_kind (*awaited_lock)(const lc_profile *profile, lc_stack_id stack);
    const struct lc_threading_runtime *threading; /* record/build/stacks/runtime_calls.h */

    const char *zone_macro; /* with which its users mark a zone */

    /* For a runtime that has zones of its own, and sends them with a Tracy client. */
    /* The subsystem that one of its zones belongs to, which may be written to `room`; or NULL for the user's zones. */
    const char *(*subsystem_of_zone)(const char *zone, const char *file, char room[LC_LONGEST_SUBSYSTEM]);
} lc_runtime_recorder;

/* By lc_runtime_id; NULL for a runtime that has no such part. */
extern const lc_runtime_recorder *const lc_recorder_of[LC_RUNTIME_COUNT];

#endif
