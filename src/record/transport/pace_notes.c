#include "record/transport/pace_notes.h"

#define NOTABLE_TIME (50 * LC_MILLISECOND)

enum { NOTABLE_PERCENT = 5 };

/* 0 if it is too little to speak of. */
static int percent_of_run(const lc_profile *profile, int64_t time) {
    int percent = time < NOTABLE_TIME ? 0 : (int)(100 * time / LC_MAX(profile->info.cpu_time, time));
    return percent < NOTABLE_PERCENT ? 0 : percent;
}

void lc_add_pace_notes(lc_profile *profile, const lc_pace *pace) {
    int in_step = percent_of_run(profile, pace->time_in_step);
    if (in_step)
        lc_profile_add_note(
            profile,
            "The shares are not sure: for %d%% of the time the program kept step with the kernel's "
            "tick, and could not be sampled at random moments: tracing was refused, or every processor was busy.",
            in_step);
    int unplaced = percent_of_run(profile, pace->unplaced_time);
    if (unplaced)
        lc_profile_add_note(profile,
                            "The shares are not sure: %d%% of the time was in the kernel, and is left out because the "
                            "calls that caused it were not seen.",
                            unplaced);
    int dense = percent_of_run(profile, pace->time_in_dense_calls);
    if (dense)
        lc_profile_add_note(profile,
                            "%d%% of the time was in system calls too frequent to time well. Its total is right, but "
                            "how it is shared among the lines that make them is not sure.",
                            dense);
}
