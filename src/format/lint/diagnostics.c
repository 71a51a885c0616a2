#include "format/lint/diagnostics.h"

#include <strings.h>

#include "base/buffer.h"
#include "format/lint/log_prefix.h"

#define DIGITS "0123456789"

/* gfortran prints a place and then its message, and rustc a message and then its place. */
typedef struct {
    lc_lint *lint;
    lc_buffer path, message;
    uint32_t line;
} log_reader;

/* Whether the text before a number's colon is the hour of a time, as in `Started at 10:42:07`. */
static bool ends_in_hour(lc_text text) {
    size_t digits = 0;
    while (digits < text.length && lc_is_digit(text.text[text.length - digits - 1])) digits++;
    return digits && digits <= 2 && (digits == text.length || strchr(" T[", text.text[text.length - digits - 1]));
}

/* Finds `:LINE` or `:LINE:COLUMN`, before a colon or the end. Returns what follows, or NULL. */
static const char *split_place(const char *text, lc_text *path, uint32_t *line) {
    for (const char *colon = text; (colon = strchr(colon, ':')); colon++) {
        const char *rest = colon + 1 + strspn(colon + 1, DIGITS);
        if (rest == colon + 1 || rest - colon > 10 || (*rest && *rest != ':')) continue;
        const char *after_column = *rest ? rest + 1 + strspn(rest + 1, DIGITS "-") : rest;
        if (!*after_column || *after_column == ':') rest = after_column;
        *path = (lc_text){text, (size_t)(colon - text)};
        if (ends_in_hour(*path)) return NULL;
        *line = (uint32_t)strtoul(colon + 1, NULL, 10);
        return rest + (*rest == ':');
    }
    return NULL;
}

/* The word for how grave the message is, if it starts with one. rustc puts a code after it. */
static lc_text take_severity(const char **message) {
    static const char *const words[] = {"warning",   "error",       "fatal error", "remark",      "note",  "missed",
                                        "optimized", "performance", "portability", "information", "style", "help"};
    for (size_t i = 0; i < LC_COUNT_OF(words); i++) {
        if (strncasecmp(*message, words[i], strlen(words[i])) != 0) continue;
        const char *after = *message + strlen(words[i]);
        if (*after == '[' && strchr(after, ']')) after = strchr(after, ']') + 1;
        if (*after != ':') continue;
        *message = after + 1;
        return lc_text_of(words[i]);
    }
    return lc_text_of(NULL);
}

static void add(log_reader *reader, lc_text path, uint32_t line, const char *text) {
    lc_text kind = take_severity(&text), message = lc_text_of(text);
    /* These go on from the message before them, and make no sense on their own line. */
    if (strcmp(kind.text, "note") == 0 || strcmp(kind.text, "help") == 0) return;
    const char *rule = strrchr(text, '[');
    if (rule && rule > text + 1 && rule[-1] == ' ' && lc_ends_with(rule, "]") && !strchr(rule, ' ') &&
        strlen(rule) > strlen("[ij]")) {
        message.length = (size_t)(rule - text);
        rule += lc_starts_with(rule, "[-Werror,") ? strlen("[-Werror,") : 1;
        kind = (lc_text){rule, strcspn(rule, ",]")};
    }
    lc_lint_add(reader->lint, path, line, kind, message);
}

static void read_line(log_reader *reader, const char *text) {
    const char *after_severity = text;
    lc_text path;
    uint32_t line;
    if (take_severity(&after_severity).length) {
        reader->message.count = 0;
        if (reader->line)
            add(reader, lc_text_of(lc_buffer_text(&reader->path)), reader->line, text);
        else
            lc_buffer_add_text(&reader->message, text);
        reader->line = 0;
        return;
    }
    bool points = lc_starts_with(text, "--> ");
    if (text[strspn(text, DIGITS " ")] == '|') return; /* quoted source */
    const char *rest = split_place(points ? text + strlen("--> ") : text, &path, &line);
    if (!rest) return;
    reader->line = 0;
    if (points) {
        add(reader, path, line, lc_buffer_text(&reader->message));
    } else if (!*rest) {
        reader->path.count = 0;
        lc_buffer_add(&reader->path, path.text, path.length);
        reader->line = line;
    } else if (!lc_starts_with(rest, "   ")) { /* as gcc indents `required from here` */
        add(reader, path, line, rest + strspn(rest, " \t"));
    }
    reader->message.count = 0;
}

void lc_read_diagnostics(lc_lint *lint, const char *text) {
    log_reader reader = {.lint = lint};
    lc_buffer plain = lc_plain_text(lc_text_of(text));
    for (char *rest = lc_buffer_text(&plain); rest;) {
        char *whole = strsep(&rest, "\r\n");
        lc_text line = lc_trim(lc_skip_log_prefix(lc_text_of(whole)));
        whole[line.text + line.length - whole] = '\0';
        read_line(&reader, line.text);
    }
    LC_ARRAY_FREE(plain);
    LC_ARRAY_FREE(reader.path);
    LC_ARRAY_FREE(reader.message);
}
