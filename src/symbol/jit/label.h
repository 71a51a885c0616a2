/* From the text by which a JIT calls a piece of code to the function as its author wrote it. */
#ifndef LC_SYMBOL_JIT_LABEL_H
#define LC_SYMBOL_JIT_LABEL_H

#include "model/profile.h"

/* A label in no known form is the name as it stands. */
lc_function lc_function_of_label(lc_profile *profile, const char *label);
/* A script's name as a path: Node.js calls its modules by URL. */
lc_string lc_intern_script(lc_profile *profile, lc_text script);
/* Whether it is an absolute path, a file's URL, or one of Node.js's own modules. */
bool lc_is_script_address(const char *script);

#endif
