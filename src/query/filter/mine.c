#include "query/filter/mine.h"

#include <string.h>

#include "query/filter/dependencies.h"
#include "query/path.h"
#include "query/runtimes.h"

/* Where packages are installed. /opt, /usr/src and /tmp are not here, because people work in them. */
// clang-format off
static const char *const library_places[] = {
    /* The system */
    "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib32", "/usr/lib64",
    "/usr/libexec", "/usr/include", "/usr/share", "/usr/src/debug", "/usr/local/bin", "/usr/local/sbin",
    "/usr/local/lib", "/usr/local/lib64", "/usr/local/libexec", "/usr/local/include", "/usr/local/share",
    "/usr/local/cuda*", "/usr/local/go", "/opt/intel", "/opt/nvidia", "/opt/rocm*", "/opt/cray", "/opt/rh",
    /* What a compiler puts into my own binary, wherever it is installed */
    "include/c++", "lib/gcc", "lib/clang", "libgcc/config", "libstdc++-v3", "sysdeps/x86_64", "sysdeps/unix",
    /* Where a container runtime mounts the host's drivers */
    "/.singularity.d",
    /* Conda, and the machines that build its packages */
    "/opt/conda", "miniconda3", "anaconda3", "miniforge3", "mambaforge", "micromamba/envs", ".conda/envs",
    ".pixi/envs", "conda-bld", "feedstock_root/build_artifacts", "/usr/local/src/conda",
    /* Rust */
    "/rustc", "/rust/deps", "/usr/src/rustc-*", "library/core/src", "library/alloc/src", "library/std/src",
    "lib/rustlib", ".rustup", ".cargo/registry", ".cargo/git", "cargo/registry", "cargo/git/checkouts",
    /* Our agent, which has source in a build tree, and whose waits are sampled from outside */
    "liblinecost-agent.so",
    /* Other package managers */
    "node_modules", "site-packages", "dist-packages", "opt/spack", "spack-stage*", "easybuild/software",
    "easybuild/build", "EasyBuild/software", "/cvmfs", "/nix/store", "/gnu/store", "/snap", ".linuxbrew",
};
// clang-format on

static bool is_installed_for(const lc_runtime_rules *runtime, const char *path) {
    for (const char *const *place = runtime->library_places; place && *place; place++)
        if (lc_path_within(path, *place)) return true;
    return runtime->is_installed && runtime->is_installed(path);
}

bool lc_path_is_installed(const lc_profile *profile, const char *path) {
    for (size_t i = 0; i < profile->library_roots.count; i++)
        if (lc_path_within(path, lc_profile_text(profile, profile->library_roots.items[i]))) return true;
    for (size_t i = 0; i < LC_COUNT_OF(library_places); i++)
        if (lc_path_within(path, library_places[i])) return true;
    for (size_t id = 0; id < LC_RUNTIME_COUNT; id++)
        if (lc_rules_of[id] && is_installed_for(lc_rules_of[id], path)) return true;
    return lc_path_is_in_package(profile, path);
}

bool lc_frame_has_source(const lc_profile *profile, lc_frame_id id) {
    const lc_frame *frame = &profile->frames.items[id];
    /* Optimisers give line 0 to code that stands for several lines. It is still its function's. */
    return frame->file && (frame->line || lc_frame_function(profile, id)->line);
}

bool lc_frame_is_host(const lc_profile *profile, lc_frame_id frame) {
    const char *file = lc_profile_text(profile, profile->frames.items[frame].file);
    const char *module = lc_profile_text(profile, lc_frame_function(profile, frame)->module);
    const lc_runtime_rules *runtime = lc_runtime_of_source(file);
    return runtime && ((runtime->is_host_module && runtime->is_host_module(module)) ||
                       (runtime->is_host_file && runtime->is_host_file(file)));
}

static bool is_library_source(const lc_profile *profile, const char *file) {
    return lc_path_is_installed(profile, file) || lc_source_is_dependency(profile, file);
}

static bool is_mine_by_default(const lc_profile *profile, lc_frame_id frame) {
    if (!lc_frame_has_source(profile, frame) || lc_frame_is_host(profile, frame)) return false;
    const char *file = lc_profile_text(profile, profile->frames.items[frame].file);
    const char *binary = lc_profile_text(profile, lc_frame_function(profile, frame)->binary);
    /* Our header is meant to be copied into a project. */
    if (is_library_source(profile, file) || lc_ends_with(file, "/linecost.h")) return false;
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, owner_of) {
        lc_owner owner = lc_rules_of[id]->owner_of(profile, frame);
        if (owner != LC_OWNER_UNDECIDED) return owner == LC_OWNER_USER;
    }
    return !lc_path_is_installed(profile, binary) && !lc_binary_is_dependency(profile, binary);
}

/* A path that covers the source outranks one that covers only the binary, which holds other people's inlined code too.
 */
bool lc_correct_ownership(lc_ownership *ownership, const lc_profile *profile, lc_frame_id frame, const char *path,
                          bool mine) {
    const char *file = lc_profile_text(profile, profile->frames.items[frame].file);
    size_t by_file = lc_innermost_place(file, path);
    size_t rank = by_file
                      ? by_file + SIZE_MAX / 2
                      : lc_innermost_place(lc_profile_text(profile, lc_frame_function(profile, frame)->binary), path);
    if (!rank) return false;
    if (rank >= ownership->rank)
        *ownership = (lc_ownership){mine && (by_file || !is_library_source(profile, file)), rank};
    return true;
}

static bool is_correction(const lc_path_rule *rule) {
    return rule->kind == LC_PATH_MINE || rule->kind == LC_PATH_LIBRARY;
}

static void apply_rules(lc_ownership *ownership, const lc_profile *profile, lc_frame_id frame, bool from_settings) {
    for (size_t i = 0; i < profile->path_rules.count; i++) {
        const lc_path_rule *rule = &profile->path_rules.items[i];
        if (is_correction(rule) && (rule->settings != 0) == from_settings)
            lc_correct_ownership(ownership, profile, frame, lc_profile_text(profile, rule->path),
                                 rule->kind == LC_PATH_MINE);
    }
}

lc_ownership lc_frame_ownership(const lc_profile *profile, lc_frame_id frame) {
    if (lc_frame_function(profile, frame)->flags & LC_FUNCTION_COMPILED) return (lc_ownership){0};
    lc_ownership ownership = {.mine = is_mine_by_default(profile, frame)};
    /* Of two equal paths the later decides, so an option goes after the settings. */
    apply_rules(&ownership, profile, frame, true);
    apply_rules(&ownership, profile, frame, false);
    return ownership;
}

bool lc_frame_is_mine(const lc_profile *profile, lc_frame_id frame) {
    return lc_frame_ownership(profile, frame).mine;
}

bool lc_source_is_mine(const lc_profile *profile, const char *file) {
    bool mine = !is_library_source(profile, file);
    size_t deepest = 0;
    for (size_t i = 0; i < profile->path_rules.count; i++) {
        const lc_path_rule *rule = &profile->path_rules.items[i];
        size_t depth = is_correction(rule) ? lc_innermost_place(file, lc_profile_text(profile, rule->path)) : 0;
        if (!depth || depth < deepest) continue;
        deepest = depth;
        mine = rule->kind == LC_PATH_MINE;
    }
    return mine;
}
