/* What the commands that read a profile have in common. */
#ifndef LC_CLI_READING_H
#define LC_CLI_READING_H

#include "cli/commands.h"
#include "ui/text/draw.h"

typedef struct {
    const lc_arguments *arguments;
    lc_selection selection;
    lc_summary summary;
    lc_terminal terminal; /* standard output */
    bool shows_findings;  /* set by a command whose text does, so that the advice does not repeat them */
} lc_reading;

/* The one that was named, or else the default if it exists. */
const char *lc_profile_path(const lc_arguments *arguments, lc_error *error);

/* Loads the profile, applies the query, says its warnings, and calls `show`. Returns the exit status. */
int lc_read_and_show(const lc_arguments *arguments, bool (*show)(lc_reading *reading, lc_error *error));

/* Fails if any write to standard output has. */
bool lc_flush_output(lc_error *error);

/* As lc_open_profile. */
lc_profile *lc_load_with_progress(const char *path, bool totals_only, lc_error *error);

/* --limit, or else all rows for JSON and `usual` for people. */
size_t lc_reading_limit(const lc_reading *reading, size_t usual);

/* Goes before a view in text. False if there is nothing to draw. */
bool lc_reading_start_text(lc_reading *reading);
/* Goes after a view or an export: the caveats for people, or the notes on standard error for programs. */
void lc_reading_finish(lc_reading *reading);

/* As lc_read_and_show, but a profile with a heap to chart keeps the time of each sample. */
int lc_read_and_chart(const lc_arguments *arguments, bool (*show)(lc_reading *reading, lc_error *error));
/* The same, and a parallel program also gets the metric `elapsed`. */
int lc_read_and_report(const lc_arguments *arguments, bool (*show)(lc_reading *reading, lc_error *error));
/* Reads the file anew with those times, if `totals` lacks them and needs them. Otherwise NULL. The caller frees it. */
lc_profile *lc_reload_for_report(const lc_profile *totals, const char *path);

#endif
