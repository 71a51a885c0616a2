#include "symbol/binary.h"

#include "os/clock.h"
#include "symbol/dwarf/debug_sections.h"
#include "symbol/elf/debug_file.h"
#include "symbol/elf/extents.h"

/* New addresses come in bursts, and asking the file system about a path takes longer than naming one. */
#define TIME_BETWEEN_CHECKS (250 * LC_MICROSECOND)

static void note_corrupt(lc_profile *profile, const lc_elf *file, const char *cause) {
    lc_profile_add_note(profile, "The debug information in %s is corrupt (%s), so some of its lines are missing.",
                        file->path, cause);
}

static Dwarf *open_dwarf(lc_elf *file, lc_profile *profile) {
    lc_error error;
    Dwarf *dwarf = lc_open_debug_sections(file, &error);
    if (!dwarf) note_corrupt(profile, file, error.message);
    return dwarf;
}

static void read_dwarf(lc_binary_contents *contents, lc_elf *file, lc_profile *profile) {
    Dwarf *dwarf = open_dwarf(file, profile);
    contents->dwarf_file = file;
    contents->units.dwarf = dwarf;
    if (!dwarf || !lc_find_common_debug_file(profile, file, dwarf, &contents->common_file)) return;
    contents->common_dwarf = open_dwarf(&contents->common_file, profile);
    if (contents->common_dwarf) dwarf_setalt(dwarf, contents->common_dwarf);
}

static bool open_own_file(lc_binary *binary, lc_error *error) {
    if (binary->is_gone) return lc_fail(error, "it was deleted or cannot be opened");
    if (!lc_elf_open(&binary->file, error)) return false;
    if (!binary->build_id.length || lc_same_build_id(binary->build_id, lc_elf_build_id(&binary->file))) return true;
    lc_elf_close(&binary->file);
    return lc_fail(error, "it was replaced by another build");
}

void lc_binary_open(lc_binary *binary, lc_profile *profile) {
    lc_binary_contents *contents = binary->contents = lc_alloc(1, sizeof *contents);
    if (binary->is_abandoned) return;
    lc_error error;
    bool opened = open_own_file(binary, &error);
    if (lc_has_debug_sections(&binary->file)) {
        read_dwarf(contents, &binary->file, profile);
        return;
    }
    lc_text build_id = opened ? lc_elf_build_id(&binary->file) : binary->build_id;
    if (lc_find_debug_file(profile, &binary->file, build_id, &contents->debug_file)) {
        if (lc_has_debug_sections(&contents->debug_file)) read_dwarf(contents, &contents->debug_file, profile);
    } else if (!opened) {
        lc_profile_add_note(profile, "The code of %s has no names: %s.", binary->file.path, error.message);
    }
}

void lc_binary_close(lc_binary *binary) {
    lc_binary_contents *contents = binary->contents;
    if (!contents) return;
    dwarf_end(contents->units.dwarf);
    dwarf_end(contents->common_dwarf);
    lc_units_free(&contents->units);
    lc_map_free(&contents->functions);
    lc_symbol_table_free(&contents->symbols);
    LC_ARRAY_FREE(contents->extents.list);
    lc_elf_free(&contents->debug_file);
    lc_elf_free(&contents->common_file);
    lc_elf_close(&binary->file);
    free(contents);
    binary->contents = NULL;
}

void lc_binary_abandon(lc_binary *binary, lc_profile *profile, const char *path) {
    lc_profile_add_note(profile, "%s was overwritten during the recording, so some of its code has no names.", path);
    lc_binary_close(binary);
    binary->is_abandoned = true;
}

const char *lc_binary_overwritten_file(lc_binary *binary) {
    int64_t now = lc_now();
    if (binary->is_abandoned || now - binary->checked_at < TIME_BETWEEN_CHECKS) return NULL;
    binary->checked_at = now;
    if (lc_elf_was_overwritten(&binary->file)) return binary->file.path;
    const lc_binary_contents *contents = binary->contents;
    return contents && lc_elf_was_overwritten(&contents->debug_file) ? contents->debug_file.path : NULL;
}

void lc_binary_note_faults(const lc_binary *binary, lc_profile *profile) {
    const lc_binary_contents *contents = binary->contents;
    if (contents->units.fault) note_corrupt(profile, contents->dwarf_file, contents->units.fault);
    if (contents->units.missing_part)
        lc_profile_add_note(profile, "The debug file %s is missing or from another build, so %s lacks inlined calls.",
                            contents->units.missing_part, binary->file.path);
}

const lc_symbol_table *lc_binary_symbols(lc_binary *binary) {
    lc_binary_contents *contents = binary->contents;
    if (!contents->symbols_read && !lc_symbol_table_read(&contents->symbols, &contents->debug_file, ".symtab") &&
        !lc_symbol_table_read(&contents->symbols, &binary->file, ".symtab"))
        lc_symbol_table_read(&contents->symbols, &binary->file, ".dynsym");
    contents->symbols_read = true;
    return &contents->symbols;
}

const lc_range *lc_binary_extent_at(lc_binary *binary, uint64_t address) {
    lc_binary_contents *contents = binary->contents;
    if (!contents->extents_read) lc_read_extents(&binary->file, &contents->extents);
    contents->extents_read = true;
    return lc_ranges_find(&contents->extents, address);
}

uint64_t lc_binary_function_start(lc_binary *binary, uint64_t address) {
    const lc_range *extent = lc_binary_extent_at(binary, address);
    return extent ? extent->start : address;
}
