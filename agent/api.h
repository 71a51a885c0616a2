/* All that the agent exports: recording a running process that has loaded it with dlopen. Not signal-safe.
   Unless it says otherwise, each function returns NULL, or a message that names the cause and is valid until the next
   call. */
#ifndef LC_AGENT_API_H
#define LC_AGENT_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "agent/support/compiler.h"

/* Starts a recorder and samples every thread. `linecost` is the executable's path, and `options` are those of
   `linecost run`, ending with NULL. */
LC_EXPORTED const char *linecost_start(const char *linecost, const char *const *options);

/* Returns once the file holds all that has been sampled so far. The recording goes on. */
LC_EXPORTED const char *linecost_flush(void);

/* Returns once the file is complete. Another recording may then be started. */
LC_EXPORTED const char *linecost_stop(void);

/* Returns where the file was after the last start, flush or stop. That is not the name that was asked for while an
   earlier recording or another run has it. */
LC_EXPORTED const char *linecost_path(void);

/* Returns the name of the recording that this process is in, whoever started it, or NULL. */
LC_EXPORTED const char *linecost_session(void);

/* Samples every thread into a recording that another process on this machine started, until that one stops it. */
LC_EXPORTED const char *linecost_join(const char *session);

/* Offers the text that was compiled under a name, such as a line typed at a prompt. The profile stores it, in place of
   any file, if a sample runs through it. With `uncertain`, readers are warned that lines may have moved. */
LC_EXPORTED const char *linecost_add_source(const char *name, const char *text, size_t length, bool uncertain);

/* Says where the lines of one function's definition are now, in a file that was edited after it was compiled. Later
   samples get those numbers. `pairs` has `count` times a compiled line and its current one, in rising order. */
LC_EXPORTED const char *linecost_move_lines(const char *file, const char *function, const uint32_t *pairs,
                                            size_t count);

/* While this is on, what the calling Julia task allocates is not recorded. It needs no recording. */
LC_EXPORTED void linecost_ignore_allocations(bool ignore);

/* For a worker that has joined a recording which is about to stop: if its share of dispatch calls for inference, ends
   its sampling and sends the findings. */
LC_EXPORTED void linecost_infer(void);

/* Zones, for the Julia package. They need no recording, and return no message.
   The first gives the address of 32 bits that are 0 while zones are not being recorded. */
LC_EXPORTED const void *linecost_zone_image(void);
/* Returns a handle. It holds while its upper half equals those 32 bits. Its lower half is 0 if the subsystem is off. */
LC_EXPORTED uint64_t linecost_zone_announce(const char *subsystem, const char *name, const char *file, uint32_t line,
                                            bool is_call);
/* Returns what to end it with, or 0. A size of NaN is none. */
LC_EXPORTED uint64_t linecost_zone_begin(uint64_t handle, double size);
/* For the zone that has just begun. An empty text is none, and so is a negative colour. */
LC_EXPORTED void linecost_zone_describe(const char *text, size_t length, int32_t rgb);
LC_EXPORTED void linecost_zone_end(uint64_t zone);

#endif
