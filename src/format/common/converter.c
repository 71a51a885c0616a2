#include "format/common/converter.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "format/common/text.h"
#include "format/wrapper.h"
#include "os/file.h"

/* The bytes may have come from a pipe or a wrapper, and the tool must seek in them. So it gets a file in memory, as its
   standard input. Its complaints go to another, where they cannot block it. */
typedef struct {
    int data, complaints, pipe[2];
} tool_files;

static bool start(const lc_converter *converter, const tool_files *files, pid_t *pid, lc_error *error) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, files->data, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, files->pipe[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, files->complaints, STDERR_FILENO);
    int cause = posix_spawnp(pid, converter->command[0], &actions, NULL, converter->command, environ);
    posix_spawn_file_actions_destroy(&actions);
    return !cause || lc_fail(error,
                             "that takes %s, which cannot be run (%s). Install it, or bring the output of `%s` from "
                             "where this was recorded",
                             converter->command[0], strerror(cause), converter->by_hand);
}

static void explain_failure(const lc_converter *converter, const tool_files *files, int status, lc_error *error) {
    char said[512];
    ssize_t length = pread(files->complaints, said, sizeof said, 0);
    lc_line_reader lines = lc_lines_in(said, (size_t)LC_MAX(length, 0));
    lc_text line;
    if (!lc_next_line(&lines, &line))
        line = lc_text_of(WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it gave no reason");
    lc_error_set(error, "%s failed: %.*s", converter->name, (int)line.length, line.text);
}

static bool convert(const lc_converter *converter, lc_profile *profile, tool_files *files, lc_error *error) {
    pid_t pid;
    if (!start(converter, files, &pid, error)) return false;
    close(files->pipe[1]);
    lc_buffer text = {0};
    char *name = lc_format("the output of %s", converter->name);
    bool good = lc_read_all(files->pipe[0], name, LC_LARGEST_FILE, &text, error);
    free(name);
    close(files->pipe[0]);
    files->pipe[0] = files->pipe[1] = -1;
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR) continue;
    if (good) {
        good = converter->read(profile, text.items, text.count, error);
        if (status) explain_failure(converter, files, status, error);
        if (status && good) lc_import_damage(profile, "Only part of the file was read, since %s", error->message);
    }
    LC_ARRAY_FREE(text);
    return good;
}

bool lc_read_through(const lc_converter *converter, lc_profile *profile, lc_text file, lc_error *error) {
    tool_files files = {memfd_create("profile", MFD_CLOEXEC), memfd_create("stderr", MFD_CLOEXEC), {-1, -1}};
    bool good = (files.data >= 0 && files.complaints >= 0 && pipe2(files.pipe, O_CLOEXEC) == 0) ||
                lc_fail(error, "cannot make files for %s: %s", converter->name, strerror(errno));
    good = good && lc_write_all(files.data, "a copy of it", file.text, file.length, error) &&
           convert(converter, profile, &files, error);
    const int descriptors[] = {files.data, files.complaints, files.pipe[0], files.pipe[1]};
    for (size_t i = 0; i < LC_COUNT_OF(descriptors); i++)
        if (descriptors[i] >= 0) close(descriptors[i]);
    return good;
}
