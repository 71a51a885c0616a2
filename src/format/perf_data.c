#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "format/perf_script.h"
#include "format/text.h"
#include "format/wrapper.h"
#include "os/file.h"

/* The bytes may have come from a pipe or a wrapper, and perf must seek in them. So it gets a file in memory, as its
   standard input. Its complaints go to another, where they cannot block it. */
typedef struct {
    int data, complaints, pipe[2];
} channels;

bool lc_perf_data_recognises(const void *bytes, size_t length) {
    lc_text text = {bytes, length};
    return lc_take_prefix(&text, "PERFILE2") || lc_take_prefix(&text, "2ELIFREP");
}

static bool start_perf(const channels *files, pid_t *pid, lc_error *error) {
    static char *const command[] = {
        "perf",
        "script",
        "--input",
        "/dev/stdin",
        "--force",
        "--header",
        "--ns",
        "--inline",
        "--fields",
        "+pid,+srcline",
        "--full-source-path",
        "--show-lost-events",
        NULL,
    };
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, files->data, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, files->pipe[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, files->complaints, STDERR_FILENO);
    int cause = posix_spawnp(pid, command[0], &actions, NULL, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    return !cause || lc_fail(error,
                             "that takes perf, which cannot be run (%s). Install it, or bring the output of "
                             "`perf script -F +pid,+srcline` from where this was recorded",
                             strerror(cause));
}

static void explain_failure(const channels *files, lc_error *error) {
    char said[512];
    ssize_t length = pread(files->complaints, said, sizeof said, 0);
    lc_line_reader lines = lc_lines_in(said, (size_t)LC_MAX(length, 0));
    lc_text line;
    if (!lc_next_line(&lines, &line)) line = lc_text_of("it gave no reason");
    lc_error_set(error, "perf script failed: %.*s", (int)line.length, line.text);
}

static bool read_through_perf(lc_profile *profile, channels *files, lc_error *error) {
    pid_t pid;
    if (!start_perf(files, &pid, error)) return false;
    close(files->pipe[1]);
    lc_buffer text = {0};
    bool good = lc_read_all(files->pipe[0], "the output of perf script", LC_LARGEST_FILE, &text, error);
    close(files->pipe[0]);
    files->pipe[0] = files->pipe[1] = -1;
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR) continue;
    if (good) {
        good = lc_read_perf_script(profile, text.items, text.count, error);
        if (status) explain_failure(files, error);
        if (status && good) lc_import_damage(profile, "Only part of the file was read, since %s", error->message);
    }
    LC_ARRAY_FREE(text);
    return good;
}

/* perf passes over a cut in silence. */
static void check_length(lc_profile *profile, const void *bytes, size_t length) {
    struct {
        char magic[8];
        uint64_t size, attribute_size, attributes[2], data_offset, data_size;
    } header;
    if (length < sizeof header) return;
    memcpy(&header, bytes, sizeof header);
    /* What was written to a pipe has a shorter header, which tells no length. */
    if (header.magic[0] == 'P' && header.size >= sizeof header && header.data_offset + header.data_size > length)
        lc_import_damage(profile, "This perf.data is cut short at byte %zu.", length);
}

bool lc_read_perf_data(lc_profile *profile, const void *bytes, size_t length, lc_error *error) {
    check_length(profile, bytes, length);
    channels files = {memfd_create("perf.data", MFD_CLOEXEC), memfd_create("stderr", MFD_CLOEXEC), {-1, -1}};
    bool good = (files.data >= 0 && files.complaints >= 0 && pipe2(files.pipe, O_CLOEXEC) == 0) ||
                lc_fail(error, "cannot make files for perf: %s", strerror(errno));
    good = good && lc_write_all(files.data, "a copy for perf", bytes, length, error) &&
           read_through_perf(profile, &files, error);
    const int descriptors[] = {files.data, files.complaints, files.pipe[0], files.pipe[1]};
    for (size_t i = 0; i < LC_COUNT_OF(descriptors); i++)
        if (descriptors[i] >= 0) close(descriptors[i]);
    return good;
}
