/* The thread that talks to Tracy clients. It answers at once, so that a program's exit does not wait for the builder.
 */
#ifndef LC_RECORD_TRACY_CAPTURE_H
#define LC_RECORD_TRACY_CAPTURE_H

#include "record/tracy/importer.h"
#include "record/tracy/link.h"
#include "wire/tracy.h"

typedef struct lc_tracy_capture lc_tracy_capture;

/* For a program that is about to start: it captures one client after another. It sets the variables that the program
   is to inherit, the runtimes' `switches` among them. `origin` is the profile's time 0 on CLOCK_MONOTONIC.
   `shared` outlives it. */
lc_tracy_capture *lc_tracy_capture_for_command(lc_tracy_settings *shared, int64_t origin, const char *switches,
                                               lc_error *error);
/* For one client that is running. It takes over the socket. */
lc_tracy_capture *lc_tracy_capture_of(const lc_tracy_link *link);

/* False if no thread can be started. */
bool lc_tracy_capture_start(lc_tracy_capture *capture);
/* Whether the client that was running has gone. */
bool lc_tracy_capture_is_over(const lc_tracy_capture *capture);
/* Takes what is on its way, lets the client go, and waits for the thread. */
void lc_tracy_capture_stop(lc_tracy_capture *capture);

/* The next batch, if it arrived before that time on CLOCK_MONOTONIC. */
bool lc_tracy_capture_take(lc_tracy_capture *capture, int64_t before, lc_tracy_batch *batch);

/* After it has stopped, notes the clients that it could not capture. */
void lc_tracy_capture_note(const lc_tracy_capture *capture, lc_profile *profile);
/* After the last batch is taken, or if it never started. */
void lc_tracy_capture_free(lc_tracy_capture *capture);

#endif
