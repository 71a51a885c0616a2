#include "symbol/dwarf/paths.h"

#include <string.h>
#include <unistd.h>

#include "base/strings.h"
#include "query/path.h"

/* libdw has already joined the unit's folder to the files that lie directly in it. */
static bool needs_folder(const char *folder, const char *file) {
    return *file != '/' && folder && *folder && !(lc_starts_with(file, folder) && file[strlen(folder)] == '/');
}

const char *lc_source_path(lc_arena *arena, const char *folder, const char *file) {
    char *path = needs_folder(folder, file) ? lc_arena_format(arena, "%s/%s", folder, file)
                                            : lc_arena_text(arena, file, strlen(file));
    char *real_path = *path == '/' && strstr(path, "/../") ? realpath(path, NULL) : NULL;
    lc_fold_path(path);
    /* A `..` after a symbolic link leads elsewhere than it seems to, as in clang's /bin/../lib/gcc/.../../include. */
    if (real_path && access(path, F_OK)) path = lc_arena_text(arena, real_path, strlen(real_path));
    free(real_path);
    return path;
}
