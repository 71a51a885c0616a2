#include "record/build/stalls/cures.h"

#include "runtimes/rules.h"

#define SCALE_VALUES "Scale the values, or set tiny ones to zero."
#define GCC_CURES                                                                                                      \
    .maths_call = "With -O3 -ffast-math, gcc calls one for vectors; clang also needs -fveclib=libmvec.",               \
    .sine_and_cosine = "That has no form for vectors, so give sin and cos a loop each.",                               \
    .baseline = "Add -march=native for the full width.",                                                               \
    .subnormal = "Link with -ffast-math, which flushes them to zero, or scale the values.",                            \
    .unoptimised = "Build with -O2 -g, and record again."
#define C_CURES                                                                                                        \
    GCC_CURES, .loop_order = "Swap the loops: the last index is the fast one.",                                        \
               .padding = "Let each thread work in a local variable, or give each its own line with alignas(64).",     \
               .reduction = "Put #pragma omp simd reduction(+:sum) before the loop, and build with -fopenmp-simd.",    \
               .product = "Put #pragma omp simd reduction(*:product) before the loop, and build with -fopenmp-simd.",  \
               .extreme = "Put #pragma omp simd reduction(max:largest), or min, before the loop, and build with "      \
                          "-fopenmp-simd; clang also needs -ffast-math.",                                              \
               .parallel_reduction =                                                                                   \
                   "Add simd to the loop's directive, as in #pragma omp parallel for simd, with a reduction clause.",  \
               .square_root = "Build with -O3 -fno-math-errno."

static const lc_cures for_any = {.loop_order = "Swap the loops, so that the inner one goes to the next element.",
                                 .padding = "Let each thread work in a local variable, and store it once.",
                                 .subnormal = SCALE_VALUES};
static const lc_cures for_c = {C_CURES,
                               .not_vectorised = "Build with -O3, and mark pointers that do not overlap restrict."};
static const lc_cures for_cpp = {
    C_CURES, .not_vectorised = "Build with -O3, and mark pointers that do not overlap __restrict.",
    .bounds_check = "If the indices are sure to be valid, use [] and not at(), and build without assertions."};
static const lc_cures for_fortran = {
    GCC_CURES,
    .loop_order = "Swap the loops: in Fortran the first index is the fast one.",
    .padding = "Use a reduction clause, or let each thread work in a private variable.",
    .reduction = "Put !$omp simd reduction(+:sum) before the loop, and build with -fopenmp-simd.",
    .product = "Put !$omp simd reduction(*:product) before the loop, and build with -fopenmp-simd.",
    .extreme = "Put !$omp simd reduction(max:largest), or min, before the loop, and build with -fopenmp-simd.",
    .parallel_reduction = "Add simd to the loop's directive, as in !$omp parallel do simd, with a reduction clause.",
    .not_vectorised = "Build with -O3, and declare assumed-shape arrays contiguous.",
    .bounds_check = "Build with -O3, and without -fcheck=bounds."};
static const lc_cures for_rust = {
    .loop_order = "Swap the loops, so that the inner one goes to the next element.",
    .padding = "Let each thread work in a local variable, or give each its own line with #[repr(align(64))].",
    .reduction = "Keep an array of eight sums, over chunks_exact(8).",
    .product = "Keep an array of eight products, over chunks_exact(8).",
    .baseline = "Add -C target-cpu=native for the full width.",
    .bounds_check = "Use iterators and zip, or cut the slices to one length before the loop.",
    .subnormal = SCALE_VALUES,
    .unoptimised = "Build with --release and debug = true, and record again."};

const lc_cures *lc_cures_for(lc_language language) {
    LC_FOR_RUNTIMES_WITH (id, lc_recorder_of, cures)
        if (lc_rules_of[id]->language == language) return lc_recorder_of[id]->cures;
    switch (language) {
    case LC_LANGUAGE_C: return &for_c;
    case LC_LANGUAGE_CPP: return &for_cpp;
    case LC_LANGUAGE_FORTRAN: return &for_fortran;
    case LC_LANGUAGE_RUST: return &for_rust;
    default: return &for_any;
    }
}
