/* Writes a profile shaped like a real program's to standard output: no line stands out, a statement has two lines,
   names are long, and a wrapper has two callers. Another file has a `main` of its own. */
#include <unistd.h>

#include "base/buffer.h"
#include "store/store.h"
#include "support/sketch.h"

#define LONG_SCOPE "a_very_long_namespace::with_another_long_namespace_inside::and_a_third_one::AndALongClassName::"

static const char source[] = "void *xmalloc(size_t n) { return malloc(n); }\n"
                             "x = a * b +\n"
                             "    c * d;\n";

static void call_wrapper(lc_profile *profile, const char *caller, uint32_t count) {
    lc_string file = lc_profile_intern(profile, "/app/util.c");
    lc_function wrapper = {.name = lc_profile_intern(profile, "xmalloc"), .file = file, .line = 1};
    lc_frame_id frame =
        lc_profile_add_frame(profile, (lc_frame){lc_profile_add_function(profile, wrapper), file, 1, 0});
    lc_stack_id stack = lc_profile_add_stack(profile, sketch_stack(profile, 0, caller), frame);
    sketch_sample(profile, (lc_sample){.stack = sketch_stack(profile, stack, "malloc"), .count = count});
}

int main(void) {
    lc_profile *profile = lc_profile_new();
    call_wrapper(profile, "main@/app/main.c:7", 3000);
    call_wrapper(profile, "main@/app/main.c:9", 1000);
    sketch(profile, "main@/app/main.c:5;main@/app/script.c:1;blend@/app/util.c:2", 1500);
    sketch(profile, "main@/app/main.c:5;main@/app/script.c:1;blend@/app/util.c:3", 1500);
    for (int line = 1; line <= 93; line++) {
        char *stack =
            lc_format("main@/app/main.c:3;" LONG_SCOPE "%s@/app/grid.cpp:%d", line <= 60 ? "assemble" : "smooth", line);
        sketch(profile, stack, 1000);
        free(stack);
    }
    lc_profile_add_source(profile,
                          (lc_source){lc_profile_intern(profile, "/app/util.c"), 0, source, sizeof source - 1});
    profile->info.complete = true;
    lc_error error;
    lc_store_writer *writer = lc_store_writer_new(STDOUT_FILENO, "standard output", &error);
    bool written = writer && lc_store_append(writer, profile, &profile->samples, &error);
    lc_store_writer_free(writer);
    lc_profile_free(profile);
    return !written;
}
