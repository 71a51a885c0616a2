/* The report that follows a recording. */
#ifndef LC_CLI_COMMANDS_REPORT_H
#define LC_CLI_COMMANDS_REPORT_H

#include "model/profile.h"

/* Prints my costliest lines, the profile's notes and what else fell short, on standard error. The samples may be
   `totals_only`. `saved_to` is NULL if the profile could not be saved. */
void lc_print_report(const lc_profile *profile, const char *saved_to);

#endif
