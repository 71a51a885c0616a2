#include "query/mine.h"

#include <string.h>

#include "query/dependencies.h"
#include "query/path.h"
#include "query/runtimes/runtime.h"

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
    /* CUDA's headers, wherever the toolkit is, and its driver, wherever a container has mounted it */
    "targets/x86_64-linux/include", "include/cuda_runtime.h", "include/crt", "include/thrust", "include/cub",
    "hpc_sdk/Linux_x86_64", "libcuda.so*", "libcudart.so*", "libcupti.so*", "libnvidia-*", "/.singularity.d",
    /* Conda, and the machines that build its packages */
    "/opt/conda", "miniconda3", "anaconda3", "miniforge3", "mambaforge", "micromamba/envs", ".conda/envs",
    ".pixi/envs", "conda-bld", "feedstock_root/build_artifacts", "/usr/local/src/conda",
    /* Julia, and the machines that build it and its artifacts */
    "share/julia/base", "share/julia/stdlib", "share/julia/Compiler", "share/julia/compiled", "lib/julia",
    ".julia/packages", ".julia/artifacts", ".julia/juliaup", "/cache/build/builder-*", "/cache/build/default-*",
    "/cache/build/tester-*", "/workspace/srcdir",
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

/* What follows the folder `name`, at its first place from `path` on. */
static const char *after_folder(const char *path, const char *name) {
    const char *found = path ? strstr(path, name) : NULL;
    return found ? found + strlen(name) : NULL;
}

/* A depot may have any name, so its parts are known by their shape: packages/Name/five-character slug/src, and
   artifacts/40 hexadecimal digits. A slug is random, so one in lower case only is taken for an ordinary word. */
static bool in_julia_depot(const char *path) {
    static const char lower[] = "abcdefghijklmnopqrstuvwxyz";
    static const char slug_letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    for (const char *at = path; (at = after_folder(at, "/artifacts/"));)
        if (strspn(at, "0123456789abcdef") == 40 && at[40] == '/') return true;
    for (const char *at = path; (at = after_folder(at, "/packages/"));) {
        const char *slug = after_folder(at, "/");
        if (slug && strspn(slug, slug_letters) == 5 && strspn(slug, lower) < 5 &&
            (lc_starts_with(slug + 5, "/src/") || lc_starts_with(slug + 5, "/ext/")) && lc_ends_with(path, ".jl"))
            return true;
    }
    return false;
}

bool lc_path_is_installed(const lc_profile *profile, const char *path) {
    for (size_t i = 0; i < profile->library_roots.count; i++)
        if (lc_path_within(path, lc_profile_text(profile, profile->library_roots.items[i]))) return true;
    for (size_t i = 0; i < LC_COUNT_OF(library_places); i++)
        if (lc_path_within(path, library_places[i])) return true;
    return in_julia_depot(path) || lc_path_is_in_package(profile, path);
}

bool lc_frame_has_source(const lc_profile *profile, lc_frame_id id) {
    const lc_frame *frame = &profile->frames.items[id];
    /* Optimisers give line 0 to code that stands for several lines. It is still its function's. */
    return frame->file && (frame->line || lc_frame_function(profile, id)->line);
}

bool lc_frame_is_host(const lc_profile *profile, lc_frame_id frame) {
    const char *file = lc_profile_text(profile, profile->frames.items[frame].file);
    const char *module = lc_profile_text(profile, lc_frame_function(profile, frame)->module);
    return lc_ends_with(file, ".jl") && (lc_is_julia_host_module(module) || lc_is_julia_host_file(file));
}

static bool is_library_source(const lc_profile *profile, const char *file) {
    return lc_path_is_installed(profile, file) || lc_source_is_dependency(profile, file);
}

static bool is_mine_by_default(const lc_profile *profile, lc_frame_id frame) {
    if (!lc_frame_has_source(profile, frame) || lc_frame_is_host(profile, frame)) return false;
    const char *file = lc_profile_text(profile, profile->frames.items[frame].file);
    const char *binary = lc_profile_text(profile, lc_frame_function(profile, frame)->binary);
    if (is_library_source(profile, file) || lc_ends_with(file, ".cudafe1.stub.c")) return false;
    /* These two are meant to be copied into a project. */
    if (lc_ends_with(file, "/linecost.h") || strstr(file, "/nvtx3/")) return false;
    if (lc_is_go_library(lc_profile_text(profile, lc_frame_function(profile, frame)->name), file)) return false;
    if (lc_ends_with(file, ".jl")) {
        /* Julia names the files of Base from its own folder, and every other file from the root, which a
           printed profile may have cut off, or from a drive. */
        if (file[0] != '/' && !lc_starts_with(file, "…") && file[1] != ':') return false;
        /* A package image lies in the depot whoever wrote the package, so there the source alone decides. */
        if (lc_path_within(binary, "compiled/v*")) return true;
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
