/* From the names that compilers make to the names that authors wrote. */
#ifndef LC_SYMBOL_DEMANGLE_NAMES_H
#define LC_SYMBOL_DEMANGLE_NAMES_H

#include "base/buffer.h"
#include "model/profile.h"

/* The parts of an lc_function's name. Each function below replaces the contents. A zeroed name is empty. */
typedef struct {
    lc_buffer name, signature;
    lc_language language;
} lc_name;

void lc_name_reset(lc_name *name, lc_language language);
void lc_name_free(lc_name *name);

/* From the symbol of a C, C++, Fortran or Rust function, or of a compiler's clone of one.
   False if it was not mangled, and is taken as it stands. */
bool lc_name_from_symbol(lc_name *name, const char *symbol);

/* From a qualified name, as a demangler prints it. */
void lc_name_from_cpp(lc_name *name, const char *text);
void lc_name_from_rust(lc_name *name, const char *text);

/* Just past the bracket that closes the one at `text`, or the end of the text. */
const char *lc_skip_brackets(const char *text);
/* Adds a part to a qualified name. */
void lc_name_add_part(lc_name *name, const char *part, size_t length);

#endif
