/* All that the agent exports: recording a running process that has loaded it with dlopen. Not signal-safe.
   Unless it says otherwise, each function returns NULL, or a message that names the cause and is valid until the next
   call. */
#ifndef LC_AGENT_LATE_H
#define LC_AGENT_LATE_H

#include <stdbool.h>
#include <stddef.h>

#define LC_EXPORTED __attribute__((visibility("default")))

/* Starts a recorder and samples every thread. `linecost` is the executable's path, and `options` are those of
   `linecost run`, ending with NULL. */
LC_EXPORTED const char *linecost_start(const char *linecost, const char *const *options);

/* Returns once the file holds all that has been sampled so far. The recording goes on. */
LC_EXPORTED const char *linecost_flush(void);

/* Returns once the file is complete. Another recording may then be started. */
LC_EXPORTED const char *linecost_stop(void);

/* Returns the name of the recording that this process is in, whoever started it, or NULL. */
LC_EXPORTED const char *linecost_session(void);

/* Samples every thread into a recording that another process on this machine started, until that one stops it. */
LC_EXPORTED const char *linecost_join(const char *session);

/* Offers the text that was compiled under a name, such as a line typed at a prompt. The profile stores it, in place of
   any file, if a sample runs through it. With `uncertain`, readers are warned that lines may have moved. */
LC_EXPORTED const char *linecost_add_source(const char *name, const char *text, size_t length, bool uncertain);

/* While this is on, what the calling Julia task allocates is not recorded. It needs no recording. */
LC_EXPORTED void linecost_ignore_allocations(bool ignore);

#endif
