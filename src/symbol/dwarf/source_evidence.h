/* What a binary tells of the source files that it was compiled from. Call these after lc_symbolize on the same binary,
   and on the same thread. */
#ifndef LC_SYMBOL_DWARF_SOURCE_EVIDENCE_H
#define LC_SYMBOL_DWARF_SOURCE_EVIDENCE_H

#include "base/buffer.h"
#include "symbol/symbolizer.h"

/* Adds the paths of the source files that its debug information names, until there are `most`. */
void lc_list_source_files(lc_binary *binary, size_t most, lc_strings *paths);

typedef enum {
    LC_TEXT_MAY_MATCH,
    LC_TEXT_MATCHES,  /* by its checksum */
    LC_TEXT_DIFFERS,  /* by its checksum, or by where the functions and statements lie */
    LC_TEXT_REPLACED, /* by the text that the compiler embedded */
} lc_text_verdict;

/* Holds the text of a file against the unit that has the code at `address`. The text is empty if there is no file. */
lc_text_verdict lc_check_source(lc_binary *binary, uint64_t address, const char *path, lc_buffer *text);

/* When the binary was linked, in ns since 1970, or 0 for JIT code. A copy has the time of its original, if that still
   lies where the code at `address` was compiled. */
int64_t lc_binary_built_at(lc_binary *binary, uint64_t address);

#endif
