/* The tests that every reader gets. A profile is compared as its outline, which has a line for each distinct stack
   and thread that weighs something, in the order of strcmp:

       main@a.c:3;step@a.c:9[inlined] 12

   A frame without a file has no `@`, and one without a line has no `:`. A stack starts with `<name/tid>` if it has a
   thread, and the number is its weight in one metric. */
#ifndef LC_TESTS_FORMATS_H
#define LC_TESTS_FORMATS_H

#include "base/buffer.h"
#include "format/common/importer.h"
#include "format/format.h"
#include "support/profiles.h"
#include "support/seeds.h"

/* Works from an exact copy, so that a sanitizer sees a read past the end. NULL on failure. */
static inline lc_profile *try_reading(lc_text file, const char **format_name, lc_error *error) {
    char *copy = lc_alloc(LC_MAX(file.length, (size_t)1), 1);
    if (file.text) memcpy(copy, file.text, file.length);
    lc_profile *profile = lc_profile_new();
    const lc_file_format *format = lc_read_profile(profile, "input", (lc_text){copy, file.length}, error);
    free(copy);
    if (!format) {
        lc_profile_free(profile);
        return NULL;
    }
    assert_valid_profile(profile);
    *format_name = format->name;
    return profile;
}

/* The file is found to be of that format by its content alone. The caller frees the profile. */
static inline lc_profile *read_as_format(const char *format, lc_text file) {
    lc_error error;
    const char *found = "";
    lc_profile *profile = try_reading(file, &found, &error);
    if (!profile) {
        fail_msg("%s", error.message);
        abort();
    }
    assert_string_equal(found, format);
    keep_as_seed(format, file);
    return profile;
}

static inline void assert_contains(const char *text, const char *part) {
    if (!strstr(text, part)) fail_msg("\"%s\" lacks \"%s\"", text, part);
}

static inline void assert_refused(lc_text file, const char *part_of_message) {
    lc_error error;
    const char *found;
    assert_null(try_reading(file, &found, &error));
    assert_contains(error.message, part_of_message);
}

static inline void assert_noted(const lc_profile *profile, const char *part) {
    lc_buffer notes = {0};
    for (size_t i = 0; i < profile->notes.count; i++)
        lc_buffer_format(&notes, "%s\n", lc_profile_text(profile, profile->notes.items[i]));
    assert_contains(lc_buffer_text(&notes), part);
    LC_ARRAY_FREE(notes);
}

static inline void outline_stack(lc_buffer *text, const lc_profile *profile, lc_stack_id leaf) {
    LC_ARRAY(lc_frame_id) path = {0};
    for (lc_stack_id id = leaf; id; id = profile->stacks.items[id].parent)
        LC_PUSH(path, profile->stacks.items[id].frame);
    while (path.count) {
        lc_frame frame = profile->frames.items[path.items[--path.count]];
        lc_buffer_add_text(text, lc_profile_text(profile, profile->functions.items[frame.function].name));
        if (frame.file) lc_buffer_format(text, "@%s", lc_profile_text(profile, frame.file));
        if (frame.line) lc_buffer_format(text, ":%u", frame.line);
        if (frame.flags & LC_FRAME_INLINED) lc_buffer_add_text(text, "[inlined]");
        if (path.count) lc_buffer_add_text(text, ";");
    }
    LC_ARRAY_FREE(path);
}

typedef struct {
    char *stack;
    double weight;
} outline_row;

static inline int compare_outline_rows(const void *a, const void *b) {
    return strcmp(((const outline_row *)a)->stack, ((const outline_row *)b)->stack);
}

/* The caller frees the text. */
static inline char *outline_of(const lc_profile *profile, lc_metric_id metric) {
    const lc_samples *samples = &profile->samples;
    size_t count = samples->weights[metric] ? samples->count : 0;
    outline_row *rows = lc_alloc(count + 1, sizeof *rows);
    for (size_t i = 0; i < count; i++) {
        lc_buffer stack = {0};
        lc_thread_id id = profile->contexts.items[samples->contexts[i]].thread;
        lc_thread thread = profile->threads.items[id];
        if (id) lc_buffer_format(&stack, "<%s/%u>", lc_profile_text(profile, thread.name), thread.tid);
        outline_stack(&stack, profile, samples->stacks[i]);
        rows[i] = (outline_row){lc_buffer_text(&stack), samples->weights[metric][i]};
    }
    qsort(rows, count, sizeof *rows, compare_outline_rows);
    lc_buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && strcmp(rows[i].stack, rows[i + 1].stack) == 0)
            rows[i + 1].weight += rows[i].weight;
        else if (rows[i].weight != 0)
            lc_buffer_format(&text, "%s %.15g\n", rows[i].stack, rows[i].weight);
        free(rows[i].stack);
    }
    free(rows);
    return lc_buffer_text(&text);
}

static inline void assert_outline(const lc_profile *profile, lc_metric_id metric, const char *expected) {
    char *outline = outline_of(profile, metric);
    assert_string_equal(outline, expected);
    free(outline);
}

/* The whole file is read, and its first metric has that outline. */
static inline void assert_reads_as(const char *format, lc_text file, const char *expected) {
    lc_profile *profile = read_as_format(format, file);
    assert_outline(profile, 0, expected);
    assert_true(profile->info.complete);
    lc_profile_free(profile);
}

/* Each prefix is refused with a message, or gives a valid profile. With `cuts_show`, for a format that marks its end,
   a prefix that lacks more than white space must also be incomplete and have a note. */
static inline void assert_prefixes_are_safe(lc_text file, bool cuts_show) {
    size_t needed = file.length;
    while (needed && file.text[needed - 1] && strchr(" \r\n", file.text[needed - 1])) needed--;
    for (size_t length = 0; length < file.length; length++) {
        lc_error error = {""};
        const char *found;
        lc_profile *profile = try_reading((lc_text){file.text, length}, &found, &error);
        if (!profile) {
            assert_contains(error.message, "input");
            continue;
        }
        if (cuts_show && length < needed && profile->info.complete)
            fail_msg("a cut at byte %zu went unnoticed", length);
        assert_true(profile->info.complete || profile->notes.count);
        lc_profile_free(profile);
    }
}

/* The ways in which people save a text change nothing. */
static inline void assert_saved_forms_agree(const char *format, const char *text, const char *expected) {
    static const struct {
        const char *before, *newline, *after;
    } forms[] = {
        {"", "\r\n", ""}, {"\xef\xbb\xbf", "\n", ""}, {"\n \r\n", "\n", "\n\n"}, {"", " \t\n", " "}, {"", "\n\n", ""},
    };
    for (size_t i = 0; i < LC_COUNT_OF(forms); i++) {
        lc_buffer saved = {0};
        lc_buffer_add_text(&saved, forms[i].before);
        for (const char *at = text; *at; at++)
            if (*at == '\n')
                lc_buffer_add_text(&saved, forms[i].newline);
            else
                lc_buffer_add(&saved, at, 1);
        lc_buffer_add_text(&saved, forms[i].after);
        assert_reads_as(format, (lc_text){saved.items, saved.count}, expected);
        LC_ARRAY_FREE(saved);
    }
    assert_reads_as(format, (lc_text){text, strlen(text) - lc_ends_with(text, "\n")}, expected);
}

static inline void check_binary_format(const char *format, lc_text file, const char *expected, bool cuts_show) {
    assert_reads_as(format, file, expected);
    assert_prefixes_are_safe(file, cuts_show);
}

static inline void check_text_format(const char *format, const char *text, const char *expected, bool cuts_show) {
    check_binary_format(format, lc_text_of(text), expected, cuts_show);
    assert_saved_forms_agree(format, text, expected);
}

#endif
