/* One recording: its shared memory, its file, and the threads that carry records from the one to the other.
   Create it, let the program start, begin it, and end it when the program is done, all on one thread. */
#ifndef LC_RECORD_RECORDING_H
#define LC_RECORD_RECORDING_H

#include "model/profile.h"
#include "record/options.h"
#include "record/output/destination.h"
#include "record/transport/segment.h"

typedef struct {
    /* Between `begin` and `end` it belongs to the recording's own thread. Its samples are totals only. */
    lc_profile *profile;
    lc_segment segment;
    lc_destination output;
    bool use_perf, perf_is_required;
    int64_t peak_resident; /* bytes, of the largest process; the caller sets it before `end`, if it knows */
    lc_ending_kind ending; /* likewise, with its code */
    uint32_t ending_code;
    bool saved;                     /* after `end`: the file holds all of the profile */
    struct lc_tracy_capture *tracy; /* or NULL. With LC_TRACY_ALONE, the caller sets it before `begin`. */

    /* After `attach`: a thread that sees a blocked call of the program's through. Join it before the process ends. */
    bool has_lingering_thread;
    pthread_t lingering_thread;
    struct lc_recording_work *work;
} lc_recording;

/* Told that the recording of a running process has begun. */
typedef void lc_on_start(const lc_recording *recording, pid_t pid);

/* After a failure there is nothing to free. */
bool lc_recording_create(lc_recording *recording, const lc_record_options *options, lc_error *error);
/* `pid` is the program's, for the name of the file. It writes the header, so that a full disk is found before the
   program runs, and a file that takes the previous one's place always opens. */
bool lc_recording_open_output(lc_recording *recording, pid_t pid, lc_error *error);

/* Keeps the command's line, which must be free of secrets. Call it before `begin`. */
void lc_recording_set_command(lc_recording *recording, const char *line);

/* From here on nothing fails: what goes wrong becomes a note in the profile. It starts threads, which inherit the
   caller's signal mask. */
void lc_recording_begin(lc_recording *recording);
/* Takes over the text, which joins the profile's notes at the end. */
void lc_recording_add_note(lc_recording *recording, char *text);
/* `cpu_time` is the program's by the kernel's count, in ns, or 0 if that is not known. */
void lc_recording_end(lc_recording *recording, int64_t cpu_time);

void lc_recording_free(lc_recording *recording);

#endif
