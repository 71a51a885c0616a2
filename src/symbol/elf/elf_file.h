/* An ELF file or an image from memory, with checked access to its sections.

   A file is mapped privately, so it needs no descriptor, outlives its deletion, and costs only the pages that are
   read. Every pointer that comes out of one holds until lc_elf_close. A zeroed lc_elf holds nothing. */
#ifndef LC_SYMBOL_ELF_ELF_FILE_H
#define LC_SYMBOL_ELF_ELF_FILE_H

#include <gelf.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/strings.h"

typedef struct {
    char *path;
    char *bytes;
    size_t length;
    bool mapped;        /* or else the bytes come from malloc */
    struct stat status; /* when it was mapped */
    Elf *elf;           /* between lc_elf_open and lc_elf_close */
    lc_arena arena;     /* for decompressed sections */
} lc_elf;

typedef struct {
    Elf_Scn *handle;
    GElf_Shdr header;
    const char *name;
} lc_section;

/* Closes `fd`. Leaves `bytes` NULL if it is no regular file, or is empty. */
void lc_elf_map(lc_elf *file, const char *path, int fd);
/* The same for a small file, but it is read at once, so that nothing that is done to it later matters. */
void lc_elf_copy(lc_elf *file, const char *path, int fd);
/* The error is a clause about the file, such as "it is not an ELF file". */
bool lc_elf_open(lc_elf *file, lc_error *error);
void lc_elf_close(lc_elf *file);
void lc_elf_free(lc_elf *file);

/* Whether the mapped file has been written over in place, so that its pages now hold something else. */
bool lc_elf_was_overwritten(const lc_elf *file);

/* Moves on to the next section; start with a zeroed one. */
bool lc_elf_next_section(const lc_elf *file, lc_section *section);
/* Only a section with contents in the file counts. */
bool lc_elf_find_section(const lc_elf *file, const char *name, lc_section *section);
bool lc_elf_section_at(const lc_elf *file, uint64_t address, lc_section *section);

/* The bytes of the build ID, which are none if the file has none. */
lc_text lc_elf_build_id(const lc_elf *file);
bool lc_same_build_id(lc_text a, lc_text b);

#endif
