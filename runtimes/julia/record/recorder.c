/* Julia's answers to runtimes/record.h. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "os/process.h"
#include "runtimes/julia/record/advice/findings.h"
#include "runtimes/julia/record/known_program.h"
#include "runtimes/julia/record/lint.h"
#include "runtimes/julia/record/locks.h"
#include "runtimes/julia/record/process_labels.h"
#include "runtimes/record.h"

enum { OLDEST_MINOR_VERSION = 10 };

static bool check_installation(lc_error *finding) {
    static const char first_major[] = "julia version 1.";
    char *path = lc_find_executable("julia"), version[64] = "";
    lc_error_set(finding, "not on PATH, which only `linecost run script.jl` needs");
    FILE *answer = path ? popen("julia --version 2>&1", "r") : NULL; /* NOLINT(cert-env33-c): a fixed command */
    if (answer) {
        if (fgets(version, sizeof version, answer)) version[strcspn(version, "\n")] = '\0';
        pclose(answer);
        lc_error_set(finding, "%s (%s)", version, path);
    }
    free(path);
    return lc_starts_with(version, first_major) &&
           strtol(version + strlen(first_major), NULL, 10) >= OLDEST_MINOR_VERSION;
}

static void on_end(const lc_session *session, lc_profile *profile) {
    lc_julia_lint_conclude(session, profile);
    if (session->misses_runtime_objects)
        lc_profile_add_note(profile, "Julia's objects are left out of the allocations: its libjulia-internal "
                                     "is stripped, or has an allocator that linecost does not know.");
}

/* Julia names a zone after its subsystem, as INFERENCE, or after an event of that, as GC_Mark. */
static const char *subsystem_of_zone(const char *name, const char *file, char room[LC_LONGEST_SUBSYSTEM]) {
    static const char *const shortened[][2] = {
        {"JIT", "LLVM_JIT"}, {"LOAD", "LOAD_IMAGE"}, {"VERIFY", "VERIFY_IMAGE"}, {"CODEGEN_LLVM", "CODEGEN"}};
    if (lc_ends_with(file, ".jl")) return NULL;
    size_t length = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
    if (name[length]) {
        if (!islower((unsigned char)name[length])) return NULL;
        while (length && name[length] != '_') length--;
    }
    (void)snprintf(room, LC_LONGEST_SUBSYSTEM, "%.*s", (int)length, name);
    for (size_t i = 0; i < LC_COUNT_OF(shortened); i++)
        if (strcmp(room, shortened[i][0]) == 0) return shortened[i][1];
    return length ? room : NULL;
}

static const lc_cures cures = {
    .loop_order = "Swap the loops: in Julia the first index is the fast one.",
    .padding = "Let each task work in a local variable, and store it once.",
    .reduction = "Put @inbounds @simd before the loop, if its indices are sure to be valid.",
    .product = "Put @inbounds @simd before the loop, if its indices are sure to be valid.",
    .reduction_done = "@inbounds @simd",
    .parallel_reduction = "Give each thread a range, and add that up in an inner loop under @inbounds @simd.",
    .parallel_header = "@threads",
    .maths_call = "@turbo, of the package LoopVectorization, has one for vectors.",
    .bounds_check = "Put @inbounds before the loop, if its indices are sure to be valid.",
    .subnormal = "Call set_zero_subnormals(true) on each thread, or scale the values.",
};

const lc_runtime_recorder lc_julia_recorder = {
    .check_installation = check_installation,
    .installation_advice = "Get Julia 1.10 or later from julialang.org, and put it on PATH.",
    .known_program = &lc_julia_known_program,
    .label_process = lc_julia_label_process,
    .request_lint = lc_julia_lint_request,
    .answer_lint = lc_julia_lint_answer,
    .add_findings = lc_julia_add_findings,
    .on_end = on_end,
    .cures = &cures,
    .bounds_checks = (const char *const[]){"checkbounds", "throw_boundserror", "getindex", "setindex!", NULL},
    .awaited_lock = lc_julia_lock_in,
    .zone_macro = "@zone",
    .subsystem_of_zone = subsystem_of_zone,
};
