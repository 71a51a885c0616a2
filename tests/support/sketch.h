/* Profiles written as text. A stack is frames joined by `;`, from the root, and a frame is `name@file:line`, in
   /home/me/app, or a bare name, in the system's libc. */
#ifndef LC_TESTS_SKETCH_H
#define LC_TESTS_SKETCH_H

#include <string.h>

#include "query/selection.h"
#include "support/unit.h"

#define MILLISECONDS(count) ((count)*1e6)

static inline lc_frame_id sketch_frame(lc_profile *profile, const char *text, size_t length) {
    const char *at = memchr(text, '@', length), *binary = at ? "/home/me/app" : "/usr/lib/libc.so.6";
    lc_function function = {.name = lc_intern_bytes(&profile->strings, text, at ? (size_t)(at - text) : length)};
    function.binary = lc_profile_intern(profile, binary);
    function.module = lc_profile_intern(profile, lc_base_name(binary));
    lc_frame frame = {0};
    if (at) {
        size_t path = strcspn(at + 1, ":");
        frame.file = function.file = lc_intern_bytes(&profile->strings, at + 1, path);
        frame.line = (uint32_t)strtoul(at + 2 + path, NULL, 10);
    }
    frame.function = lc_profile_add_function(profile, function);
    return lc_profile_add_frame(profile, frame);
}

static inline lc_stack_id sketch_stack(lc_profile *profile, lc_stack_id stack, const char *text) {
    while (*text) {
        size_t length = strcspn(text, ";");
        stack = lc_profile_add_stack(profile, stack, sketch_frame(profile, text, length));
        text += length + (text[length] != 0);
    }
    return stack;
}

/* Each observation is a millisecond of CPU. */
static inline void sketch_sample(lc_profile *profile, lc_sample sample) {
    lc_weight weight = {.value = MILLISECONDS(sample.count)};
    assert_true(lc_profile_add_metric(profile, "cpu", "ns", &weight.metric));
    lc_samples_add(&profile->samples, sample, &weight, 1);
}

static inline void sketch(lc_profile *profile, const char *stack, uint32_t count) {
    sketch_sample(profile, (lc_sample){.stack = sketch_stack(profile, 0, stack), .count = count});
}

/* A second of a small solver. */
static inline lc_profile *sketch_solver(void) {
    static const char source[] = "\xef\xbb\xbf"
                                 "void step(void) {\r\n    sort(cells);\r\n\tsum += 重み * cell; /* \033[2J */\r\n}\r\n"
                                 "int main(void) {\r\n    step();\r\n}\r\n";
    lc_profile *profile = lc_profile_new();
    sketch(profile, "_start;main@/home/me/solve.c:6;step@/home/me/solve.c:2;qsort;msort;memcpy", 400);
    sketch(profile, "_start;main@/home/me/solve.c:6;step@/home/me/solve.c:2;qsort;msort;strcmp", 200);
    sketch(profile, "_start;main@/home/me/solve.c:6;step@/home/me/solve.c:3", 300);
    sketch(profile, "_start;init", 100);
    lc_profile_add_source(profile,
                          (lc_source){lc_profile_intern(profile, "/home/me/solve.c"), 0, source, sizeof source - 1});
    profile->info = (lc_info){.duration = 1250000000, .cpu_time = 1000000000, .asked_rate = 1000, .complete = true};
    return profile;
}

static inline lc_selection select_by(const lc_profile *profile, lc_query query) {
    lc_selection selection;
    lc_error error;
    if (!lc_select(profile, &query, &selection, &error)) fail_msg("%s", error.message);
    return selection;
}

#define WITH_FILTERS(...) .filters = {(lc_filter[]){__VA_ARGS__}, LC_COUNT_OF(((lc_filter[]){__VA_ARGS__})), 0}

#endif
