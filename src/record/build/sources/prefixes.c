#include "record/build/sources/prefixes.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "os/file.h"
#include "query/filter/mine.h"
#include "query/path.h"

enum { LARGEST_ENVIRONMENT = 16 << 20 };

typedef struct {
    lc_prefix_finder *finder;
    char *const *variables;   /* NAME=value, and then NULL */
    const char *module_names; /* as in gcc/13.2:hdf5/1.14, or NULL */
    lc_buffer modulefiles;    /* their texts, one after the other */
} environment;

static const char *value_of(char *const *variables, const char *name) {
    for (; *variables; variables++)
        if (lc_starts_with(*variables, name) && (*variables)[strlen(name)] == '=') return *variables + strlen(name) + 1;
    return NULL;
}

/* Steps through a list that colons separate. The caller frees each item. */
static char *next_item(const char **list) {
    if (!*list || !**list) return NULL;
    size_t length = strcspn(*list, ":");
    char *item = lc_format("%.*s", (int)length, *list);
    *list += length + ((*list)[length] == ':');
    return item;
}

static bool has_entry(const char *folder, const char *name) {
    char *path = lc_format("%s/%s", folder, name);
    bool found = access(path, F_OK) == 0;
    free(path);
    return found;
}

/* A module may also name /usr, or a folder that people work in. */
static void add_prefix(const environment *from, const char *prefix) {
    const char *home = value_of(from->variables, "HOME");
    bool is_shared = !strchr(prefix + 1, '/') || lc_ends_with(prefix, "/local") || lc_ends_with(prefix, "/.local");
    if (is_shared || (home && lc_path_within(home, prefix))) return;
    lc_intern(&from->finder->from_environments, prefix);
    char *real = realpath(prefix, NULL);
    lc_intern(&from->finder->from_environments, real);
    free(real);
}

/* Cuts /sw/hdf5/lib/pkgconfig down to /sw/hdf5. False if it has no such ending. */
static bool cut_to_prefix(char *path) {
    static const char *const endings[] = {"/pkgconfig", "/man", "/share", "/bin", "/lib", "/lib64", "/include"};
    size_t length = strlen(path);
    for (size_t i = 0; i < LC_COUNT_OF(endings); i++)
        if (lc_ends_with(path, endings[i])) path[strlen(path) - strlen(endings[i])] = '\0';
    return strlen(path) < length;
}

/* The module hdf5/1.14 lies in a folder such as /sw/HDF5/1.14 or /sw/hdf5-1.14-x7k2. */
static bool is_named_after(const char *prefix, char *module) {
    char *version = strrchr(module, '/');
    if (!version) return strcasecmp(lc_base_name(prefix), module) == 0;
    *version++ = '\0';
    const char *name = lc_base_name(module), *found = *name ? strcasestr(prefix, name) : NULL;
    return found && *version && strstr(found + strlen(name), version);
}

static bool belongs_to_module(environment *from, const char *prefix) {
    for (const char *at = lc_buffer_text(&from->modulefiles); (at = strstr(at, prefix)); at++)
        if (strchr("/\"'}) \t\r\n", at[strlen(prefix)])) return true;
    bool named = false;
    const char *names = from->module_names;
    for (char *module; !named && (module = next_item(&names)); free(module)) named = is_named_after(prefix, module);
    return named;
}

static void read_variable(environment *from, const char *variable) {
    const char *list = strchr(variable, '=');
    if (!list++ || lc_starts_with(variable, "PWD=") || lc_starts_with(variable, "OLDPWD=")) return;
    for (char *path; (path = next_item(&list)); free(path)) {
        lc_fold_path(path);
        if (path[0] != '/') continue;
        if (lc_starts_with(variable, "EBROOT")) {
            add_prefix(from, path);
        } else if (lc_starts_with(variable, "PYENV_ROOT=") || lc_starts_with(variable, "RBENV_ROOT=")) {
            char *versions = lc_format("%s/versions", path);
            add_prefix(from, versions);
            free(versions);
        } else if (from->module_names) {
            bool is_searched = cut_to_prefix(path);
            if (*path && belongs_to_module(from, path) &&
                (is_searched || has_entry(path, "include") || has_entry(path, "lib")))
                add_prefix(from, path);
        }
    }
}

/* Lmod and Environment Modules both list the loaded modules in LOADEDMODULES, and their files in _LMFILES_. Neither
   says where a module is installed, but the module has put that into some variable, such as PATH or CPATH. */
static void read_environment(lc_prefix_finder *finder, char *const *variables) {
    environment from = {finder, variables, value_of(variables, "LOADEDMODULES"), {0}};
    if (from.module_names) {
        uint32_t *read =
            lc_map_at(&finder->module_lists_read, lc_hash_bytes(from.module_names, strlen(from.module_names)));
        if ((*read)++) return;
    }
    const char *files = value_of(variables, "_LMFILES_");
    for (char *file; (file = next_item(&files)); free(file)) {
        lc_read_source_file(file, &from.modulefiles);
        lc_buffer_add_text(&from.modulefiles, "\n");
    }
    for (; *variables; variables++) read_variable(&from, *variables);
    LC_ARRAY_FREE(from.modulefiles);
}

void lc_read_module_prefixes(lc_prefix_finder *finder, pid_t pid) {
    if (!(*lc_map_at(&finder->processes_read, 0))++) read_environment(finder, environ);
    if (!pid || (*lc_map_at(&finder->processes_read, (uint64_t)pid))++) return;
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/environ", pid);
    lc_buffer bytes = {0};
    lc_error ignored; /* the process may have ended */
    if (lc_read_file(path, LARGEST_ENVIRONMENT, &bytes, &ignored)) {
        LC_ARRAY(char *) variables = {0};
        for (char *at = lc_buffer_text(&bytes); at < bytes.items + bytes.count; at += strlen(at) + 1)
            LC_PUSH(variables, at);
        LC_PUSH(variables, (char *)NULL);
        read_environment(finder, variables.items);
        LC_ARRAY_FREE(variables);
    }
    LC_ARRAY_FREE(bytes);
}

/* A package's own dependencies are found through its run path, and are in no variable. */
static bool is_marked_by_installer(const char *folder) {
    static const char *const marks[] = {".spack/spec.json", ".spack/spec.yaml", "easybuild/reprod", "conanmanifest.txt",
                                        "vcpkg/status"};
    for (size_t i = 0; i < LC_COUNT_OF(marks); i++)
        if (has_entry(folder, marks[i])) return true;
    return false;
}

static void add_package(lc_profile *profile, const char *prefix) {
    lc_profile_add_path_rule(profile,
                             (lc_path_rule){.path = lc_profile_intern(profile, prefix), .kind = LC_PATH_PACKAGE});
}

void lc_find_prefix_of(lc_prefix_finder *finder, lc_profile *profile, lc_string id) {
    const char *path = lc_profile_text(profile, id);
    if (path[0] != '/' || (*lc_map_at(&finder->paths_seen, id))++ || lc_path_is_installed(profile, path)) return;
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        size_t length = (size_t)(slash - path);
        char *folder = lc_format("%.*s", (int)length, path);
        if (lc_strings_find(&finder->from_environments, folder, length) ||
            (!(*lc_map_at(&finder->folders_seen, lc_hash_bytes(folder, length)))++ && is_marked_by_installer(folder)))
            add_package(profile, folder);
        free(folder);
    }
}

void lc_prefix_finder_free(lc_prefix_finder *finder) {
    lc_strings_free(&finder->from_environments);
    lc_map_free(&finder->processes_read);
    lc_map_free(&finder->module_lists_read);
    lc_map_free(&finder->paths_seen);
    lc_map_free(&finder->folders_seen);
}
