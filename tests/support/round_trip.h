/* For the readers of texts: random profiles to write out and read back, and what `top` makes of a profile. */
#ifndef LC_TESTS_ROUND_TRIP_H
#define LC_TESTS_ROUND_TRIP_H

#include "support/formats.h"
#include "view/top.h"

/* Few names, so that stacks share their starts and recurse. Without `lines`, frames have no file either. */
static inline lc_profile *random_stacks(uint64_t *seed, bool lines) {
    static const char *const names[] = {"a", "ab", "a b", "step!", "ns::f<int, 2>", "größe", "12", "+"};
    static const char *const files[] = {"/a.c", "/my work/b.jl", "/重/c.h"};
    lc_profile *profile = lc_profile_new();
    lc_weight weight;
    assert_true(lc_profile_add_metric(profile, "samples", "samples", &weight.metric));
    for (uint32_t n = 1 + random_below(seed, 30); n > 0; n--) {
        lc_sample sample = {.stack = random_below(seed, profile->stacks.count), .count = 1 + random_below(seed, 4)};
        for (uint32_t depth = random_below(seed, 4) + !sample.stack; depth > 0; depth--) {
            uint32_t function = random_below(seed, LC_COUNT_OF(names));
            lc_import_place place = {.name = lc_text_of(names[function])};
            if (lines) place.file = lc_text_of(files[function % LC_COUNT_OF(files)]);
            if (lines) place.line = 10 * function + 1 + random_below(seed, 3);
            sample.stack = lc_profile_add_stack(profile, sample.stack, lc_import_frame(profile, place));
        }
        weight.value = sample.count;
        lc_samples_add(&profile->samples, sample, &weight, 1);
    }
    return profile;
}

/* Its texts are terminated. */
static inline lc_import_place place_of(const lc_profile *profile, lc_frame_id id) {
    return (lc_import_place){.name = lc_strings_get(&profile->strings, lc_frame_function(profile, id)->name),
                             .file = lc_strings_get(&profile->strings, profile->frames.items[id].file),
                             .line = profile->frames.items[id].line};
}

/* Frees the text and the profile that it was written from. */
static inline void assert_reads_back(const char *format, lc_buffer *text, lc_profile *original) {
    char *expected = outline_of(original, 0);
    assert_reads_as(format, (lc_text){text->items, text->count}, expected);
    free(expected);
    LC_ARRAY_FREE(*text);
    lc_profile_free(original);
}

/* As it is printed, with a limit on its rows. */
static inline lc_top_view top_of(const lc_profile *profile, lc_grouping by, lc_selection *selection) {
    lc_error error;
    assert_true(lc_select(profile, &(lc_query){0}, selection, &error));
    return lc_view_top(selection, by, (lc_order){0}, 100);
}

/* Each of my rows is a line of `name self total`. */
static inline void assert_top(const lc_profile *profile, lc_grouping by, const char *expected) {
    lc_selection selection;
    lc_top_view view = top_of(profile, by, &selection);
    lc_buffer text = {0};
    for (const lc_top_row *row = view.rows.items; row < view.rows.items + view.rows.count; row++)
        if (!row->label.is_rest) lc_buffer_format(&text, "%s %g %g\n", row->label.name, row->self.value, row->total);
    assert_string_equal(lc_buffer_text(&text), expected);
    LC_ARRAY_FREE(text);
    lc_top_view_free(&view);
    lc_selection_free(&selection);
}

#endif
