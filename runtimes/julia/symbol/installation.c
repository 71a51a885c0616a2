#include "runtimes/julia/symbol/installation.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "query/path.h"

#define SHARE "/share/julia/"

/* Gives back the path if it exists, and otherwise frees it. */
static char *existing(char *path) {
    if (!access(path, F_OK)) return path;
    free(path);
    return NULL;
}

static bool exists(char *path) {
    path = existing(path);
    bool found = path != NULL;
    free(path);
    return found;
}

/* The runtime is in lib/julia, in lib/TRIPLET/julia, or, where Julia was built from source, in lib. */
char *lc_julia_prefix(const char *runtime_path) {
    char *prefix = lc_format("%s", runtime_path), *slash;
    lc_fold_path(prefix);
    for (int level = 0; level < 4 && (slash = strrchr(prefix, '/')); level++) {
        *slash = '\0';
        if (exists(lc_format("%s" SHARE "base", prefix))) return prefix;
    }
    free(prefix);
    return NULL;
}

void lc_julia_installation_free(lc_julia_installation *julia) {
    free(julia->prefix);
    lc_strings_free(&julia->names);
    LC_ARRAY_FREE(julia->files);
}

static const char *after_last(const char *text, const char *marker) {
    const char *last = NULL;
    for (const char *at = text; (at = strstr(at, marker)); at++) last = at + strlen(marker);
    return last;
}

/* Base's files are named relative to its folder, and the rest by where they were on the machine that built Julia. */
static char *installed_path(const char *prefix, const char *name) {
    const char *tail = after_last(name, SHARE);
    if (tail) return existing(lc_format("%s" SHARE "%s", prefix, tail));
    if (*name != '/')
        tail = name;
    else if (access(name, F_OK))
        tail = after_last(name, "/base/");
    char *path = tail ? existing(lc_format("%s" SHARE "base/%s", prefix, tail)) : NULL;
    if (path) lc_fold_path(path);
    return path;
}

static lc_text first_folder(const char *path) {
    return (lc_text){path, strcspn(path, "/")};
}

static lc_text installed_module(const char *path_in_share) {
    if (!strcmp(path_in_share, "base/boot.jl")) return first_folder("Core");
    if (lc_starts_with(path_in_share, "base/compiler/")) return first_folder("Core");
    if (lc_starts_with(path_in_share, "base/")) return first_folder("Base");
    const char *library =
        lc_starts_with(path_in_share, "stdlib/") ? strchr(path_in_share + strlen("stdlib/"), '/') : NULL;
    return first_folder(library ? library + 1 : path_in_share);
}

/* A package has src/NAME.jl, in a folder called NAME or NAME.jl, or in a depot's packages/NAME/SLUG. */
static lc_text package_module(const char *path) {
    const char *sources = after_last(path, "/src/");
    if (!sources) return (lc_text){"", 0};
    const char *end = sources - strlen("/src/");
    for (int level = 0; level < 2 && end > path; level++) {
        const char *start = end;
        while (start > path && start[-1] != '/') start--;
        int length = (int)strcspn(start, "./");
        if (exists(lc_format("%.*s%.*s.jl", (int)(sources - path), path, length, start)))
            return (lc_text){start, (size_t)length};
        end = start > path ? start - 1 : path;
    }
    return (lc_text){"", 0};
}

static lc_julia_file locate(const lc_julia_installation *julia, lc_profile *profile, const char *name) {
    char *installed = julia->prefix ? installed_path(julia->prefix, name) : NULL;
    lc_julia_file file = {.path = lc_profile_intern(profile, installed ? installed : name),
                          .on_disk = installed || (*name == '/' && !access(name, F_OK))};
    if (file.on_disk) {
        const char *in_share = installed ? after_last(installed, SHARE) : NULL;
        lc_text module = in_share ? installed_module(in_share) : package_module(name);
        file.module = lc_intern_bytes(&profile->strings, module.text, module.length);
    }
    free(installed);
    return file;
}

/* Pluto gives a cell's code the file `NOTEBOOK#==#ID`, and adds `#@#==#ID` to the files of the macros that it expands.
   A cell gets a short name, which the Julia package also makes. The caller frees the result. */
static char *without_pluto_marks(const char *name) {
    const char *expanded = strstr(name, "#@#==#"), *end = expanded ? expanded : name + strlen(name);
    const char *cell = strstr(name, "#==#");
    if (!cell || cell >= end) return lc_format("%.*s", (int)(end - name), name);
    uint32_t number = 0;
    for (const char *at = cell + strlen("#==#"); at < end; at++) number = number * 31 + (uint8_t)*at;
    return lc_format("Cell[%08" PRIx32 "]", number);
}

lc_julia_file lc_julia_find_file(lc_julia_installation *julia, lc_profile *profile, const char *name) {
    lc_string id = lc_intern(&julia->names, name);
    if (!id) return (lc_julia_file){0};
    LC_EXTEND(julia->files, (size_t)id + 1);
    if (!julia->files.items[id].path) {
        char *plain = without_pluto_marks(name);
        julia->files.items[id] = locate(julia, profile, plain);
        free(plain);
    }
    return julia->files.items[id];
}
