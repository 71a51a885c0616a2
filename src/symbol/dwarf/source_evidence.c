#include "symbol/dwarf/source_evidence.h"

#include <dirent.h>
#include <dwarf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "os/clock.h"
#include "symbol/binary.h"
#include "symbol/dwarf/file_table.h"
#include "symbol/dwarf/paths.h"
#include "symbol/dwarf/source_fit.h"
#include "symbol/elf/sigbus_guard.h"

/* The first page of a binary holds its layout and its build ID. */
enum { IDENTIFYING_BYTES = 4096, MOST_ENTRIES_SEARCHED = 2000 };

/* libiberty's, whose header is not installed. */
void *md5_buffer(const char *buffer, size_t length, void *digest);

static lc_units *units_of(lc_binary *binary) {
    return binary->contents && !binary->is_jit && binary->contents->units.dwarf ? &binary->contents->units : NULL;
}

static const char *folder_of(Dwarf_Die *unit) {
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    return folder ? folder : "";
}

static uint64_t hash_text(const char *text, uint64_t seed) {
    return lc_hash_word(seed + lc_hash_bytes(text, strlen(text)));
}

/* Most headers are named by many units, and to work out a path may take system calls. */
static void list_files_of(Dwarf_Die *unit, const lc_line_sections *sections, lc_map *seen, lc_strings *paths) {
    lc_file_table files = lc_read_file_table(sections, unit);
    const char *home = folder_of(unit);
    lc_arena arena = {0};
    for (size_t i = 0; i < files.count; i++) {
        const lc_listed_file *file = &files.items[i];
        uint64_t key = hash_text(file->name, hash_text(file->folder, file->folder[0] == '/' ? 0 : hash_text(home, 0)));
        if (!*file->name || (*lc_map_at(seen, key))++) continue;
        bool has_folder = file->name[0] != '/' && *file->folder;
        const char *name = has_folder ? lc_arena_format(&arena, "%s/%s", file->folder, file->name) : file->name;
        lc_intern(paths, lc_source_path(&arena, home, name));
    }
    lc_arena_free(&arena);
    LC_ARRAY_FREE(files);
}

void lc_list_source_files(lc_binary *binary, size_t most, lc_strings *paths) {
    const lc_units *units = units_of(binary);
    if (!units) return;
    lc_sigbus_guard_begin();
    lc_line_sections sections = lc_find_line_sections(units->dwarf);
    lc_map seen = {0};
    Dwarf_Off next;
    size_t header_size;
    for (Dwarf_Off at = 0; lc_strings_count(paths) < most &&
                           !dwarf_nextcu(units->dwarf, at, &next, &header_size, NULL, NULL, NULL) && next > at;
         at = next) {
        Dwarf_Die unit;
        if (dwarf_offdie(units->dwarf, at + header_size, &unit)) list_files_of(&unit, &sections, &seen, paths);
    }
    lc_map_free(&seen);
    lc_sigbus_guard_end();
}

static lc_listed_file find_listed(lc_units *units, lc_unit *unit, const char *path) {
    lc_line_sections sections = lc_find_line_sections(units->dwarf);
    lc_file_table files = lc_read_file_table(&sections, &unit->line_die);
    lc_listed_file found = {0};
    for (size_t i = 0; i < files.count && !found.md5 && !found.text; i++) {
        if (strcmp(lc_base_name(files.items[i].name), lc_base_name(path)) != 0) continue;
        const char *listed = lc_unit_path(units, unit, i);
        if (listed && strcmp(listed, path) == 0) found = files.items[i];
    }
    LC_ARRAY_FREE(files);
    return found;
}

static lc_text_verdict check(lc_units *units, uint64_t address, const char *path, lc_buffer *text) {
    lc_unit *unit = lc_unit_at(units, address);
    if (!unit) return LC_TEXT_MAY_MATCH;
    lc_listed_file listed = find_listed(units, unit, path);
    if (listed.md5) {
        uint32_t digest[LC_MD5_BYTES / sizeof(uint32_t)];
        md5_buffer(lc_buffer_text(text), text->count, digest);
        if (memcmp(digest, listed.md5, LC_MD5_BYTES) == 0) return LC_TEXT_MATCHES;
    }
    if (listed.text) {
        text->count = 0;
        lc_buffer_add_text(text, listed.text);
        return LC_TEXT_REPLACED;
    }
    if (listed.md5) return LC_TEXT_DIFFERS;
    lc_routine_at(units, unit, address); /* which indexes the unit */
    return lc_source_fits(units, unit, path, (lc_text){lc_buffer_text(text), text->count}) ? LC_TEXT_MAY_MATCH
                                                                                           : LC_TEXT_DIFFERS;
}

lc_text_verdict lc_check_source(lc_binary *binary, uint64_t address, const char *path, lc_buffer *text) {
    lc_units *units = units_of(binary);
    if (!units) return LC_TEXT_MAY_MATCH;
    lc_sigbus_guard_begin();
    lc_text_verdict verdict = check(units, address, path, text);
    return lc_sigbus_guard_end() || verdict == LC_TEXT_REPLACED ? verdict : LC_TEXT_MAY_MATCH;
}

static bool begins_alike(int folder, const char *name, const lc_elf *file) {
    char start[IDENTIFYING_BYTES];
    int fd = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t length = fd < 0 ? 0 : read(fd, start, LC_MIN(sizeof start, file->length));
    if (fd >= 0) close(fd);
    return length > 0 && memcmp(start, file->bytes, (size_t)length) == 0;
}

/* Lowers `time` to that of the oldest copy of the file in the folder. */
static void find_original(const lc_elf *file, const char *folder, const char *inner, int64_t *time) {
    char *path = lc_format("%s/%s", folder, inner);
    DIR *entries = opendir(path);
    free(path);
    if (!entries) return;
    const struct dirent *entry;
    for (int left = MOST_ENTRIES_SEARCHED; left && (entry = readdir(entries)); left--) {
        struct stat status;
        if (entry->d_type != DT_DIR && fstatat(dirfd(entries), entry->d_name, &status, 0) == 0 &&
            S_ISREG(status.st_mode) && status.st_size == file->status.st_size &&
            lc_nanoseconds(status.st_mtim) < *time && begins_alike(dirfd(entries), entry->d_name, file))
            *time = lc_nanoseconds(status.st_mtim);
    }
    closedir(entries);
}

int64_t lc_binary_built_at(lc_binary *binary, uint64_t address) {
    static const char *const usual_folders[] = {".", "bin", "lib", "build", "target/release"};
    int64_t time = lc_nanoseconds(binary->file.status.st_mtim);
    lc_units *units = units_of(binary);
    /* Without a build ID, another build may begin alike. */
    if (!units || !binary->file.bytes || !binary->build_id.length) return time;
    lc_sigbus_guard_begin();
    lc_unit *unit = lc_unit_at(units, address);
    const char *folder = unit ? folder_of(&unit->line_die) : "";
    for (size_t i = 0; folder[0] == '/' && i < LC_COUNT_OF(usual_folders); i++)
        find_original(&binary->file, folder, usual_folders[i], &time);
    lc_sigbus_guard_end();
    return time;
}
