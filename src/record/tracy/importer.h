/* Writes Tracy's events into a profile, and tells samples which of Tracy's zones they were taken in. It runs on the
   thread that builds the profile.

   These events come later than the program's own zones, so they have a zone builder of their own. A sample passes
   through the first zone builder, waits here until it is known which fiber its thread was running, and then passes
   through the second. */
#ifndef LC_RECORD_TRACY_IMPORTER_H
#define LC_RECORD_TRACY_IMPORTER_H

#include "record/tracy/clock.h"
#include "record/tracy/stream.h"
#include "record/zones/zone_builder.h"

/* A client's batches come in order, and one client's last comes before another's first. */
typedef struct {
    lc_tracy_stream *stream; /* until the last batch, only its welcome may be read */
    lc_tracy_events events;
    lc_tracy_scale scale;
    int64_t arrived_at;  /* CLOCK_MONOTONIC */
    int64_t quiet_until; /* the profile's time: no event before it is still to come; or 0 */
    bool is_ours;        /* we started the program, and sample it */
    bool is_last;
} lc_tracy_batch;

typedef struct lc_tracy_importer lc_tracy_importer;

/* The first four outlive the importer. `switches` is the first zone builder's. */
lc_tracy_importer *lc_tracy_importer_new(lc_profile *profile, lc_samples *samples, lc_zone_builder *first,
                                         const char *switches, bool takes_allocations);
/* Every sample from before the batch arrived should have come through the first zone builder. It frees the events, and
   with the last batch the stream. */
void lc_tracy_importer_add(lc_tracy_importer *importer, lc_tracy_batch *batch);
/* Lets go of the samples that no client can speak for: while none is connected, those older than a few seconds. */
void lc_tracy_importer_pass_time(lc_tracy_importer *importer, int64_t time);
/* After a last batch, and before the first zone builder is closed. Returns the latest time that it has seen. */
int64_t lc_tracy_importer_close(lc_tracy_importer *importer);

#endif
