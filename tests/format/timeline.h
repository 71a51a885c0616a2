/* For the formats whose samples have an order: a profile as text, in which each sample is
   `time thread stack=weight` and ends in a bar. And random samples, for a test to write in its format. */
#ifndef LC_TESTS_TIMELINE_H
#define LC_TESTS_TIMELINE_H

#include "support/formats.h"

static inline lc_text text_in(const lc_buffer *file) {
    return (lc_text){file->items, file->count};
}

/* JSON with ' for ", which is easier to read in C. */
static inline lc_buffer json_file(const char *text) {
    lc_buffer file = {0};
    for (; *text; text++) LC_PUSH(file, (char)(*text == '\'' ? '"' : *text));
    return file;
}

/* These take the file over. */
static inline void assert_file_refused(lc_buffer file, const char *cause) {
    assert_refused(text_in(&file), cause);
    LC_ARRAY_FREE(file);
}

/* `note` is a part of one of the profile's notes, or NULL if it is to have none. */
static inline void assert_timeline(const char *format, lc_buffer file, const char *expected, const char *note) {
    lc_profile *profile = read_as_format(format, text_in(&file));
    lc_buffer text = {0};
    for (size_t row = 0; row < profile->samples.count; row++) {
        lc_sample sample = lc_samples_get(&profile->samples, row);
        const lc_thread *thread = &profile->threads.items[profile->contexts.items[sample.context].thread];
        lc_buffer_format(&text, "%lld ", (long long)sample.time);
        if (thread->name || thread->tid)
            lc_buffer_format(&text, "%s#%u ", lc_profile_text(profile, thread->name), thread->tid);
        outline_stack(&text, profile, sample.stack);
        lc_weight weights[LC_MAX_METRICS];
        for (size_t i = 0, count = lc_samples_weights(&profile->samples, row, weights); i < count; i++)
            lc_buffer_format(&text, "=%g%s", weights[i].value,
                             lc_profile_text(profile, profile->metrics.items[weights[i].metric].unit));
        lc_buffer_add_text(&text, "|");
    }
    assert_string_equal(lc_buffer_text(&text), expected);
    if (note)
        assert_noted(profile, note);
    else
        assert_true(profile->info.complete && !profile->notes.count);
    LC_ARRAY_FREE(text);
    LC_ARRAY_FREE(file);
    lc_profile_free(profile);
}

/* No cut is taken for the whole file, and no changed byte gives an invalid profile. */
static inline void assert_survives_damage(lc_buffer file) {
    assert_prefixes_are_safe(text_in(&file), true);
    uint64_t seed = 6;
    for (size_t round = 0; round < 1000; round++) {
        lc_buffer copy = {0};
        lc_buffer_add(&copy, file.items, file.count);
        for (int i = 0; i < 2; i++)
            copy.items[random_below(&seed, file.count)] = file.items[random_below(&seed, file.count)];
        lc_error error;
        const char *format;
        lc_profile *profile = try_reading(text_in(&copy), &format, &error);
        for (size_t row = 0; profile && row < profile->samples.count; row++)
            assert_true(profile->samples.times[row] >= 0);
        if (profile) lc_profile_free(profile);
        LC_ARRAY_FREE(copy);
    }
    LC_ARRAY_FREE(file);
}

enum { RANDOM_NODES = 12, RANDOM_SAMPLES = 20 };

/* Node n is the function `fn` at line n of /m.jl. Its caller has a smaller number, and node 0 is no frame. */
typedef struct {
    uint32_t callers[RANDOM_NODES];
    struct {
        uint32_t node, weight;
    } samples[RANDOM_SAMPLES];
} random_tree;

static inline random_tree make_random_tree(uint64_t seed) {
    random_tree tree = {0};
    for (size_t node = 1; node < RANDOM_NODES; node++) tree.callers[node] = random_below(&seed, node);
    for (size_t i = 0; i < RANDOM_SAMPLES; i++) {
        tree.samples[i].node = 1 + random_below(&seed, RANDOM_NODES - 1);
        tree.samples[i].weight = 1 + random_below(&seed, 99);
    }
    return tree;
}

/* Writes the nodes from the root, and returns their number. */
static inline size_t path_to(const random_tree *tree, uint32_t leaf, uint32_t path[RANDOM_NODES]) {
    size_t depth = 0;
    for (uint32_t node = leaf; node; node = tree->callers[node]) depth++;
    for (size_t at = depth; at > 0; leaf = tree->callers[leaf]) path[--at] = leaf;
    return depth;
}

static inline void spell_path(lc_buffer *text, const random_tree *tree, uint32_t leaf, bool callers_have_lines) {
    uint32_t path[RANDOM_NODES];
    for (size_t i = 0, depth = path_to(tree, leaf, path); i < depth; i++) {
        lc_buffer_format(text, "%sf%u@/m.jl", i ? ";" : "", path[i]);
        if (callers_have_lines || path[i] == leaf) lc_buffer_format(text, ":%u", path[i]);
    }
}

#endif
