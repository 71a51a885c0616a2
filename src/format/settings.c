#include "format/settings.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/lines.h"
#include "format/wrapper.h"
#include "os/clock.h"
#include "os/file.h"
#include "query/path.h"

enum { LARGEST_SETTINGS = 1 << 20, PLACES = 2 };
#define BLANKS " \t"
#define EXAMPLE "as in: library ext/json"

/* Anyone can leave a file in a folder such as /tmp. */
static bool is_a_strangers(const char *folder, const struct stat *file) {
    struct stat status;
    return file->st_uid != geteuid() && stat(*folder ? folder : "/", &status) == 0 && status.st_mode & S_ISVTX;
}

/* Takes over the folder, which is absolute or NULL. The caller frees the result, which may be NULL. */
static char *find_from(char *folder) {
    char *found = NULL;
    for (char *end = folder ? folder + strlen(folder) : NULL; end && !found; end = strrchr(folder, '/')) {
        *end = '\0';
        char *path = lc_format("%s/" LC_SETTINGS_NAME, folder);
        struct stat status;
        if (stat(path, &status) == 0 && !is_a_strangers(folder, &status))
            found = path;
        else
            free(path);
    }
    free(folder);
    return found;
}

/* The working folder is spelled as the shell spells it, symbolic links included, because compilers do the same. */
static void find_settings(const char *profile_path, char *found[PLACES]) {
    char *folder = profile_path ? realpath(profile_path, NULL) : NULL;
    char *slash = folder ? strrchr(folder, '/') : NULL;
    if (slash) *slash = '\0';
    found[0] = find_from(folder);
    found[1] = find_from(get_current_dir_name());
}

typedef struct {
    lc_profile *profile;
    const char *path;
    lc_string name; /* the file's real path */
} settings_file;

static void add_rule(const settings_file *file, const char *path, lc_path_kind kind) {
    lc_profile_add_path_rule(file->profile, (lc_path_rule){lc_profile_intern(file->profile, path), kind, file->name});
}

/* Binaries are named by their real paths, and sources as the compiler was given them, so a rule needs both. */
static void add_path(const settings_file *file, const char *written, lc_path_kind kind) {
    const char *home = getenv("HOME");
    int folder_length = (int)(lc_base_name(file->path) - file->path);
    char *path = written[0] == '/'                       ? lc_format("%s", written)
                 : home && lc_starts_with(written, "~/") ? lc_format("%s%s", home, written + 1)
                                                         : lc_format("%.*s%s", folder_length, file->path, written);
    char *real = realpath(path, NULL);
    bool is_anchored =
        real || strchr("/~", written[0]) || lc_starts_with(written, "./") || lc_starts_with(written, "../");
    lc_fold_path(path);
    add_rule(file, is_anchored ? path : written, kind);
    if (real) add_rule(file, real, kind);
    free(real);
    free(path);
}

/* Takes off a comment and quotes, in place. NULL if a quote is not closed, or text follows it. */
static char *bare_path(char *text) {
    if (*text == '"' || *text == '\'') {
        char *end = strchr(text + 1, *text);
        if (!end || !strchr("#", end[1 + strspn(end + 1, BLANKS)])) return NULL;
        *end = '\0';
        return text + 1;
    }
    char *end = text;
    while (*end && !(*end == '#' && (end == text || strchr(BLANKS, end[-1])))) end++;
    while (end > text && strchr(BLANKS, end[-1])) end--;
    *end = '\0';
    return text;
}

static bool read_line(const settings_file *file, char *line, lc_error *error) {
    line += strspn(line, BLANKS);
    if (!*line || *line == '#') return true;
    const char *word = line + (lc_starts_with(line, "--") ? 2 : 0);
    int length = (int)strcspn(word, BLANKS "=:");
    bool is_mine = length == 4 && strncasecmp(word, "mine", 4) == 0;
    if (!is_mine && !(length == 7 && strncasecmp(word, "library", 7) == 0))
        return lc_fail(error, "'%.*s' is not a setting. A line is mine or library and then a path, " EXAMPLE,
                       LC_MIN(length ? length : 1, 40), word);
    char *rest = line + (word - line) + length;
    rest += strspn(rest, BLANKS);
    if (*rest == '=' || *rest == ':') rest += 1 + strspn(rest + 1, BLANKS);
    char *path = *rest == '[' ? NULL : bare_path(rest);
    if (!path) return lc_fail(error, "a line takes one path, and a quote must be closed, " EXAMPLE);
    if (!*path) return lc_fail(error, "%.*s needs a path, " EXAMPLE, length, word);
    if (strchr(path, '\\')) return lc_fail(error, "write the path '%s' with / between its folders", path);
    add_path(file, path, is_mine ? LC_PATH_MINE : LC_PATH_LIBRARY);
    return true;
}

static bool read_lines(const settings_file *file, lc_text text, lc_error *error) {
    if (memchr(text.text, '\0', text.length)) return lc_fail(error, "%s is not text; save it as UTF-8", file->path);
    lc_lines lines = lc_split_lines(text.text, text.length);
    bool fine = true;
    for (size_t i = 0; fine && i < lines.count; i++) {
        char *line = lc_format("%.*s", (int)lines.items[i].length, lines.items[i].text);
        fine = strchr(line, '\r') ? lc_fail(error, "its lines end with CR alone; save it with LF or CRLF")
                                  : read_line(file, line, error);
        if (!fine) lc_error_set(error, "%s:%zu: %s", file->path, i + 1, error->message);
        free(line);
    }
    LC_ARRAY_FREE(lines);
    return fine;
}

static void forget_rules(lc_profile *profile, lc_string settings) {
    size_t kept = 0;
    for (size_t i = 0; i < profile->path_rules.count; i++)
        if (profile->path_rules.items[i].settings != settings)
            profile->path_rules.items[kept++] = profile->path_rules.items[i];
    profile->path_rules.count = kept;
}

static bool apply_file(lc_profile *profile, const char *path, lc_error *error) {
    struct stat status;
    /* A pipe or a device would never end. */
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) return lc_fail(error, "%s is not a plain file", path);
    char *real = realpath(path, NULL);
    settings_file file = {profile, path, lc_profile_intern(profile, real ? real : path)};
    free(real);
    forget_rules(profile, file.name);
    lc_buffer bytes = {0};
    lc_unwrapped inner;
    bool fine =
        lc_read_file(path, LARGEST_SETTINGS, &bytes, error) &&
        (lc_unwrap((lc_text){bytes.items, bytes.count}, (lc_unwrap_limits){2, LARGEST_SETTINGS, 2}, &inner, error) ||
         lc_fail(error, "cannot read %s: %s", path, error->message));
    if (fine) {
        fine = inner.damaged ? lc_fail(error, "cannot read %s: %s", path, inner.damage.message)
                             : !inner.contents.length || read_lines(&file, inner.contents, error);
        LC_ARRAY_FREE(inner.storage);
    }
    LC_ARRAY_FREE(bytes);
    return fine;
}

bool lc_apply_settings(lc_profile *profile, const char *profile_path, lc_error *error) {
    char *found[PLACES];
    find_settings(profile_path, found);
    bool fine = true;
    for (size_t i = 0; i < PLACES; i++) {
        fine = fine && (!found[i] || apply_file(profile, found[i], error));
        free(found[i]);
    }
    return fine;
}

uint64_t lc_settings_version(const char *profile_path) {
    char *found[PLACES];
    find_settings(profile_path, found);
    uint64_t version = 0;
    for (size_t i = 0; i < PLACES; i++) {
        struct stat status;
        if (found[i] && stat(found[i], &status) == 0)
            version = lc_hash_word(version + (uint64_t)lc_nanoseconds(status.st_ctim)) + (uint64_t)status.st_size;
        free(found[i]);
    }
    return version;
}
