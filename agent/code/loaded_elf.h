/* What the headers of a loaded executable or library say about its code. Signal-safe. */
#ifndef LC_AGENT_CODE_LOADED_ELF_H
#define LC_AGENT_CODE_LOADED_ELF_H

#include <elf.h>

#include "unwind/unwind.h"
#include "wire/records.h"

typedef struct {
    uint64_t bias;
    const Elf64_Phdr *segments;
    size_t segment_count;
    const uint8_t *file; /* or NULL. The whole file, to be read in place of the segments at their addresses. */
    uint64_t file_size;
} lc_loaded_elf;

/* For a library whose file header lies at its bias, as that of nearly all does. False if no such header can be read
 * there. */
bool lc_loaded_elf_at(uint64_t bias, lc_loaded_elf *elf);

/* The executable segment around an address, with the tables that the program headers point to. */
bool lc_loaded_elf_code(const lc_loaded_elf *elf, uint64_t address, lc_unwind_code *code);

/* For an object with no .eh_frame_hdr, such as a Julia package image: finds .eh_frame through the section headers,
   which only the file has, and indexes it in memory that is never given back. */
void lc_loaded_elf_index_tables(const lc_loaded_elf *elf, const char *path, lc_unwind_code *code);

/* Returns its length, which is 0 if there is none. */
uint32_t lc_loaded_elf_build_id(const lc_loaded_elf *elf, uint8_t id[LC_MAX_BUILD_ID]);

/* Differs between two objects that were loaded at one address, unless they are laid out alike and have no build id. */
uint64_t lc_loaded_elf_fingerprint(const lc_loaded_elf *elf);

#endif
