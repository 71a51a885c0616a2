/* The command or code that was typed in the page's box, and the command line that records it. */
#ifndef LC_UI_SERVE_INPUT_H
#define LC_UI_SERVE_INPUT_H

#include "base/error.h"
#include "runtimes/rules.h"

enum { LC_LONGEST_INPUT = 32 * 1024 };

/* A checkbox of the page. */
typedef struct {
    const char *name; /* in the request, and as a keyword of @profview */
    const char *flag; /* of `linecost run` */
    const char *label, *help;
} lc_extra;

/* Ends with a row that has no name. */
extern const lc_extra lc_extras[];

typedef struct {
    const char *text;
    const lc_runtime_rules *language; /* of the code; or NULL for a command */
    unsigned extras;                  /* a bit for each row of lc_extras */
} lc_box_input;

/* The words, in the arena, of a command that records the input as `profile`. Code is saved beside that. */
char **lc_box_input_command(const lc_box_input *input, const char *profile, lc_arena *arena, lc_error *error);

#endif
