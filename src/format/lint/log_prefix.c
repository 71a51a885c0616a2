#include "format/lint/log_prefix.h"

/* The shapes of prefixes. `9` stands for a digit, `N` for a run of digits, `A` for a letter, `_` for a run of blanks,
   and `*` for the shortest text before the character that follows it. Several may stand before one line. */
static const char *const shapes[] = {
    "9999-99-99T99:99:99* ",       /* GitHub, GitLab, Azure, docker logs -t */
    "*\t*\t9999-99-99T99:99:99* ", /* gh run view --log: the job and the step come first */
    "9999-99-99 ",
    "9999/99/99 ",
    "99:99:99 ",
    "99:99:99.N ",
    "99:99:99,N ",
    "AAA_N 99:99:99 ", /* ts */
    "[*]A:_",          /* TeamCity */
    "[*] :_",
    "[*] ", /* Jenkins: a time, or a branch of a pipeline */
    "99O ", /* GitLab's number of the stream, and whether it is output or error */
    "99E ",
    "99O+",
    "99E+",
    "##[*]", /* GitHub and Azure mark the lines that they took for warnings */
    "#N ",   /* docker build: the step, and then its seconds */
    "N.N ",
    "stdout F ", /* containerd */
    "stderr F ",
    "A*-N_| ", /* docker compose */
    "N>",      /* MSBuild */
};

static size_t run_length(lc_text text, bool (*holds)(char byte)) {
    size_t length = 0;
    while (length < text.length && holds(text.text[length])) length++;
    return length;
}

static bool is_letter(char byte) {
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}

/* How many bytes the first character of the shape stands for, where it fits at all. */
static bool fits(const char *shape, lc_text text, size_t *length) {
    *length = 1;
    if (!text.length) return false;
    switch (*shape) {
    case '9': return lc_is_digit(*text.text);
    case 'A': return is_letter(*text.text);
    case 'N': return (*length = run_length(text, lc_is_digit)) > 0;
    case '_': return (*length = run_length(text, lc_is_space)) > 0;
    case '*': {
        const char *end = memchr(text.text, shape[1], text.length);
        if (end) *length = lc_text_before(text, end).length;
        return end != NULL;
    }
    default: return *text.text == *shape;
    }
}

static bool take_shape(lc_text *line, const char *shape) {
    lc_text rest = *line;
    for (size_t length; *shape; shape++, rest = lc_text_from(rest, length))
        if (!fits(shape, rest, &length)) return false;
    *line = rest;
    return true;
}

static bool take_prefix(lc_text *line) {
    lc_text rest = lc_trim(*line);
    for (size_t i = 0; i < LC_COUNT_OF(shapes); i++) {
        if (!take_shape(&rest, shapes[i])) continue;
        *line = rest;
        return true;
    }
    return false;
}

lc_text lc_skip_log_prefix(lc_text line) {
    enum { MOST_PREFIXES = 8 };
    for (int taken = 0; taken < MOST_PREFIXES && take_prefix(&line);) taken++;
    return line;
}
