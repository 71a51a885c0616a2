/* The command line, parsed. Its texts point into argv. */
#ifndef LC_CLI_ARGUMENTS_H
#define LC_CLI_ARGUMENTS_H

#include "format/format.h"
#include "format/lint.h"
#include "query/query.h"
#include "record/options.h"

typedef struct {
    char **operands; /* what is left after the options; ends with NULL, as exec wants it */
    int operand_count;
    bool help;

    const char *output;       /* NULL unless it was given */
    lc_record_options record; /* without the four fields that lc_record_options_from fills in */
    bool quiet;
    bool tui;
    bool tracy;
    const char *refused; /* the name of an option that the command takes only to refuse it, or NULL */
    int64_t duration;    /* ns, or 0 for no limit */

    uint16_t port; /* 0 for any */
    bool open, has_session;

    lc_query query;
    bool needs_times; /* of each sample, even where the query does not */
    bool limit_given;
    bool json, quickfix;
    const char *shell;
    bool top_down, invert;
    bool no_source, viewer;
    const char *source_file;
    const char *subject; /* --of */
    bool guards;         /* --fail-above was given */
    double fail_above;   /* percent */
    const lc_file_format *format;
    LC_ARRAY(const char *) lint_files;
    lc_lint lint; /* what those say; read before the command runs */

    lc_arena arena; /* for texts that are not argv's */
} lc_arguments;

#endif
