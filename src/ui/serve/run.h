/* The latest run that was started from the page's box: a command under a supervisor process, or code in the Julia
   session that started the server. Only one runs at a time. */
#ifndef LC_UI_SERVE_RUN_H
#define LC_UI_SERVE_RUN_H

#include <stdint.h>

#include "ui/serve/console.h"
#include "ui/serve/current_profile.h"
#include "ui/serve/input.h"
#include "ui/serve/supervisor.h"

typedef enum {
    LC_RUN_NONE,
    LC_RUN_WAITING, /* for a session that is busy with something else */
    LC_RUN_RUNNING,
    LC_RUN_DONE,
    LC_RUN_STOPPED,
    LC_RUN_FAILED,
} lc_run_phase;

/* A zeroed run is none. It owns its texts. */
typedef struct {
    unsigned number;
    lc_run_phase phase;
    char *text;
    const lc_runtime_rules *language; /* as in its input */
    bool in_session;
    unsigned extras; /* as in lc_box_input */
    unsigned stops;  /* how often Stop was asked for */
    int64_t started_at, ended_at;
    char *profile;  /* NULL until it is known */
    char *message;  /* why it failed, or why nothing new is shown; or NULL */
    bool is_unseen; /* it failed, and left a profile that is not shown */
    uint64_t samples;
    lc_follower follower; /* of the profile */
    unsigned serial;      /* of the profile that was shown when it ended, or of its own since */

    lc_console console;
    lc_supervisor supervisor;
    bool is_evaluating;  /* the session is in the box's code, so a signal would reach that and nothing else */
    unsigned interrupts; /* signals still to send to the session, unless it answers first */
    int64_t next_interrupt;
} lc_run;

static inline bool lc_run_is_active(const lc_run *run) {
    return run->phase == LC_RUN_WAITING || run->phase == LC_RUN_RUNNING;
}

/* Whether another profile has come since it ended, so that its outcome says nothing about what is shown. */
static inline bool lc_run_is_outdated(const lc_run *run, const lc_current_profile *current) {
    return !lc_run_is_active(run) && run->serial != current->serial;
}

/* The run must not be active. */
bool lc_run_start(lc_run *run, const lc_box_input *input, bool has_session, lc_error *error);
void lc_run_stop(lc_run *run);
/* Brings `samples` up to date, unless that was done too recently. */
void lc_run_count_samples(lc_run *run);

/* These two may end the run, and then show its profile unless it failed. The first is for a supervisor that has ended.
 */
void lc_run_collect(lc_run *run, lc_current_profile *current);
void lc_run_handle_message(lc_run *run, lc_current_profile *current, const char *word, const char *body);
/* Shows the profile of a run that has ended. */
bool lc_run_show(lc_run *run, lc_current_profile *current, lc_error *error);

/* Sends the session a signal if one is due. */
void lc_run_interrupt(lc_run *run);
/* Ends a command that is running, and waits for it. */
void lc_run_free(lc_run *run);

#endif
