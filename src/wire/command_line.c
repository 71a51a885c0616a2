#include "wire/command_line.h"

#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtimes/runtime.h"

/* Each costs the starting process a system call. */
enum { MOST_LOOKUPS = 256 };

/* By system call, since a sanitizer or another tool may replace libc's function and not be ready yet. The loader has
   just used `access`, so a seccomp filter allows that one. */
static bool exists(int folder, const char *path) {
#ifdef SYS_access
    if (folder == AT_FDCWD) return syscall(SYS_access, path, F_OK) == 0;
#endif
    return syscall(SYS_faccessat, folder, path, F_OK) == 0;
}

static void append(char *line, size_t size, const char *word, size_t length) {
    size_t used = strlen(line);
    if (used + 1 + length >= size) return;
    if (used) line[used++] = ' ';
    memcpy(line + used, word, length);
    line[used + length] = '\0';
}

/* In `--input=data.csv` the file is the value. Any other option names none. */
static const char *possible_path(const char *word) {
    if (*word != '-') return word;
    const char *equals = strchr(word, '=');
    return equals ? equals + 1 : NULL;
}

static bool is_kept_option(const char *word, size_t length) {
    for (size_t i = 0; i < LC_RUNTIME_COUNT; i++) {
        const char *option = lc_runtimes[i]->kept_option;
        if (option && length == strlen(option) && memcmp(word, option, length) == 0) return true;
    }
    return false;
}

static bool is_output_option(const char *word) {
    for (size_t i = 0; i < LC_RUNTIME_COUNT; i++)
        if (lc_runtimes[i]->output_option && strcmp(word, lc_runtimes[i]->output_option) == 0) return true;
    return false;
}

void lc_write_file_arguments(char *line, size_t size, char *const *words, size_t count, int folder) {
    *line = '\0';
    if (!count || !words[0]) return;
    /* A program that sets its title puts all of it in the first word. */
    size_t length = strcspn(words[0], " =");
    append(line, size, words[0], words[0][length] && exists(folder, words[0]) ? strlen(words[0]) : length);
    for (size_t i = 1, lookups = 0; i < count && words[i] && lookups < MOST_LOOKUPS; i++) {
        const char *path = possible_path(words[i]);
        length = strcspn(words[i], "=");
        if (is_kept_option(words[i], length)) {
            append(line, size, words[i], length);
        } else if (path) {
            lookups++;
            if (is_output_option(words[i - 1]) || exists(folder, path)) append(line, size, path, strlen(path));
        }
    }
}
