#include "cli/writing.h"

#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "format/own_files.h"
#include "os/file.h"

static const char *named(const char *path, const char *standard_stream) {
    return strcmp(path, "-") == 0 ? standard_stream : path;
}

static bool is_input(const lc_arguments *arguments, const struct stat *file) {
    struct stat input;
    for (int i = 0; i < LC_MAX(arguments->operand_count, 1); i++) {
        const char *path = arguments->operand_count ? arguments->operands[i] : LC_DEFAULT_PROFILE;
        if (stat(named(path, "/proc/self/fd/0"), &input) == 0 && lc_is_same_file(&input, file)) return true;
    }
    return false;
}

bool lc_check_export_path(const lc_arguments *arguments, const char *path, lc_error *error) {
    struct stat file;
    if (strcmp(path, "-") == 0 || stat(path, &file) != 0 || !S_ISREG(file.st_mode)) return true;
    if (is_input(arguments, &file)) return lc_fail(error, "%s is the profile; name another file with -o", path);
    return lc_is_own_export(path, arguments->format && strcmp(arguments->format->name, "folded") == 0) ||
           lc_fail(
               error,
               "%s is not an earlier export or page, so it is not replaced; remove it, or name another file with -o",
               path);
}

void lc_narrow_to_input(lc_readers *readers, const lc_profile *profile, const char *input, const char *output) {
    input = named(input, "/proc/self/fd/0");
    output = named(output, "/proc/self/fd/1");
    struct stat status;
    bool is_file = stat(input, &status) == 0 && S_ISREG(status.st_mode) && lc_readers_narrow(readers, input, output);
    /* The profile's file answers for a source that is gone. Of one that came through a pipe, nothing is known. */
    if (!lc_readers_narrow_to_sources(readers, profile, output) && !is_file) readers->scope = LC_READ_BY_OWNER;
}

void lc_restrict_standard_output(lc_readers readers) {
    struct stat status;
    if (readers.scope == LC_READ_BY_ALL || fstat(STDOUT_FILENO, &status) != 0 || !S_ISREG(status.st_mode)) return;
    lc_readers_apply(readers, STDOUT_FILENO, status.st_mode & ACCESSPERMS);
}
