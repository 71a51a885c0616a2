/* Hides passwords and tokens in a command that the user typed, by their names and by their shapes. Where it is in
   doubt it hides too much. The caller frees the results. */
#ifndef LC_RECORD_LAUNCH_CREDENTIALS_H
#define LC_RECORD_LAUNCH_CREDENTIALS_H

#define LC_MASK "***"

/* Joins the words, which end with NULL, with spaces. */
char *lc_mask_command(char *const *words);
/* For a line of a shell, or other code. */
char *lc_mask_script(const char *script);

#endif
