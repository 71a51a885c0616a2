#include "record/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "os/clock.h"

int lc_own_rank(void) {
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"};
    for (size_t i = 0; i < LC_COUNT_OF(names); i++) {
        const char *value = getenv(names[i]);
        if (value && *value) return (int)strtol(value, NULL, 10);
    }
    return -1;
}

static char *expand(const char *pattern, pid_t pid) {
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    lc_buffer path = {0};
    for (const char *at = pattern; *at; at++) {
        switch (*at == '%' && at[1] && strchr("phr%", at[1]) ? *++at : 0) {
        case 'p': lc_buffer_format(&path, "%d", pid); break;
        case 'h': lc_buffer_add_text(&path, host); break;
        case 'r': lc_buffer_format(&path, "%d", LC_MAX(lc_own_rank(), 0)); break;
        default: lc_buffer_add(&path, at, 1);
        }
    }
    return lc_buffer_text(&path);
}

static int open_draft(lc_output *output) {
    output->real_path = realpath(output->path, NULL);
    if (output->real_path && access(output->real_path, W_OK) != 0) return -1;
    if (!output->real_path) output->real_path = lc_format("%s", output->path);
    char *draft = lc_format("%s.%" PRIx64, output->real_path, lc_now());
    int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), cause = errno;
    if (fd >= 0)
        output->draft = draft;
    else
        free(draft);
    errno = cause;
    return fd;
}

bool lc_output_open(lc_output *output, const char *pattern, pid_t pid, lc_error *error) {
    if (!*pattern) return lc_fail(error, "the name of the output file is empty");
    *output = (lc_output){.path = expand(pattern, pid)};
    struct stat status;
    bool special = stat(output->path, &status) == 0 && !S_ISREG(status.st_mode);
    output->fd = special ? open(output->path, O_WRONLY | O_CLOEXEC | O_NOCTTY) : open_draft(output);
    if (output->fd >= 0) return true;
    lc_error_set(error, "cannot write %s: %s; choose another file with -o", output->path, strerror(errno));
    lc_output_close(output);
    return false;
}

bool lc_output_publish(lc_output *output, lc_error *error) {
    if (!output->draft) return true;
    char *old = lc_format("%s.old", output->real_path);
    bool moved =
        (rename(output->real_path, old) == 0 || errno == ENOENT) && rename(output->draft, output->real_path) == 0;
    if (!moved) {
        lc_error_set(error, "The profile is saved as %s, because %s cannot be replaced: %s.", output->draft,
                     output->path, strerror(errno));
        free(output->path);
        output->path = lc_format("%s", output->draft);
    }
    free(old);
    free(output->draft);
    output->draft = NULL;
    return moved;
}

void lc_output_close(lc_output *output) {
    if (output->draft) unlink(output->draft);
    if (output->fd >= 0) close(output->fd);
    free(output->path);
    free(output->real_path);
    free(output->draft);
    *output = (lc_output){.fd = -1};
}
