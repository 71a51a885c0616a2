#include "view/hints.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"
#include "base/strings.h"

enum { PLACE_COUNT = 4 };

/* A % stands for an option's value. The first row that matches decides, so longer phrases come first. */
static const struct {
    const char *shell;
    const char *words[PLACE_COUNT]; /* in the order of lc_place; NULL where a place has none of its own */
} hints[] = {
    {"--all --under %", {"all=true, under=\"%\"", NULL, "“All code” and the filter “Under %”"}},
    {"--all", {"all=true", "the key a", "“All code”"}},
    {"--metric leaked-bytes --time :T",
     {"metric=\"leaked-bytes\", time=(0, T)", NULL, "the metric “leaked-bytes” and the filter “Time :T”"}},
    {"--metric %", {"metric=\"%\"", "the metric % (key m)", "the metric “%”"}},
    {"--under %", {"under=\"%\"", NULL, "the filter “Under %”"}},
    {"--not-under %", {"not_under=\"%\"", NULL, "the filter “Not under %”"}},
    {"--only %", {"only=\"%\"", NULL, "the filter “Only %”"}},
    {"--hide %", {"hide=\"%\"", NULL, "the filter “Hide %”"}},
    {"--mine %", {"mine=\"%\"", NULL, "the filter “Mine %”"}},
    {"--library %", {"library=\"%\"", NULL, "the filter “Library %”"}},
    {"--thread %", {"thread=\"%\"", NULL, "the thread “%”"}},
    {"--time", {"time=", NULL, "the filter “Time”"}},
    {"--limit 0", {"limit=0"}},
    {"--limit", {"limit="}},
    {"--by", {"by="}},
    {"--sort", {"sort="}},
    {"--file NAME", {"file=\"NAME\""}},
    {"--of %", {NULL, "%", "“%”"}},
    {"--wall", {"wall=true", NULL, NULL, "“Waits”"}},
    {"--allocs=all", {"allocs=:all"}},
    {"--allocs", {"allocs=true", NULL, NULL, "“Allocations”"}},
    {"--zones", {"zones=true", NULL, NULL, "“Zones”"}},
    {"--gpu", {"gpu=true", NULL, NULL, "“GPU”"}},
    {"--infer", {"lint=true", NULL, NULL, "“Julia lint”"}},
    {"--rate 10000", {"rate=10000"}},
    {"--rate", {"rate="}},
    {"linecost run COMMAND", {"@profview CODE", NULL, NULL, "“Start profiler”"}},
    {"linecost source", {"LineCost.source()", "the key s", "“Source”"}},
    {"linecost top --by thread", {"LineCost.top(by=:thread)", "the table by thread", "the menu of threads"}},
    {"linecost top --by process", {"LineCost.top(by=:process)", "the table by process", "the table by process"}},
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
        bool in_julia_string = at > words && at[-1] == '"';
        for (const char *letter = value; *letter; letter++) {
            if (in_julia_string && strchr("\"\\$", *letter)) LC_PUSH(*out, '\\');
            LC_PUSH(*out, *letter);
        }
    }
}

/* Adds the hint that starts at `at`, if one does, and returns its end. */
static const char *add_hint(lc_buffer *out, const char *at, unsigned places, bool starts_sentence) {
    lc_buffer value = {0};
    const char *end = NULL;
    for (size_t row = 0; !end && row < LC_COUNT_OF(hints); row++) {
        end = match(at, hints[row].shell, &value);
        if (!end) continue;
        const char *words = NULL;
        for (unsigned place = 0; place < PLACE_COUNT; place++)
            if (places & 1U << place && hints[row].words[place]) words = hints[row].words[place];
        if (words)
            write_words(out, words, lc_buffer_text(&value), starts_sentence);
        else
            lc_buffer_add(out, at, (size_t)(end - at));
    }
    LC_ARRAY_FREE(value);
    return end;
}

char *lc_reword_hints(const char *text, unsigned places) {
    lc_buffer out = {0};
    for (const char *at = text; *at;) {
        bool starts_word = at == text || strchr(" (`", at[-1]);
        bool starts_sentence = at == text || (at - text > 1 && strchr(".?", at[-2]));
        const char *end = places && starts_word ? add_hint(&out, at, places, starts_sentence) : NULL;
        if (!end) LC_PUSH(out, *at);
        at = end ? end : at + 1;
    }
    return lc_buffer_text(&out);
}
