/* The options of recording that the page's box offers. The table of options (cli/options.c) says which they are. */
#ifndef LC_UI_SERVE_CHECKBOX_H
#define LC_UI_SERVE_CHECKBOX_H

typedef struct {
    const char *name; /* in the request, and as a keyword of @profview */
    const char *label, *help;
} lc_checkbox;

/* A list of these ends with one that has no option. */
typedef struct {
    const char *option; /* of `linecost run`, without its dashes */
    lc_checkbox checkbox;
} lc_extra;

#endif
