#include "query/mine.h"
#include "support/unit.h"

static const struct {
    const char *binary, *file;
    bool mine;
} cases[] = {
    {"/home/me/app", "/home/me/a.c", true},
    {"/home/me/app", "src/a.c", true},
    {"/home/me/app", "", false},
    {"/home/me/app", "/usr/include/c++/12/bits/stl_algo.h", false},
    {"/home/me/app", "/sw/gcc/13/include/c++/13/vector", false},
    {"/home/me/app", "/rustc/90b35a62/library/core/src/iter/mod.rs", false},
    {"/home/me/app", "/home/me/.cargo/registry/src/index/rand-0.8.5/src/lib.rs", false},
    {"/usr/lib/x86_64-linux-gnu/libc.so.6", "./malloc/malloc.c", false},
    {"/data/julia/lib/julia/libjulia-internal.so.1", "/home/ci/julia/src/gc.c", false},
    {"/home/me/.julia/compiled/v1.12/Mine/a.so", "/home/me/.julia/dev/Mine/src/Mine.jl", true},
    {"/recorded/prefix/depot/compiled/v1.12/Mine/a.so", "/home/me/Mine/src/Mine.jl", true},
    {"/home/me/.julia/compiled/v1.12/Mine/a.so", "array.jl", false},
    {"", "/scratch/depot/packages/CSV/XLcqT/src/file.jl", false},
    {"/d/artifacts/0123456789abcdef0123456789abcdef01234567/lib/libz.so", "/build/z.c", false},
    {"", "/data/julia/share/julia/base/int.jl", false},
    {"", "REPL[3]", true},
    {"/home/me/linecost/build/liblinecost-agent.so", "/home/me/linecost/agent/libraries.c", false},
    {"", "/home/me/packages/Solver/src/Solver.jl", true},
    {"", "/home/me/packages/Solver/tools/src/plot.jl", true},
    {"/home/me/artifacts/app", "/home/me/a.c", true},
    {"/opt/solver/app", "/opt/solver/a.c", true},
    {"/tmp/app", "/tmp/a.c", true},
    {"/usr/src/app/app", "/usr/src/app/a.c", true},
    {"/library/app", "/binary/a.c", true},
    {"/recorded/prefix/lib/libfftw.so", "/build/fftw.c", false},
    {"/recorded/prefix2/app", "/recorded/prefix2/a.c", true},
    {"/home/me/venv/lib/python3.11/site-packages/numpy/core.so", "../numpy/loops.c", false},
    {"/sw/opt/spack/linux/hdf5/lib/libhdf5.so", "/tmp/H5.c", false},
};

TEST(mine_is_whatever_has_source_and_is_not_installed) {
    lc_profile *profile = lc_profile_new();
    lc_profile_add_library_root(profile, "/recorded/prefix");
    for (size_t i = 0; i < LC_COUNT_OF(cases); i++) {
        lc_function function = {.binary = lc_profile_intern(profile, cases[i].binary)};
        lc_frame frame = {.function = lc_profile_add_function(profile, function), .line = 7};
        frame.file = lc_profile_intern(profile, cases[i].file);
        if (lc_frame_is_mine(profile, lc_profile_add_frame(profile, frame)) != cases[i].mine)
            fail_msg("wrong about %s in %s", cases[i].file, cases[i].binary);
    }
    lc_profile_free(profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(mine_is_whatever_has_source_and_is_not_installed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
