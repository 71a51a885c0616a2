/* Keeps the calls between ranks that agents report. */
#ifndef LC_RECORD_BUILD_COMMUNICATIONS_H
#define LC_RECORD_BUILD_COMMUNICATIONS_H

#include "record/build/image.h"
#include "wire/communication.h"

/* Times are counted from `origin` on CLOCK_MONOTONIC. */
void lc_add_communication(lc_profile *profile, lc_samples *samples, const lc_image *in, int64_t origin,
                          const lc_wire_communication *record);

#endif
