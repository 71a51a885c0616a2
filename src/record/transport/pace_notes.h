/* What the user is told where the moments of the samples could not be made fair. */
#ifndef LC_RECORD_TRANSPORT_PACE_NOTES_H
#define LC_RECORD_TRANSPORT_PACE_NOTES_H

#include "model/profile.h"
#include "wire/pace.h"

/* After sampling has ended, and the profile has its `cpu_time`. */
void lc_add_pace_notes(lc_profile *profile, const lc_pace *pace);

#endif
