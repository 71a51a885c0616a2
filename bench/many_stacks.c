/* Writes a large profile to standard output: 200,000 distinct stacks, up to 40 frames deep, of 20,000 functions, of
   which a third are the user's. Usage: many_stacks SAMPLES [FILE]
   With a FILE, which must exist, the user's functions are spread over its lines, and the profile holds its text. */
#include <stdio.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/lines.h"
#include "os/file.h"
#include "store/store.h"

enum { STACKS = 200000, FUNCTIONS = 20000, FILES = 200, DEEPEST = 40, MILLISECOND = 1000000, BATCH = 100000 };

static uint32_t below(uint64_t *seed, uint32_t limit) {
    return (uint32_t)(lc_hash_word(++*seed) % limit);
}

static lc_frame_id frame_of(lc_profile *profile, uint32_t number, uint32_t source_lines) {
    char name[32], file[64];
    (void)snprintf(name, sizeof name, "function_%u", number);
    (void)snprintf(file, sizeof file, "%s/part_%u.c", number % 3 ? "/usr/include" : "/home/me", number % FILES);
    lc_function function = {.name = lc_profile_intern(profile, name)};
    bool in_source = source_lines && number % 3 == 0;
    function.file = in_source ? profile->sources.items[0].path : lc_profile_intern(profile, file);
    uint32_t line = 1 + (in_source ? number / 3 % source_lines : number / FILES);
    return lc_profile_add_frame(profile,
                                (lc_frame){lc_profile_add_function(profile, function), function.file, line, 0});
}

/* Each is the one before it, less a few frames and with a few new ones. */
static void add_stacks(lc_profile *profile, uint64_t *seed, lc_stack_id *stacks, uint32_t source_lines) {
    lc_stack_id path[DEEPEST + 1] = {0};
    for (uint32_t i = 0, depth = 0; i < STACKS; i++) {
        uint32_t dropped = 1 + below(seed, 6);
        depth -= LC_MIN(dropped, depth);
        for (uint32_t added = 1 + below(seed, 6); added && depth < DEEPEST; added--, depth++)
            path[depth + 1] =
                lc_profile_add_stack(profile, path[depth], frame_of(profile, below(seed, FUNCTIONS), source_lines));
        stacks[i] = path[depth];
    }
}

/* Returns its number of lines. */
static uint32_t add_source(lc_profile *profile, const char *path) {
    lc_buffer text = {0};
    if (!lc_read_source_file(path, &text)) return 0;
    lc_profile_add_source(profile, (lc_source){lc_profile_intern(profile, path), 0, lc_buffer_text(&text), text.count});
    lc_lines lines = lc_split_lines(text.items, text.count);
    free(lines.items);
    LC_ARRAY_FREE(text);
    return (uint32_t)lines.count;
}

int main(int argc, char **argv) {
    static lc_stack_id stacks[STACKS];
    int64_t count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    uint64_t seed = 0;
    lc_profile *profile = lc_profile_new();
    add_stacks(profile, &seed, stacks, argc > 2 ? add_source(profile, argv[2]) : 0);
    lc_weight weight = {.value = MILLISECOND};
    lc_profile_add_metric(profile, "cpu", "ns", &weight.metric);
    lc_error error;
    lc_store_writer *writer = lc_store_writer_new(STDOUT_FILENO, "standard output", &error);
    bool fine = writer;
    for (int64_t i = 1; fine && i <= count; i++) {
        lc_stack_id stack = stacks[i <= STACKS ? i - 1 : below(&seed, STACKS)];
        lc_samples_add(&profile->samples, (lc_sample){i * MILLISECOND, stack, 0, 1, 0}, &weight, 1);
        profile->info = (lc_info){.duration = i * MILLISECOND, .complete = i == count};
        if (i % BATCH && i < count) continue;
        fine = lc_store_append(writer, profile, &profile->samples, &error);
        lc_samples_clear(&profile->samples);
    }
    if (!fine) (void)fprintf(stderr, "%s\n", error.message);
    return !fine;
}
