/* What the recorder does when its own memory runs out: it stops sampling, and leaves the file as it was last saved. The
   program goes on, and `run` still ends as the program does. The state is global, since a process has one recording. */
#ifndef LC_RECORD_OUT_OF_MEMORY_H
#define LC_RECORD_OUT_OF_MEMORY_H

#include "record/launch/child.h"
#include "record/recording.h"

/* Call it on the main thread, once the output is open. `child` is NULL for a program that we did not start, and the
   recorder then exits with status 1. Both must last until the program's end is noted, or else until we exit. */
void lc_handle_out_of_memory(const lc_recording *recording, lc_child *child);

/* From now on, running out of memory ends the process as the program ended. If it has run out already, so does this. */
void lc_out_of_memory_note_ending(lc_ending ending);

#endif
