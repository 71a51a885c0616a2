/* Adds a note to the profile if the samples may be biased, because the program kept step with the timer that took them.
 */
#ifndef LC_RECORD_TRANSPORT_PACE_NOTES_H
#define LC_RECORD_TRANSPORT_PACE_NOTES_H

#include "model/profile.h"
#include "wire/pace.h"

/* After sampling has ended, and the profile has its `cpu_time`. */
void lc_add_pace_notes(lc_profile *profile, const lc_pace *pace);

#endif
