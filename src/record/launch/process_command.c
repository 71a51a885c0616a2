#include "record/launch/process_command.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "os/file.h"
#include "wire/command_line.h"

enum { LONGEST_COMMAND_LINE = 64 << 10 };

void lc_read_process_command(pid_t pid, char *line, size_t size) {
    char *text = lc_alloc(LONGEST_COMMAND_LINE, 1), *folder_path = lc_format("/proc/%d/cwd", pid);
    ssize_t length = lc_read_start(text, LONGEST_COMMAND_LINE, "/proc/%d/cmdline", pid);
    LC_ARRAY(char *) words = {0};
    for (char *word = text; word - text < length; word += strlen(word) + 1) LC_PUSH(words, word);
    int folder = open(folder_path, O_PATH | O_CLOEXEC);
    lc_write_file_arguments(line, size, words.items, words.count, folder);
    if (folder >= 0) close(folder);
    LC_ARRAY_FREE(words);
    free(folder_path);
    free(text);
}
