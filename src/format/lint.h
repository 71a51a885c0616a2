/* Warnings from compilers and analysers, to be shown beside a profile's costs. lint/ has a reader for each form.
   They are read once, and can be added to any number of profiles. A zeroed lc_lint is empty, and owns its texts. */
#ifndef LC_FORMAT_LINT_H
#define LC_FORMAT_LINT_H

#include "base/error.h"
#include "model/profile.h"

typedef struct {
    lc_string path; /* as the tool spelled it, but folded */
    uint32_t line;
    lc_string kind, message;
} lc_lint_item;

typedef struct {
    lc_strings strings;
    LC_ARRAY(lc_lint_item) items;
    LC_ARRAY(lc_string) empty_files; /* the names of the files that gave no item */
} lc_lint;

/* Both add to `lint`, from SARIF or from a compiler's messages. */
bool lc_lint_load(lc_lint *lint, const char *path, lc_error *error);
bool lc_lint_read(lc_lint *lint, lc_text document, lc_error *error);

/* For the readers. The message becomes one line. An item that lacks a path, a line or a message is dropped. */
void lc_lint_add(lc_lint *lint, lc_text path, uint32_t line, lc_text kind, lc_text message);

/* Adds the items on the profile's files to its findings, and notes what could not be placed. `lint` may be NULL. */
void lc_lint_attach(const lc_lint *lint, lc_profile *profile);

void lc_lint_free(lc_lint *lint);

#endif
