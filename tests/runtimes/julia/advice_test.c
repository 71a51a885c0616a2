/* The findings from Julia's stacks. The stacks are shortened from those that Julia 1.10 and 1.12 give. */
#include "runtimes/julia/julia.h"
#include "runtimes/julia/record/advice/findings.h"
#include "runtimes/julia/record/advice/hot_lines.h"
#include "support/sketch.h"

#define MINE "f@/home/me/a.jl:1"
#define ALLOCATES ";Array@boot.jl:1;ijl_gc_managed_malloc"
#define SLICE "getindex@array.jl:1;similar@array.jl:1" ALLOCATES
#define BROADCAST "materialize@broadcast.jl:1;similar@broadcast.jl:1" ALLOCATES
#define PLUS "+@arraymath.jl:1;" BROADCAST
#define STRING "_string@substring.jl:1;ijl_alloc_string"

enum { LARGE = 80000, TINY = 48 };

static lc_stack_id julia_stack(lc_profile *profile, const char *text) {
    lc_stack_id stack = sketch_stack(profile, 0, text);
    for (lc_stack_id at = stack; at; at = profile->stacks.items[at].parent) {
        lc_frame frame = profile->frames.items[profile->stacks.items[at].frame];
        if (frame.file) profile->functions.items[frame.function].language = LC_LANGUAGE_JULIA;
    }
    return stack;
}

typedef struct {
    const char *code, *below; /* the line, and the stack under it that has all of its time */
    double size, blocks;      /* that it allocated */
    const char *kind, *words; /* NULL for no finding */
    const char *signature;    /* of the innermost function */
} example;

/* The line has `samples` of a run that has 100 more. */
static void check_with(example due, uint32_t samples) {
    lc_profile *profile = lc_profile_new();
    char *text = lc_format(MINE ";%s", due.below);
    lc_stack_id stack = julia_stack(profile, text);
    if (due.signature)
        profile->functions.items[profile->frames.items[profile->stacks.items[stack].frame].function].signature =
            lc_profile_intern(profile, due.signature);
    sketch_sample(profile, (lc_sample){.stack = stack, .count = samples});
    sketch_sample(profile, (lc_sample){.stack = julia_stack(profile, "g@/home/me/b.jl:1"), .count = 100});
    lc_profile_add_source(profile,
                          (lc_source){lc_profile_intern(profile, "/home/me/a.jl"), 0, due.code, strlen(due.code)});
    lc_block_sizes sizes = {0};
    lc_block_sizes_add(&sizes, stack, due.size * due.blocks, due.size);
    for (int flushes = 0; flushes < 2; flushes++) lc_julia_add_findings(profile, &sizes);
    const lc_finding *found = profile->findings.items;
    if (profile->findings.count != (due.kind != NULL) ||
        (due.kind && (strcmp(lc_profile_text(profile, found->kind), due.kind) != 0 ||
                      !strstr(lc_profile_text(profile, found->message), due.words))))
        fail_msg("%s has %zu findings: %s", due.code, profile->findings.count,
                 found ? lc_profile_text(profile, found->message) : "");
    lc_block_sizes_free(&sizes);
    free(text);
    lc_profile_free(profile);
}

#define SLOW(code, below, size, blocks, kind, words)                                                                   \
    check_with((example){code, below, size, blocks, kind, words, NULL}, 300)
#define SOUND(code, below, size, blocks) SLOW(code, below, size, blocks, NULL, NULL)

TEST(a_slice_is_named_only_where_the_line_takes_it) {
    SLOW("sum(x[2:end-1])", SLICE, LARGE, 1, "slice-copy", "@views");
    SLOW("f(A[:, j])", "getindex@abstractarray.jl:1;_unsafe_getindex@multidimensional.jl:1", 0, 0, "slice-copy",
         "@views");
    SLOW("f(s[i:end])", "getindex@string.jl:1;ijl_alloc_string", 500, 1000, "slice-copy", "SubString");
    SOUND("B = A[rows, rows] # not: x[1:2]", "getindex@abstractarray.jl:1;_unsafe_getindex@multidimensional.jl:1", 0,
          0);
    SOUND("median(x[1:n])", "median@/home/me/.julia/packages/Statistics/Ab1Cd/src/S.jl:1;" SLICE, LARGE, 1000);
    SLOW("part = x[1:n]\ny[i] = part[1] + f(part)\nparts[1] = 0", SLICE, LARGE, 1000, "slice-copy", "@views");
    SOUND("key = x[1:n]\nif !haskey(seen, key)\n    seen[key] = 1", SLICE, LARGE, 1000);
    SOUND("part = x[1:n]\npush!(parts, part)", SLICE, LARGE, 1000);
    SOUND("part = x[1:n]\nsort!(part)", SLICE, LARGE, 1000);
    SOUND("part = x[1:n]\n  part[1] = 0", SLICE, LARGE, 1000);
    SOUND("s += sort!(x[i:i+n])[1]", SLICE, LARGE, 1000);
    SOUND("push!(parts, data.x[i:i+n])", SLICE, LARGE, 1000);
    SOUND("parts[i] = x[i:i+n]", SLICE, LARGE, 1000);
    SOUND("[x[i:i+n] for i in 1:m]", SLICE, LARGE, 1000);
    SLOW("push!(sums, sum(x[i:i+n]))", SLICE, LARGE, 1000, "slice-copy", "@views");
    SLOW("sums[i] = sum(x[i:i+n])", SLICE, LARGE, 1000, "slice-copy", "@views");
    SLOW("y[1:n] = x[i:i+n]", SLICE, LARGE, 1000, "slice-copy", "@views");
    SLOW("append!(y, x[i:i+n])", SLICE, LARGE, 1000, "slice-copy", "@views");
    SLOW("[sum(x[i:i+n]) for i in 1:m]", SLICE, LARGE, 1000, "slice-copy", "@views");
    SLOW("u[2:n] .= u[1:n-1] .* c", SLICE, LARGE, 1000, "slice-copy", "writes in `u`, write to a second array");
    SOUND("x[i]", "getindex@array.jl:1", 0, 0);
}

TEST(little_time_gets_no_finding) {
    check_with((example){.code = "sum(x[2:end-1])", .below = SLICE}, 4);
}

TEST(temporaries_get_the_cure_that_fits) {
    SLOW("z = 3x + y", PLUS, LARGE, 2, "temporaries", "@.");
    SOUND("z = x[i+1] + y", PLUS, LARGE, 1);
    SLOW("sum(x .* y)", BROADCAST, LARGE, 1, "temporaries", "sum(f, x)");
    SLOW("x = x .+ dt .* v", BROADCAST, LARGE, 1000, "temporaries", "`x` becomes a new array");
    SOUND("@. 3x^2 + 4x", BROADCAST, LARGE, 1000);
    SOUND("y = x ./ sum(x)", BROADCAST, LARGE, 1000);
    SLOW("work = zeros(n)", "zeros@array.jl:1" ALLOCATES, LARGE, 1000, "temporaries", "outside the loop");
    SLOW("y = A * x", "*@matmul.jl:1" ALLOCATES, LARGE, 1000, "temporaries", "mul!");
    SOUND("work = zeros(n)", "zeros@array.jl:1" ALLOCATES, LARGE, 1);
    SLOW("noise = randn(n)", "randn@normal.jl:1" ALLOCATES, LARGE, 1000, "temporaries", "randn!");
    SOUND("row = zeros(n)\nrows[i] = row", "zeros@array.jl:1" ALLOCATES, LARGE, 1000);
    SOUND("rows[i] = zeros(n)", "zeros@array.jl:1" ALLOCATES, LARGE, 1000);
    SOUND("push!(rows, copy(x))", "copy@array.jl:1" ALLOCATES, LARGE, 1000);
    SOUND("[zeros(n) for _ in 1:m]", "collect@array.jl:1" ALLOCATES, LARGE, 1000);
    SOUND("[x[i:i+n] for i in 1:m]", "collect@array.jl:1" ALLOCATES, LARGE, 1000);
    SOUND("[[i * j for i in 1:n] for j in 1:m]", "collect@array.jl:1" ALLOCATES, LARGE, 1000);
    SLOW("y = [2a for a in x]", "collect@array.jl:1" ALLOCATES, LARGE, 1000, "temporaries", "outside the loop");
    SLOW("n += m", "+@gmp.jl:1;ijl_gc_small_alloc", TINY, 1000, "temporaries", "MutableArithmetics");
}

TEST(small_arrays_are_told_by_their_size) {
    SLOW("norm([x, y, z])", "vect@array.jl:1" ALLOCATES, TINY, 1e6, "small-arrays", "StaticArrays");
    SLOW("r = a + b", PLUS, TINY, 1e6, "small-arrays", "tuple");
    SLOW("r = zeros(3)", "zeros@array.jl:1" ALLOCATES, TINY, 1e6, "small-arrays", "tuple");
    SOUND("found = similar(x, 0)", "similar@array.jl:1" ALLOCATES, TINY, 1e6);
    SOUND("found = Int[]", "getindex@array.jl:1" ALLOCATES, TINY, 1e6);
}

TEST(only_a_value_that_is_made_from_itself_is_regrowing) {
    SLOW("s *= word", "*@basic.jl:1;" STRING, LARGE, 1000, "regrowing", "`s` is copied");
    SLOW("log.text = \"$(log.text) $word\"", "string@substring.jl:1;" STRING, LARGE, 1000, "regrowing", "`log.text`");
    SLOW("for x in xs; all = [all; x]; end", "vcat@abstractarray.jl:1" ALLOCATES, LARGE, 1000, "regrowing", "push!");
    SOUND("all = [tall; x]", "vcat@abstractarray.jl:1" ALLOCATES, LARGE, 1000);
    SOUND("name *= \".txt\"", "*@basic.jl:1;" STRING, TINY, 1000);
}

TEST(a_string_is_needless_only_where_it_is_printed_or_a_message) {
    SLOW("println(io, \"$a $b\")", "string@substring.jl:1;" STRING, TINY, 1000, "temporaries", "separate arguments");
    SLOW("check(ok, \"$x is far too large\")", "string@io.jl:1;" STRING, TINY, 1000, "temporaries", "lazy");
    SOUND("get(table, \"key $i\", 0)", "string@io.jl:1;" STRING, TINY, 1000);
    SOUND("push!(lines, \"$x is far too large\")", "string@io.jl:1;" STRING, TINY, 1000);
}

TEST(a_generic_product_is_explained_by_its_types) {
    static const char *const cases[][2] = {
        {"(::Matrix{Float64}, ::SubArray{Float64, 2, Matrix{Float64}, Tuple{Vector{Int64}}, false})", "Matrix(A)"},
        {"(::Matrix{Int64}, ::Matrix{Int64})", "float(A)"},
        {"(::Matrix{Float64}, ::Matrix{Float32})", "one element type"},
        {"(::Matrix{BigFloat}, ::Matrix{Int64})", NULL},
        {"(::Matrix{Quaternion})", NULL},
    };
    for (size_t i = 0; i < LC_COUNT_OF(cases); i++)
        check_with((example){"mul!(C, A, B)", "mul!@matmul.jl:1;_generic_matmatmul!@matmul.jl:1", 0, 0,
                             cases[i][1] ? "generic-fallback" : NULL, cases[i][1], cases[i][0]},
                   300);
    SOUND("mul!(C, A, B)", "mul!@matmul.jl:1;generic_matmatmul!@matmul.jl:1;dgemm_kernel", 0, 0);
}

TEST(a_cheaper_call_needs_both_the_text_and_the_stack) {
    SLOW("abs(z[i]) ^ 2", "abs@complex.jl:1", 0, 0, "cheaper-call", "abs2");
    SOUND("abs(z)^2.5", "abs@complex.jl:1", 0, 0);
    SOUND("abs(x)^2", "abs@float.jl:1", 0, 0);
    SLOW("floor(Int, a / b)", "/@int.jl:1", 0, 0, "cheaper-call", "fld(a, b)");
    SOUND("floor(Int, a / b + 0.5)", "/@int.jl:1", 0, 0);
    SOUND("floor(Int, a / b)", "/@float.jl:1", 0, 0);
    SLOW("old(x)", "old@deprecated.jl:1;depwarn@deprecated.jl:1", 0, 0, "deprecated", "`old` is deprecated");
}

TEST(text_that_is_cut_off_is_read_to_its_end_and_no_further) {
    static const char *const scraps[] = {"",      "=",  "\"",        "x = \"\\", "abs(",
                                         "sum([", "a[", "print(\"$", ", \"$",    "trunc(/"};
    for (size_t i = 0; i < LC_COUNT_OF(scraps); i++) SOUND(scraps[i], BROADCAST, LARGE, 1000);
}

static void spend(lc_profile *profile, uint32_t pid, const char *stack, uint32_t count) {
    lc_process_id process = 1;
    while (process < profile->processes.count && profile->processes.items[process].pid != pid) process++;
    if (process == profile->processes.count) lc_profile_add_process(profile, (lc_process){.pid = pid});
    lc_context context = {.thread = lc_profile_add_thread(profile, (lc_thread){.process = process})};
    sketch_sample(profile, (lc_sample){.stack = julia_stack(profile, stack),
                                       .context = lc_profile_add_context(profile, context),
                                       .count = count});
}

TEST(a_loop_at_top_level_gets_one_finding) {
    lc_profile *profile = lc_profile_new();
    spend(profile, 1, "top-level scope@/home/me/a.jl:3;ijl_apply_generic", 100);
    spend(profile, 1, "top-level scope@/home/me/a.jl:4;ijl_apply_generic", 300);
    spend(profile, 1, "top-level scope@/home/me/a.jl:90;sum@reduce.jl:1;ijl_apply_generic", 300);
    lc_julia_add_findings(profile, &(lc_block_sizes){0});
    assert_int_equal(profile->findings.count, 1);
    assert_int_equal(profile->findings.items[0].line, 4);
    assert_string_equal(lc_profile_text(profile, profile->findings.items[0].kind), "top-level-loop");
    lc_profile_free(profile);
}

TEST(inference_is_due_where_a_tenth_of_the_running_time_is_dispatch_in_methods) {
    lc_profile *profile = lc_profile_new();
    for (uint32_t pid = 1; pid <= 5; pid++) spend(profile, pid, MINE, pid == 5 ? 5 : 1000);
    spend(profile, 1, MINE ";ijl_apply_generic", 100);
    spend(profile, 2, MINE ";ijl_apply_generic", 120);
    spend(profile, 2, MINE ";jl_type_infer", 5000);
    spend(profile, 3, "top-level scope@/home/me/a.jl:3;ijl_apply_generic", 900);
    spend(profile, 4, MINE ";jl_type_infer;ijl_apply_generic", 900);
    spend(profile, 5, MINE ";ijl_apply_generic", 5);
    lc_survey survey;
    assert_true(lc_survey_lines(profile, NULL, &survey));
    uint32_t due[3];
    lc_list_dispatching_processes(&survey, due, LC_COUNT_OF(due));
    assert_memory_equal(due, ((uint32_t[]){2, 0, 0}), sizeof due);
    lc_survey_free(&survey);
    lc_profile_free(profile);
}

TEST(copying_is_not_a_native_library) {
    static const char *const stacks[] = {MINE ";__memcpy_avx_unaligned", MINE ";memmove@cmem.jl:1;libc.so.6+0x1234"};
    for (size_t i = 0; i < LC_COUNT_OF(stacks); i++) {
        lc_profile *profile = lc_profile_new();
        spend(profile, 1, stacks[i], 10);
        spend(profile, 1, MINE ";qsort", 3);
        lc_selection selection = select_by(profile, (lc_query){0});
        assert_true(selection.causes.of[LC_CAUSE_NATIVE] == MILLISECONDS(3));
        lc_selection_free(&selection);
        lc_profile_free(profile);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slice_is_named_only_where_the_line_takes_it),
        cmocka_unit_test(little_time_gets_no_finding),
        cmocka_unit_test(temporaries_get_the_cure_that_fits),
        cmocka_unit_test(small_arrays_are_told_by_their_size),
        cmocka_unit_test(only_a_value_that_is_made_from_itself_is_regrowing),
        cmocka_unit_test(a_string_is_needless_only_where_it_is_printed_or_a_message),
        cmocka_unit_test(a_generic_product_is_explained_by_its_types),
        cmocka_unit_test(a_cheaper_call_needs_both_the_text_and_the_stack),
        cmocka_unit_test(text_that_is_cut_off_is_read_to_its_end_and_no_further),
        cmocka_unit_test(a_loop_at_top_level_gets_one_finding),
        cmocka_unit_test(inference_is_due_where_a_tenth_of_the_running_time_is_dispatch_in_methods),
        cmocka_unit_test(copying_is_not_a_native_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
