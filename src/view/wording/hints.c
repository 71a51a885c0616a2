#include "view/wording/hints.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"
#include "base/strings.h"

typedef struct {
    const char *shell;
    const char *tui, *page, *served_page; /* NULL where a front end has no control for it */
} hint;

/* A % stands for an option's value. The first row that matches decides, so longer phrases come first. */
static const hint hints[] = {
    {"--all --under %", .page = "“All code” and the filter “Under %”"},
    {"--all", .tui = "the key a", .page = "“All code”"},
    {"--metric leaked-bytes --time :T", .page = "the metric “leaked-bytes” and the filter “Time :T”"},
    {"--metric %", .tui = "the metric % (key m)", .page = "the metric “%”"},
    {"--under %", .page = "the filter “Under %”"},
    {"--not-under %", .page = "the filter “Not under %”"},
    {"--only %", .page = "the filter “Only %”"},
    {"--hide %", .page = "the filter “Hide %”"},
    {"--mine %", .page = "the filter “Mine %”"},
    {"--library %", .page = "the filter “Library %”"},
    {"--thread %", .page = "the thread “%”"},
    {"--time", .page = "the filter “Time”"},
    {"--of %", .tui = "%", .page = "“%”"},
    {"--wall", .served_page = "“Waits”"},
    {"--allocs", .served_page = "“Allocations”"},
    {"--zones", .served_page = "“Zones”"},
    {"--gpu", .served_page = "“GPU”"},
    {"--infer", .served_page = "the checkbox for lint"},
    {"linecost run COMMAND", .served_page = "“Start profiler”"},
    {"linecost source", .tui = "the key s", .page = "“Source”"},
    {"linecost top --by thread", .tui = "the table by thread", .page = "the menu of threads"},
    {"linecost top --by process", .tui = "the table by process", .page = "the table by process"},
};

/* One word as a shell reads it, without the punctuation of the sentence around it. Returns its end. */
static const char *read_value(const char *text, lc_buffer *value) {
    if (*text != '\'') {
        size_t length = strcspn(text, " ");
        while (length && strchr(".,;", text[length - 1])) length--;
        lc_buffer_add(value, text, length);
        return text + length;
    }
    for (const char *close; *text == '\'' && (close = strchr(text + 1, '\''));) {
        lc_buffer_add(value, text + 1, (size_t)(close - text - 1));
        text = close + 1;
        if (!lc_starts_with(text, "\\''")) break;
        LC_PUSH(*value, '\'');
        text += 2;
    }
    return text;
}

/* The end of the phrase at the start of the text, or NULL if it is not there. */
static const char *match(const char *text, const char *phrase, lc_buffer *value) {
    size_t length = strcspn(phrase, "%");
    if (strncmp(text, phrase, length) != 0) return NULL;
    text += length;
    if (phrase[length]) return read_value(text, value);
    return isalnum((unsigned char)*text) || *text == '-' ? NULL : text;
}

static void write_words(lc_buffer *out, const char *words, const char *value, bool starts_sentence) {
    for (const char *at = words; *at; at++) {
        if (*at != '%') {
            LC_PUSH(*out, at == words && starts_sentence && lc_starts_with(at, "the ") ? 'T' : *at);
            continue;
        }
        bool in_string = at > words && at[-1] == '"';
        for (const char *letter = value; *letter; letter++) {
            if (in_string && strchr("\"\\$", *letter)) LC_PUSH(*out, '\\');
            LC_PUSH(*out, *letter);
        }
    }
}

static const char *control_for(const hint *row, lc_front_end front_end) {
    if (front_end == LC_IN_SERVED_PAGE && row->served_page) return row->served_page;
    return front_end == LC_IN_TEXT ? NULL : front_end == LC_IN_TUI ? row->tui : row->page;
}

/* Adds the hint that starts at `at`, if one does, and returns its end. */
static const char *add_hint(lc_buffer *out, const char *at, lc_hint_style style, bool starts_sentence) {
    lc_buffer value = {0};
    const char *end = NULL, *words = NULL;
    for (size_t row = 0; !end && row < LC_COUNT_OF(hints); row++)
        if ((end = match(at, hints[row].shell, &value))) words = control_for(&hints[row], style.front_end);
    for (const lc_prompt_hint *row = style.prompt ? style.prompt->prompt_hints : NULL; !words && row && row->shell;
         row++) {
        value.count = 0;
        const char *found = match(at, row->shell, &value);
        if (!found) continue;
        end = found;
        words = row->prompt;
    }
    if (words)
        write_words(out, words, lc_buffer_text(&value), starts_sentence);
    else if (end)
        lc_buffer_add(out, at, (size_t)(end - at));
    LC_ARRAY_FREE(value);
    return end;
}

char *lc_reword_hints(const char *text, lc_hint_style style) {
    lc_buffer out = {0};
    for (const char *at = text; *at;) {
        bool starts_word = at == text || strchr(" (`", at[-1]);
        bool starts_sentence = at == text || (at - text > 1 && strchr(".?", at[-2]));
        const char *end = starts_word ? add_hint(&out, at, style, starts_sentence) : NULL;
        if (!end) LC_PUSH(out, *at);
        at = end ? end : at + 1;
    }
    return lc_buffer_text(&out);
}
