/* A second of a small kernel, with loops, stalls, instructions and findings. tests/fixtures/instructions.lcp was made
   from it, for the tests that need a file. */
#ifndef LC_TESTS_LOOP_SKETCH_H
#define LC_TESTS_LOOP_SKETCH_H

#include "support/sketch.h"

#define KERNEL_PATH "/home/me/kernel.c"
#define KERNEL_SOURCE                                                                                                  \
    "double sum(double **grid, int n) {\n"                                                                             \
    "    double total = 0;\n"                                                                                          \
    "    for (int j = 0; j < n; j++)\n"                                                                                \
    "        for (int i = 0; i < n; i++)\n"                                                                            \
    "            total += grid[i][j];\n"                                                                               \
    "    return total;\n"                                                                                              \
    "}\n"                                                                                                              \
    "int main(void) {\n"                                                                                               \
    "    while (more())\n"                                                                                             \
    "        keep(sum(grid, n));\n"                                                                                    \
    "    save(grid);\n"                                                                                                \
    "}\n"
#define IN_SUM(line) "main@" KERNEL_PATH ":10;sum@" KERNEL_PATH ":" #line

/* The stack, with more flags on its innermost frame. */
static inline lc_stack_id with_flags(lc_profile *profile, lc_stack_id stack, uint32_t flags) {
    lc_stack leaf = profile->stacks.items[stack];
    lc_frame frame = profile->frames.items[leaf.frame];
    frame.flags |= flags;
    return lc_profile_add_stack(profile, leaf.parent, lc_profile_add_frame(profile, frame));
}

static inline lc_stack_id stalled(lc_profile *profile, const char *stack, lc_stall_kind stall) {
    return with_flags(profile, sketch_stack(profile, 0, stack), (uint32_t)stall << LC_FRAME_STALL_SHIFT);
}

static inline void sketch_loop(lc_profile *profile, const char *header, uint32_t last_line, uint32_t lanes) {
    lc_loop loop = {sketch_frame(profile, header, strlen(header)), last_line, lanes};
    LC_PUSH(profile->loops, loop);
}

static inline void sketch_finding(lc_profile *profile, uint32_t line, const char *kind, const char *message,
                                  uint32_t stake) {
    lc_finding finding = {lc_profile_intern(profile, KERNEL_PATH), line, .stake = stake};
    finding.kind = lc_profile_intern(profile, kind);
    finding.message = lc_profile_intern(profile, message);
    lc_profile_add_finding(profile, finding);
}

static inline lc_location_id sketch_instruction(lc_profile *profile, uint64_t address, lc_stack_id frames,
                                                const char *text, uint32_t length, int32_t jump) {
    lc_binary_identity binary = {lc_profile_intern(profile, "/home/me/app"), 0};
    lc_location location = {address, lc_profile_add_binary(profile, binary), frames};
    lc_instruction row = {lc_profile_add_location(profile, location), lc_profile_intern(profile, text), length, jump};
    LC_PUSH(profile->instructions, row);
    return row.location;
}

static inline lc_profile *sketch_kernel(void) {
    lc_profile *profile = lc_profile_new();
    lc_stack_id outer = sketch_stack(profile, 0, "sum@" KERNEL_PATH ":3");
    lc_stack_id inner = sketch_stack(profile, 0, "sum@" KERNEL_PATH ":4");
    lc_stack_id body = sketch_stack(profile, 0, "sum@" KERNEL_PATH ":5");
    sketch_instruction(profile, 0x1020, sketch_stack(profile, 0, "sum@" KERNEL_PATH ":6"), "ret", 1, 0);
    sketch_instruction(profile, 0x1000, outer, "xor edx, edx", 2, 0);
    /* The compiler gave this load the header's line, and its samples have the body's. */
    lc_location_id load = sketch_instruction(profile, 0x1002, inner, "mov rcx, [rdi+rdx*8]", 4, 0);
    lc_location_id add = sketch_instruction(profile, 0x1006, body, "addsd xmm0, [rcx+rax*8]", 5, 0);
    lc_location_id step = sketch_instruction(profile, 0x100b, inner, "inc rdx", 3, 0);
    sketch_instruction(profile, 0x100e, inner, "jnz 0x1002", 2, -12);
    sketch_instruction(profile, 0x1010, outer, "jb 0x1000", 2, -16);

    sketch_sample(profile, (lc_sample){0, stalled(profile, IN_SUM(5), LC_STALL_MEMORY), 0, 600, add});
    sketch_sample(profile, (lc_sample){0, sketch_stack(profile, 0, IN_SUM(5)), 0, 50, load});
    sketch_sample(profile, (lc_sample){0, sketch_stack(profile, 0, IN_SUM(4)), 0, 100, step});
    sketch(profile, "main@" KERNEL_PATH ":10", 50);
    sketch(profile, "main@" KERNEL_PATH ":11;fsync", 200);

    sketch_loop(profile, "sum@" KERNEL_PATH ":4", 5, 0);
    sketch_loop(profile, "sum@" KERNEL_PATH ":3", 5, 0);
    sketch_loop(profile, "main@" KERNEL_PATH ":9", 10, 0);
    sketch_loop(profile, "sum@" KERNEL_PATH ":4", 5, 4);
    sketch_finding(profile, 5, "subnormal", "Its operands are subnormal.", 100);
    sketch_finding(profile, 5, "stride", "Each step jumps 16 KiB. Swap the loops.", 600);
    lc_profile_add_source(
        profile, (lc_source){lc_profile_intern(profile, KERNEL_PATH), 0, KERNEL_SOURCE, sizeof KERNEL_SOURCE - 1});
    profile->info = (lc_info){.duration = 1000000000, .cpu_time = 1000000000, .asked_rate = 1000, .complete = true};
    return profile;
}

#endif
