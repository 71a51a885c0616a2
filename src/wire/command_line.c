#include "wire/command_line.h"

#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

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

void lc_write_file_arguments(char *line, size_t size, char *const *words, size_t count, int folder) {
    *line = '\0';
    if (!count || !words[0]) return;
    /* A program that sets its title puts all of it in the first word. */
    size_t length = strcspn(words[0], " =");
    append(line, size, words[0], words[0][length] && exists(folder, words[0]) ? strlen(words[0]) : length);
    for (size_t i = 1, lookups = 0; i < count && words[i] && lookups < MOST_LOOKUPS; i++) {
        const char *path = possible_path(words[i]);
        length = strcspn(words[i], "=");
        if (length == strlen(LC_JULIA_WORKER_OPTION) && memcmp(words[i], LC_JULIA_WORKER_OPTION, length) == 0) {
            append(line, size, words[i], length);
        } else if (path) {
            lookups++;
            /* Julia has yet to write this file, whose path names the package that it is precompiling. */
            if (strcmp(words[i - 1], "--output-ji") == 0 || exists(folder, path))
                append(line, size, path, strlen(path));
        }
    }
}
