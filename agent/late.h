/* All that the agent exports: recording a running process that has loaded it with dlopen. Not signal-safe.
   Each function returns NULL, or a message that names the cause and is valid until the next call. */
#ifndef LC_AGENT_LATE_H
#define LC_AGENT_LATE_H

#define LC_EXPORTED __attribute__((visibility("default")))

/* Starts a recorder and samples every thread. `linecost` is the executable's path, and `options` are those of
   `linecost run`, ending with NULL. */
LC_EXPORTED const char *linecost_start(const char *linecost, const char *const *options);

/* Returns once the file holds all that has been sampled so far. The recording goes on. */
LC_EXPORTED const char *linecost_flush(void);

/* Returns once the file is complete. Another recording may then be started. */
LC_EXPORTED const char *linecost_stop(void);

#endif
