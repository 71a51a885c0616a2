#include "query/path.h"

#include <string.h>

#include "base/strings.h"

/* What follows the place, if the path starts with it; or else NULL. */
static const char *starts_at(const char *path, const char *place) {
    for (; *place; place++) {
        if (*place == '*')
            path += strcspn(path, "/");
        else if (*place == '/' && !place[1])
            break;
        else if (*path++ != *place)
            return NULL;
    }
    return !*path || *path == '/' ? path : NULL;
}

bool lc_path_within(const char *path, const char *place) {
    if (!*path || !*place) return false;
    if (starts_at(path, place)) return true;
    if (*place == '/') return false;
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        if (starts_at(slash + 1, place)) return true;
    return false;
}

size_t lc_innermost_place(const char *path, const char *place) {
    if (!*path || !*place) return 0;
    const char *end = starts_at(path, place);
    for (const char *slash = path; *place != '/' && (slash = strchr(slash, '/'));) {
        const char *later = starts_at(++slash, place);
        if (later) end = later;
    }
    return end ? (size_t)(end - path) : 0;
}

bool lc_path_ends_with(const char *path, const char *ending) {
    if (lc_starts_with(ending, "./")) ending += 2;
    if (!*ending || !lc_ends_with(path, ending)) return false;
    size_t before = strlen(path) - strlen(ending);
    return before == 0 || path[before - 1] == '/';
}

void lc_fold_path(char *path) {
    bool absolute = *path == '/';
    char *start = path + absolute, *end = start;
    size_t depth = 0; /* the parts that a `..` can take back */
    for (const char *part = start; *part; part += strspn(part, "/")) {
        size_t length = strcspn(part, "/");
        bool is_up = length == 2 && !strncmp(part, "..", 2);
        if (is_up && depth) {
            depth--;
            while (end > start && *--end != '/') continue;
        } else if (is_up ? !absolute : length > 1 || (length && *part != '.')) {
            depth += !is_up;
            if (end > start) *end++ = '/';
            memmove(end, part, length);
            end += length;
        }
        part += length;
    }
    *end = '\0';
}
