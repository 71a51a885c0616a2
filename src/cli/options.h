/* The one table of options. Parsing, help and the checkboxes of `serve` derive from it. */
#ifndef LC_CLI_OPTIONS_H
#define LC_CLI_OPTIONS_H

#include "answer/query_parser.h"
#include "cli/arguments.h"
#include "ui/serve/checkbox.h"

/* A command takes the options of the groups that it names. */
enum {
    LC_OPTIONS_ATTACH = 1 << 0,
    LC_OPTIONS_RECORD = 1 << 1,
    LC_OPTIONS_MERGE = 1 << 2,
    LC_OPTIONS_SERVE = 1 << 3,
    LC_OPTIONS_TOP = 1 << 4,
    LC_OPTIONS_QUICKFIX = 1 << 5,
    LC_OPTIONS_DIFF = 1 << 6,
    LC_OPTIONS_TREE = 1 << 7,
    LC_OPTIONS_SUBJECT = 1 << 8,
    LC_OPTIONS_ORDER = 1 << 9,
    LC_OPTIONS_SOURCE = 1 << 10,
    LC_OPTIONS_LINT = 1 << 11,
    LC_OPTIONS_EXPORT = 1 << 12,
    LC_OPTIONS_HTML = 1 << 13,
    LC_OPTIONS_QUERY = 1 << 14,
    LC_OPTIONS_ROWS = 1 << 15,
    LC_OPTIONS_JSON = 1 << 16,
    LC_OPTIONS_SHELL = 1 << 17,
    LC_OPTIONS_HELP = 1 << 18,
    LC_OPTIONS_AGENT = 1 << 19, /* marks those of recording that need the agent */
};

typedef struct lc_option lc_option;
struct lc_option {
    const char *name;
    char letter;       /* or 0 */
    unsigned groups;   /* LC_OPTIONS_… */
    const char *value; /* what help calls its value, or NULL if it takes none; `[=…]` if it may be left out */
    const char *help;
    bool (*set)(const lc_option *option, const char *value, lc_arguments *arguments, lc_error *error);
    size_t target;               /* for `set`: the offset of a field */
    lc_choices *choice;          /* or NULL, if any value will do */
    const lc_checkbox *checkbox; /* or NULL, if the page does not offer it */
};

/* Ends with a row that has no name. */
extern const lc_option lc_options[];

static inline bool lc_option_needs_value(const lc_option *option) {
    return option->value && option->value[0] != '[';
}

lc_arguments lc_default_arguments(void);

#endif
