/* The list of source files in the header of a DWARF line program. libdw gives their names too, but only after running
   the whole program, and it leaves out their checksums and embedded texts. */
#ifndef LC_SYMBOL_DWARF_FILE_TABLE_H
#define LC_SYMBOL_DWARF_FILE_TABLE_H

#include <elfutils/libdw.h>

#include "base/strings.h"

enum { LC_MD5_BYTES = 16 };

/* Its pointers lead into the debug sections. */
typedef struct {
    const char *folder, *name; /* the folder is empty if it is the unit's own */
    const uint8_t *md5;        /* or NULL */
    const char *text;          /* or NULL */
} lc_listed_file;

/* By file number. The caller frees the array. */
typedef LC_ARRAY(lc_listed_file) lc_file_table;

typedef struct {
    lc_text line, line_str, str;
} lc_line_sections;

lc_line_sections lc_find_line_sections(Dwarf *dwarf);
/* Empty if the unit has none, or it is corrupt. */
lc_file_table lc_read_file_table(const lc_line_sections *sections, Dwarf_Die *unit);

#endif
