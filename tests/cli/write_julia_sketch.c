/* Writes the profile of a small Julia program's first call to standard output, the same each time. Most of its time and
   memory is the compiler's. Its file is work.jl in the current folder. With an argument, it is the run before an edit
   that removed line 3 and the function `tidy`. */
#include <unistd.h>

#include "runtimes/julia/julia.h"
#include "store/store.h"
#include "support/sketch.h"

#define BASE "/usr/share/julia/base/"
#define CALLER "top-level scope@REPL[3]:1;"

static const char new_source[] = "# Slices and sums.\n"
                                 "function work(A)\n"
                                 "    n = length(A)\n"
                                 "    B = mapslices(sum, A; dims = 2)\n"
                                 "    sum(B) / n\n"
                                 "end\n";
static const char old_source[] = "# Slices and sums.\n"
                                 "function work(A)\n"
                                 "    tidy(deepcopy(A))\n"
                                 "    n = length(A)\n"
                                 "    B = mapslices(sum, A; dims = 2)\n"
                                 "    sum(B) / n\n"
                                 "end\n"
                                 "tidy(A) = sort!(vec(A))\n";
static const char typed[] = "work(rand(9, 9))\n";

static void add(lc_profile *profile, lc_stack_id stack, uint32_t milliseconds, double bytes) {
    lc_weight weights[] = {{.value = MILLISECONDS(milliseconds)}, {.value = bytes}};
    assert_true(lc_profile_add_metric(profile, "cpu", "ns", &weights[0].metric));
    assert_true(lc_profile_add_metric(profile, "alloc-bytes", "bytes", &weights[1].metric));
    lc_samples_add(&profile->samples,
                   (lc_sample){.time = profile->info.duration, .stack = stack, .count = milliseconds}, weights,
                   LC_COUNT_OF(weights));
    profile->info.duration += (int64_t)MILLISECONDS(milliseconds);
}

static lc_stack_id compiling(lc_profile *profile, const char *name) {
    lc_function method = {.name = lc_profile_intern(profile, name), .flags = LC_FUNCTION_COMPILED};
    lc_frame_id frame = lc_profile_add_frame(profile, (lc_frame){.function = lc_profile_add_function(profile, method)});
    lc_stack_id compiler = sketch_stack(profile, 0, CALLER "jl_compile_method_internal");
    return sketch_stack(profile, lc_profile_add_stack(profile, compiler, frame), "jl_type_infer");
}

/* Julia names no binary for its own code, and does not say where a function starts. */
static void make_julia(lc_profile *profile) {
    for (size_t id = 1; id < profile->functions.count; id++) {
        lc_function *function = &profile->functions.items[id];
        if (!function->file) continue;
        bool is_base = lc_starts_with(lc_profile_text(profile, function->file), BASE);
        function->language = LC_LANGUAGE_JULIA;
        function->binary = 0;
        function->module = lc_profile_intern(profile, is_base ? "Base" : "Main");
    }
}

int main(int count, char **words __attribute__((unused))) {
    bool is_old = count > 1;
    lc_profile *profile = lc_profile_new();
    lc_arena texts = {0};
    char *folder = getcwd(NULL, 0);
    const char *file = lc_arena_format(&texts, "%s/work.jl", folder);
    const char *slicing = lc_arena_format(&texts, CALLER "work@%s:%d", file, 4 + is_old);
    lc_stack_id slices = sketch_stack(profile, 0, slicing);
    add(profile, compiling(profile, "work"), 8000, 450e6);
    add(profile, sketch_stack(profile, slices, "mapslices@" BASE "abstractarray.jl:3301"), 200, 0);
    add(profile, sketch_stack(profile, slices, "mapslices@" BASE "abstractarray.jl:3342"), 1000, 0);
    add(profile, sketch_stack(profile, slices, "mapslices@" BASE "abstractarray.jl:3342;malloc"), 300, 50e6);
    add(profile, sketch_stack(profile, 0, lc_arena_format(&texts, CALLER "work@%s:%d", file, 5 + is_old)), 500, 0);
    const char *tidying = lc_arena_format(&texts, CALLER "work@%s:3;tidy@%s:8", file, file);
    if (is_old) add(profile, sketch_stack(profile, 0, tidying), 900, 0);
    make_julia(profile);
    const char *source = is_old ? old_source : new_source;
    lc_profile_add_source(profile, (lc_source){lc_profile_intern(profile, file), 0, source, strlen(source)});
    lc_profile_add_source(profile, (lc_source){lc_profile_intern(profile, "REPL[3]"), 0, typed, strlen(typed)});
    profile->info.directory = lc_profile_intern(profile, folder);
    profile->info.complete = true;
    lc_error error;
    lc_store_writer *writer = lc_store_writer_new(STDOUT_FILENO, "standard output", &error);
    bool written = writer && lc_store_append(writer, profile, &profile->samples, &error);
    lc_store_writer_free(writer);
    lc_profile_free(profile);
    lc_arena_free(&texts);
    free(folder);
    return !written;
}
