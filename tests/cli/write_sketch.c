/* Writes a small profile to standard output, the same each time, for tests that expect whole screens.
   With an argument, it stops halfway, as a recording in progress does. */
#include <unistd.h>

#include "store/store.h"
#include "support/sketch.h"

enum { STEP_MS = 10, WHOLE_MS = 1000 };

static const char source[] = "void step(void) {\n"
                             "    sort(cells);\n"
                             "\tsum += 重み * cafe\xcc\x81; /* \033[2J */\n"
                             "}\n"
                             "int main(void) {\n"
                             "    step();\n"
                             "}\n"
                             "void walk(node *n) { walk(grow(n)); }\n"
                             "void worker(void) { walk(root); }\n";

static const struct {
    int until_ms;
    uint32_t thread;
    double bytes;
    const char *stack;
} phases[] = {
    {400, 0, 0, "main@solve.c:6;step@solve.c:2;qsort;msort;memcpy"},
    {600, 0, 0, "main@solve.c:6;step@solve.c:2;qsort;msort;cmp\033]0\a"},
    {900, 0, 0, "main@solve.c:6;step@solve.c:3"},
    {WHOLE_MS, 1, 1000, "worker@solve.c:9;walk@solve.c:8;walk@solve.c:8;walk@solve.c:8;malloc"},
};

static lc_context_id add_thread(lc_profile *profile, lc_process_id process, uint32_t tid, const char *name) {
    lc_thread_id thread = lc_profile_add_thread(profile, (lc_thread){process, tid, lc_profile_intern(profile, name)});
    return lc_profile_add_context(profile, (lc_context){.thread = thread});
}

static void add_samples(lc_profile *profile, int duration_ms) {
    lc_process_id process = lc_profile_add_process(profile, (lc_process){.pid = 7, .rank = -1});
    lc_context_id threads[] = {add_thread(profile, process, 7, "solve"), add_thread(profile, process, 8, "helper")};
    lc_weight weights[] = {{.value = MILLISECONDS(STEP_MS)}, {0}};
    assert_true(lc_profile_add_metric(profile, "cpu", "ns", &weights[0].metric));
    assert_true(lc_profile_add_metric(profile, "alloc-bytes", "bytes", &weights[1].metric));
    for (int time = 0, phase = 0; time < duration_ms; time += STEP_MS) {
        phase += time == phases[phase].until_ms;
        lc_stack_id stack = sketch_stack(profile, 0, phases[phase].stack);
        lc_sample sample = {(int64_t)MILLISECONDS(time), stack, threads[phases[phase].thread], STEP_MS, 0};
        weights[1].value = phases[phase].bytes;
        lc_samples_add(&profile->samples, sample, weights, LC_COUNT_OF(weights));
    }
}

int main(int count, char **words __attribute__((unused))) {
    lc_profile *profile = lc_profile_new();
    int duration_ms = count > 1 ? WHOLE_MS / 2 : WHOLE_MS;
    add_samples(profile, duration_ms);
    lc_string file = lc_profile_intern(profile, "solve.c");
    lc_profile_add_source(profile, (lc_source){file, 0, source, sizeof source - 1});
    const char *advice = "`sum` is a global, so the compiler stores it on every pass: add up in a local instead";
    lc_profile_add_finding(
        profile, (lc_finding){file, 3, lc_profile_intern(profile, "global"), lc_profile_intern(profile, advice), 0});
    profile->info = (lc_info){.command = lc_profile_intern(profile, "./solve"),
                              .engine = lc_profile_intern(profile, "perf"),
                              .duration = (int64_t)MILLISECONDS(duration_ms),
                              .asked_rate = 1000,
                              .complete = duration_ms == WHOLE_MS};
    lc_error error;
    lc_store_writer *writer = lc_store_writer_new(STDOUT_FILENO, "standard output", &error);
    bool written = writer && lc_store_append(writer, profile, &profile->samples, &error);
    lc_store_writer_free(writer);
    lc_profile_free(profile);
    return !written;
}
