#include "ui/serve/input.h"

#include <string.h>

#include "base/buffer.h"
#include "os/own_file.h"
#include "ui/serve/cache.h"

const lc_extra lc_extras[] = {{"wall", "--wall"}, {"allocs", "--allocs"}, {"zones", "--zones"},
                              {"gpu", "--gpu"},   {"lint", "--infer"},    {0}};

#define SCRIPT "julia/LineCost/src/box_script.jl"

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

static void add_recorder(command_line *line, unsigned extras, const char *profile) {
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
    for (size_t i = 0; lc_extras[i].name; i++)
        if (extras & 1U << i) add(line, lc_extras[i].flag);
    add(line, "--");
}

static void add_shell(command_line *line, const char *script) {
    add(line, "/bin/sh");
    add(line, "-c");
    add(line, script);
}

static bool add_julia(command_line *line, const char *code, const char *profile, lc_error *error) {
    char *script = lc_find_own_file("../" SCRIPT, "../share/linecost/" SCRIPT, error);
    if (!script) return false;
    char *path = lc_cache_sibling_path(profile, LC_CACHE_CODE);
    add(line, "julia");
    add(line, script);
    add(line, path);
    bool saved = lc_cache_write(path, code, strlen(code), error);
    free(script);
    free(path);
    return saved;
}

char **lc_box_input_command(const lc_box_input *input, const char *profile, lc_arena *arena, lc_error *error) {
    command_line line = {.arena = arena};
    bool simple = !input->is_julia && is_simple(input->text);
    if (simple) {
        add_shell(&line, lc_arena_format(arena, "exec \"$@\" %s", input->text));
        add(&line, "sh");
    }
    add_recorder(&line, input->extras, profile);
    if (!input->is_julia && !simple) add_shell(&line, input->text);
    char **words = NULL;
    if (!input->is_julia || add_julia(&line, input->text, profile, error)) {
        words = lc_arena_alloc(arena, line.words.count + 1, sizeof *words);
        memcpy((void *)words, (const void *)line.words.items, line.words.count * sizeof *words);
    }
    LC_ARRAY_FREE(line.words);
    return words;
}
