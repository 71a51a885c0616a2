/* Hints in the words of the place where they are read. Every message, and every note that a profile stores, is written
   for a shell: `record with --wall`. A front end rewords it as it shows it: `record with wall=true`. */
#ifndef LC_VIEW_WORDING_HINTS_H
#define LC_VIEW_WORDING_HINTS_H

#include "runtimes/rules.h"

/* The served page has a box that can record, and is otherwise as the page. */
typedef enum { LC_IN_TEXT, LC_IN_TUI, LC_IN_PAGE, LC_IN_SERVED_PAGE } lc_front_end;

/* Where a hint is read. A front end's own key or button comes first, and then what the prompt takes. Zeroed, it is a
   shell. */
typedef struct {
    lc_front_end front_end;
    const lc_runtime_rules *prompt; /* the language at whose prompt the user types, or NULL */
} lc_hint_style;

/* The caller frees the text. */
char *lc_reword_hints(const char *text, lc_hint_style style);

#endif
