/* Recording a Tracy client that is already running, here or on another machine. */
#ifndef LC_RECORD_TRACY_ATTACH_H
#define LC_RECORD_TRACY_ATTACH_H

#include "record/recording.h"

/* As lc_record_process, for the client at HOST:PORT. The recording was created with LC_TRACY_ALONE. */
bool lc_record_tracy_client(lc_recording *recording, const char *address, int64_t duration, lc_on_start *on_start,
                            lc_error *error);

#endif
