/* Hints in the words of the place where they are read. Every message, and every note that a profile stores, is written
   for a shell: `record with --wall`. A front end rewords it as it shows it: `record with wall=true`. */
#ifndef LC_VIEW_HINTS_H
#define LC_VIEW_HINTS_H

/* Places combine, as in the terminal interface opened from Julia, and then the later one that has words for a hint
   decides. None is a shell. */
typedef enum {
    LC_AT_JULIA_PROMPT = 1,
    LC_IN_TUI = 2,
    LC_IN_PAGE = 4,
    LC_IN_SERVED_PAGE = 8, /* whose box can record */
} lc_place;

/* `places` is a sum of lc_place. The caller frees the text. */
char *lc_reword_hints(const char *text, unsigned places);

#endif
