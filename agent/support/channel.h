/* The agent's end of the session: attaching to it, and sending records. Sending is signal-safe. */
#ifndef LC_AGENT_SUPPORT_CHANNEL_H
#define LC_AGENT_SUPPORT_CHANNEL_H

#include "wire/records.h"
#include "wire/session.h"

/* Attaches to the session with this "SEGMENT:TOKEN". False if it is over, or is not this build's. */
bool lc_channel_open(const char *name);
/* No thread may be using the session any more. */
void lc_channel_close(void);
/* The same, but stays attached, so that a recording that this process started can still be stopped. */
void lc_channel_leave(void);

/* NULL when the channel is closed. It stays valid between lc_thread_enter and lc_thread_leave, and under the lock. */
lc_session *lc_channel_session(void);
/* LINECOST_SESSION=… for a child, or NULL when nothing is being recorded. Any thread may ask at any time. */
const char *lc_channel_variable(void);

/* Keeps the session for a thread that cannot enter. False if the channel is closed; otherwise unpin it soon. */
bool lc_channel_pin(void);
void lc_channel_unpin(void);

/* Announces this process as a new image, whose threads and code have all yet to be announced. */
void lc_channel_begin_image(const char *command);
/* For a program that began before the agent came: when, in ns since 1970. */
void lc_channel_set_start_time(int64_t time);
/* In a parallel job, or else -1. A forked child keeps it. */
void lc_channel_set_rank(int32_t own);
int32_t lc_channel_rank(void);
/* The current image's serial number, or 0 when the channel is closed. */
uint32_t lc_channel_image(void);
/* False in a child that was made without the fork handlers, as by vfork or clone, and once the agent has stopped. */
bool lc_channel_is_own_process(void);
/* Whether our pids and tids name other processes where the recorder runs. */
bool lc_channel_has_foreign_ids(void);

/* A record of `size` bytes with its head filled in, or NULL if the ring is full. Pass it to lc_channel_send. */
void *lc_channel_reserve(lc_wire_type type, size_t size, uint32_t tid);
/* The same, but gives a living recorder a moment to make room. For records that samples depend on. */
void *lc_channel_reserve_patiently(lc_wire_type type, size_t size, uint32_t tid);
/* Waits until half of the ring is free, for as long as the recorder lives. The other half is for those who cannot. */
void lc_channel_wait_for_room(void);
/* Waits until the recorder has read all that was sent, unless it has died or stands still for ten seconds. */
void lc_channel_wait_until_read(void);
void lc_channel_send(void *record);

/* Waits until the recorder has named and written all that was sent. False if it died, or took longer than the limit. */
bool lc_channel_flush(int64_t nanoseconds);

/* For messages: the name of the file that was run. Unlike argv[0] it is never a title, which may hold a secret. */
const char *lc_program_name(void);

#endif
