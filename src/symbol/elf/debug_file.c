#include "symbol/elf/debug_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <string.h>

#include "base/buffer.h"

#define SYSTEM_FOLDER "/usr/lib/debug"

typedef struct {
    const lc_elf *owner;
    lc_text build_id;
    GElf_Word checksum; /* identifies the file where there is no build ID */
    lc_elf *found;
    lc_error fault; /* of the first file that was refused */
} search;

static bool matches(const search *wanted, lc_error *error) {
    const lc_elf *file = wanted->found;
    bool same = wanted->build_id.length ? lc_same_build_id(wanted->build_id, lc_elf_build_id(file))
                                        : libdeflate_crc32(0, file->bytes, file->length) == wanted->checksum;
    return same || lc_fail(error, "it is from another build");
}

/* Frees the path. */
static bool try_path(search *wanted, char *path) {
    /* Opening a named pipe would wait for a writer. */
    int fd = strcmp(path, wanted->owner->path) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    bool usable = false;
    if (fd >= 0) {
        lc_error error;
        lc_elf_map(wanted->found, path, fd);
        usable = lc_elf_open(wanted->found, &error) && matches(wanted, &error);
        if (!usable && !*wanted->fault.message)
            lc_error_set(&wanted->fault, "The debug file %s was not used: %s.", path, error.message);
        if (!usable) lc_elf_free(wanted->found);
    }
    free(path);
    return usable;
}

/* Where gdb and debuginfod-find keep what they have fetched. */
static bool try_download_cache(search *wanted, const char *id) {
    const char *folder = getenv("DEBUGINFOD_CACHE_PATH");
    if (folder) return try_path(wanted, lc_format("%s/%s/debuginfo", folder, id));
    folder = getenv("XDG_CACHE_HOME");
    if (folder) return try_path(wanted, lc_format("%s/debuginfod_client/%s/debuginfo", folder, id));
    folder = getenv("HOME");
    return folder && try_path(wanted, lc_format("%s/.cache/debuginfod_client/%s/debuginfo", folder, id));
}

static bool try_build_id(search *wanted) {
    if (!wanted->build_id.length) return false;
    lc_buffer digits = {0};
    for (size_t i = 0; i < wanted->build_id.length; i++)
        lc_buffer_format(&digits, "%02x", (unsigned char)wanted->build_id.text[i]);
    const char *id = lc_buffer_text(&digits);
    bool found = try_path(wanted, lc_format(SYSTEM_FOLDER "/.build-id/%.2s/%s.debug", id, id + 2)) ||
                 try_download_cache(wanted, id);
    LC_ARRAY_FREE(digits);
    return found;
}

static bool try_link(search *wanted, const char *name) {
    if (*name == '/') return try_path(wanted, lc_format("%s", name));
    char *real_path = realpath(wanted->owner->path, NULL);
    const char *path = real_path ? real_path : wanted->owner->path;
    int folder = (int)(lc_base_name(path) - path);
    bool found = try_path(wanted, lc_format("%.*s%s", folder, path, name)) ||
                 try_path(wanted, lc_format("%.*s.debug/%s", folder, path, name)) ||
                 try_path(wanted, lc_format(SYSTEM_FOLDER "%.*s%s", folder, path, name));
    free(real_path);
    return found;
}

static bool find(lc_profile *profile, search *wanted, const char *link) {
    if (try_build_id(wanted) || (link && try_link(wanted, link))) return true;
    if (*wanted->fault.message) lc_profile_add_note(profile, "%s", wanted->fault.message);
    return false;
}

bool lc_find_debug_file(lc_profile *profile, const lc_elf *binary, lc_text build_id, lc_elf *found) {
    search wanted = {.owner = binary, .build_id = build_id, .found = found};
    return find(profile, &wanted, binary->elf ? dwelf_elf_gnu_debuglink(binary->elf, &wanted.checksum) : NULL);
}

bool lc_find_common_debug_file(lc_profile *profile, const lc_elf *owner, Dwarf *dwarf, lc_elf *found) {
    const char *link;
    const void *id;
    ssize_t length = dwelf_dwarf_gnu_debugaltlink(dwarf, &link, &id);
    if (length <= 0) return false;
    search wanted = {.owner = owner, .build_id = {id, (size_t)length}, .found = found};
    return find(profile, &wanted, link);
}
