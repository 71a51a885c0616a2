/* What the commands that write a file from profiles have in common. A path of "-" is a standard stream. */
#ifndef LC_CLI_WRITING_H
#define LC_CLI_WRITING_H

#include "cli/arguments.h"
#include "os/output.h"

/* Fails if writing an export or a page at `path` would destroy an input, a recording or a file of the user's. */
bool lc_check_export_path(const lc_arguments *arguments, const char *path, lc_error *error);

/* Leaves out those who may not read the profile's file, `input`, or one of its sources. */
void lc_narrow_to_input(lc_readers *readers, const lc_profile *profile, const char *input, const char *output);
/* For a file that the shell has made. Call it before writing. */
void lc_restrict_standard_output(lc_readers readers);

#endif
