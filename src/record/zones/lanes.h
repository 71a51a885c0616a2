/* Reads the lanes: the buffers in shared memory to which each thread writes its zone events (wire/zones.h). After it is
   made, a reader serves the drain's thread alone. */
#ifndef LC_RECORD_ZONES_LANES_H
#define LC_RECORD_ZONES_LANES_H

#include "base/buffer.h"
#include "base/error.h"
#include "wire/zones.h"

typedef struct lc_lane_reader lc_lane_reader;

/* Creates the lanes' segments, and fills in the settings. */
lc_lane_reader *lc_lane_reader_new(lc_zone_settings *settings, const char *switches, lc_error *error);
void lc_lane_reader_free(lc_lane_reader *reader);

/* Notes how far each lane is written, and which have lost their threads. Returns a time, on CLOCK_MONOTONIC, before
   which nothing more will begin or end. */
int64_t lc_lanes_mark(lc_lane_reader *reader);

/* These add LC_WIRE_EVENTS records to a batch's: as far as was marked, and as far as an agent asks. */
void lc_lanes_read_marked(lc_lane_reader *reader, lc_buffer *records);
void lc_lanes_read_asked(lc_lane_reader *reader, lc_wire_lane asked, lc_buffer *records);

#endif
