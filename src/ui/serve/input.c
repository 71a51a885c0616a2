#include "ui/serve/input.h"

#include <string.h>

#include "base/buffer.h"
#include "os/own_file.h"
#include "ui/serve/cache.h"

typedef struct {
    LC_ARRAY(char *) words;
    lc_arena *arena;
} command_line;

static void add(command_line *line, const char *word) {
    char *copy = lc_arena_text(line->arena, word, strlen(word));
    LC_PUSH(line->words, copy);
}

/* Words alone, with no operator and no assignment before them. The shell then only splits and expands them, and the
   program is the recorder's own child, as a static one must be. */
static bool is_simple(const char *text) {
    text += strspn(text, " \t");
    return !strpbrk(text, "|&;<>(){}`\n") && text[strcspn(text, "= \t")] != '=';
}

static void add_recorder(command_line *line, const lc_box_input *input, const char *profile) {
    char *self = realpath("/proc/self/exe", NULL);
    add(line, self ? self : "linecost");
    free(self);
    add(line, "run");
    add(line, "--quiet");
    lc_buffer output = {0};
    lc_buffer_add_text(&output, "--output=");
    for (const char *at = profile; *at; at++) lc_buffer_format(&output, *at == '%' ? "%%%c" : "%c", *at);
    add(line, lc_buffer_text(&output));
    LC_ARRAY_FREE(output);
    for (size_t i = 0; input->offered[i].option; i++)
        if (input->extras & 1U << i) add(line, lc_arena_format(line->arena, "--%s", input->offered[i].option));
    add(line, "--");
}

static void add_shell(command_line *line, const char *script) {
    add(line, "/bin/sh");
    add(line, "-c");
    add(line, script);
}

static bool add_interpreter(command_line *line, const lc_runtime_rules *language, const char *code, const char *profile,
                            lc_error *error) {
    char *script = lc_find_own_file(lc_arena_format(line->arena, "../%s", language->box_script),
                                    lc_arena_format(line->arena, "../share/linecost/%s", language->box_script), error);
    if (!script) return false;
    char *path = lc_cache_code_path(profile, language);
    add(line, language->interpreter);
    add(line, script);
    add(line, path);
    bool saved = lc_cache_write_file(path, code, strlen(code), error);
    free(script);
    free(path);
    return saved;
}

char **lc_box_input_command(const lc_box_input *input, const char *profile, lc_arena *arena, lc_error *error) {
    command_line line = {.arena = arena};
    bool simple = !input->language && is_simple(input->text);
    if (simple) {
        add_shell(&line, lc_arena_format(arena, "exec \"$@\" %s", input->text));
        add(&line, "sh");
    }
    add_recorder(&line, input, profile);
    if (!input->language && !simple) add_shell(&line, input->text);
    char **words = NULL;
    if (!input->language || add_interpreter(&line, input->language, input->text, profile, error)) {
        words = lc_arena_alloc(arena, line.words.count + 1, sizeof *words);
        memcpy((void *)words, (const void *)line.words.items, line.words.count * sizeof *words);
    }
    LC_ARRAY_FREE(line.words);
    return words;
}
