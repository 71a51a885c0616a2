#include "cli/report.h"

#include "cli/message.h"

void lc_print_report(const lc_profile *profile, const char *saved_to) {
    for (size_t i = 0; i < profile->notes.count; i++) lc_say("%s", lc_profile_text(profile, profile->notes.items[i]));
    if (saved_to) lc_say("saved to %s", saved_to);
}
