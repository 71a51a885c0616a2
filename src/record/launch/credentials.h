/* Hides passwords and tokens in commands and titles, by their names and by their shapes. Where it is in
   doubt it hides too much. The caller frees the results. */
#ifndef LC_RECORD_LAUNCH_CREDENTIALS_H
#define LC_RECORD_LAUNCH_CREDENTIALS_H

#include <stdbool.h>

#define LC_MASK "***"

/* Joins the words, which end with NULL, with spaces. */
char *lc_mask_command(char *const *words);
/* For a line of a shell, or other code. */
char *lc_mask_script(const char *script);
/* For the name that a thread has given itself. The kernel cuts it at 15 bytes, which may be in a secret. */
char *lc_mask_name(const char *name, bool is_cut);
/* For a process's command as wire/command_line.h gives it. Its first word may be a title, and the rest are files. */
char *lc_mask_title(const char *command);

#endif
