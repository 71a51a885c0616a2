#include "query/filter/dependencies.h"

#include <ctype.h>
#include <string.h>

#include "query/path.h"
#include "query/runtimes.h"

// clang-format off
/* People choose these names, and so may also keep a project of their own under one. Their case does not matter. */
static const char *const named_by_people[] = {
    "third_party", "third-party", "thirdparty", "3rdparty", "3rd_party", "3rd-party", "external", "externals", "extern",
    "extlib", "extlibs", "vendor", "vendors", "vendored", "_vendor", "subprojects", "submodules", "dependencies", "tpl",
    "tpls", "deps",
};
/* Tools fill these with what they fetch. */
static const char *const filled_by_tools[] = {
    "_deps", "vcpkg_installed", "vcpkg/installed", "vcpkg/buildtrees", "vcpkg/packages", ".conan", ".conan2", ".hunter",
    ".cache/CPM", "cpm_cache", ".xmake/packages", ".cache/zig", ".pio/libdeps",
};
/* Where version managers install interpreters and compilers, and where they build them. */
static const char *const managed_interpreters[] = {
    ".pyenv/versions", ".pyenv/sources", "pyenv/versions", "python-build.*", "share/uv/python", ".rye/py",
    ".rbenv/versions", "ruby-build.*", ".rvm/rubies", ".rvm/src", ".rubies", ".nvm/versions", ".nodenv/versions",
    ".volta/tools", "fnm/node-versions", ".asdf/installs", "mise/installs", ".goenv/versions", ".sdkman/candidates",
    ".plenv/versions", "perlbrew/perls", "perlbrew/build", ".phpenv/versions", ".luaenv/versions", ".ghcup", ".opam",
    "hostedtoolcache",
};
/* Test frameworks bring a `main` of their own. */
static const char *const framework_mains[] = {
    "gtest_main", "gmock_main", "benchmark_main", "catch", "doctest", "FuzzerMain", "unit_test_main",
};
// clang-format on

static bool begins_with_folder(const char *path, const char *folder, size_t length) {
    return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

/* The folder is the first `length` bytes of the path. */
static bool holds_project(const lc_profile *profile, const char *path, size_t length) {
    if (begins_with_folder(lc_profile_text(profile, profile->info.directory), path, length)) return true;
    for (size_t i = 0; i < profile->path_rules.count; i++) {
        const lc_path_rule *rule = &profile->path_rules.items[i];
        if (rule->kind == LC_PATH_PROJECT && begins_with_folder(lc_profile_text(profile, rule->path), path, length))
            return true;
    }
    return false;
}

static bool in_any_place(const lc_profile *profile, const char *path, const char *const *places, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t length = lc_innermost_place(path, places[i]);
        if (length && (!profile || !holds_project(profile, path, length))) return true;
    }
    return false;
}

static bool is_name(const char *text, size_t length, const char *lower_case) {
    size_t same = 0;
    while (same < length && tolower((unsigned char)text[same]) == lower_case[same]) same++;
    return same == length && !lower_case[length];
}

/* The length of the path up to the end of its last such folder, or 0. Cargo puts a project's own binaries in `deps`. */
static size_t folder_named_by_people(const char *path, bool is_binary) {
    size_t found = 0;
    for (const char *name = path, *end; (end = strchr(name, '/')); name = end + 1) {
        size_t length = (size_t)(end - name);
        if (is_binary && is_name(name, length, "deps")) continue;
        for (size_t i = 0; i < LC_COUNT_OF(named_by_people); i++)
            if (is_name(name, length, named_by_people[i])) found = (size_t)(end - path);
    }
    return found;
}

static bool is_dependency(const lc_profile *profile, const char *path, bool is_binary) {
    size_t length = folder_named_by_people(path, is_binary);
    return (length && !holds_project(profile, path, length)) ||
           in_any_place(profile, path, filled_by_tools, LC_COUNT_OF(filled_by_tools));
}

bool lc_source_is_dependency(const lc_profile *profile, const char *path) {
    return is_dependency(profile, path, false);
}

bool lc_binary_is_dependency(const lc_profile *profile, const char *path) {
    return is_dependency(profile, path, true);
}

bool lc_path_is_in_package(const lc_profile *profile, const char *path) {
    for (size_t i = 0; i < profile->path_rules.count; i++) {
        const char *prefix = lc_profile_text(profile, profile->path_rules.items[i].path);
        if (profile->path_rules.items[i].kind == LC_PATH_PACKAGE && in_any_place(profile, path, &prefix, 1))
            return true;
    }
    return in_any_place(profile, path, managed_interpreters, LC_COUNT_OF(managed_interpreters));
}

static bool is_main(const char *name) {
    return strcmp(name, "main") == 0 || strcmp(name, "MAIN__") == 0 || strcmp(name, "main.main") == 0 ||
           lc_ends_with(name, "::main");
}

static bool knows_script(const lc_profile *profile) {
    for (size_t i = 0; i < profile->path_rules.count; i++)
        if (profile->path_rules.items[i].kind == LC_PATH_PROJECT &&
            lc_runtime_of_source(lc_profile_text(profile, profile->path_rules.items[i].path)))
            return true;
    return false;
}

/* Every file of a scripting language has a top level. The first one that runs is the script's, which includes the
 * others. */
static bool starts_program(const lc_profile *profile, const char *function, const char *file) {
    if (lc_is_top_level(function)) return file[0] == '/' && lc_runtime_of_source(file) && !knows_script(profile);
    if (!is_main(function) || lc_runtime_of_source(file)) return false;
    for (size_t i = 0; i < LC_COUNT_OF(framework_mains); i++)
        if (lc_starts_with(lc_base_name(file), framework_mains[i])) return false;
    return true;
}

void lc_note_project(lc_profile *profile, lc_frame_id frame) {
    const lc_function *function = lc_frame_function(profile, frame);
    lc_string file = profile->frames.items[frame].file;
    const char *path = lc_profile_text(profile, file);
    if (!file || !starts_program(profile, lc_profile_text(profile, function->name), path)) return;
    /* An interpreter has a `main` too, and so has a tool that came with a dependency. */
    if (in_any_place(NULL, path, filled_by_tools, LC_COUNT_OF(filled_by_tools)) ||
        in_any_place(NULL, path, managed_interpreters, LC_COUNT_OF(managed_interpreters)))
        return;
    lc_profile_add_path_rule(profile, (lc_path_rule){.path = file, .kind = LC_PATH_PROJECT});
    if (folder_named_by_people(lc_profile_text(profile, function->binary), true))
        lc_profile_add_path_rule(profile, (lc_path_rule){.path = function->binary, .kind = LC_PATH_PROJECT});
}
