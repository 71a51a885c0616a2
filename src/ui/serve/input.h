/* The command or code that was typed in the page's box, and the command line that records it. */
#ifndef LC_UI_SERVE_INPUT_H
#define LC_UI_SERVE_INPUT_H

#include "base/error.h"
#include "runtimes/rules.h"
#include "ui/serve/checkbox.h"

enum { LC_LONGEST_INPUT = 32 * 1024 };

typedef struct {
    const char *text;
    const lc_runtime_rules *language; /* of the code; or NULL for a command */
    const lc_extra *offered;
    unsigned extras; /* a bit for each of those */
} lc_box_input;

/* The words, in the arena, of a command that records the input as `profile`. Code is saved beside that. */
char **lc_box_input_command(const lc_box_input *input, const char *profile, lc_arena *arena, lc_error *error);

#endif
