#include "cli/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "os/file.h"

static const char *folder(void) {
    const char *chosen = getenv("TMPDIR");
    return chosen && *chosen ? chosen : "/tmp";
}

static bool create(lc_scratch *file) {
    char *path = lc_format("%s/linecost-XXXXXX", folder());
    file->fd = mkostemp(path, O_CLOEXEC);
    file->is_open = file->fd >= 0;
    if (file->is_open)
        unlink(path);
    else
        lc_error_set(&file->error, "cannot make a file in %s: %s", folder(), strerror(errno));
    free(path);
    return file->is_open;
}

bool lc_scratch_append(void *scratch, const void *bytes, size_t length) {
    lc_scratch *file = scratch;
    return (file->is_open || create(file)) && lc_write_all(file->fd, folder(), bytes, length, &file->error);
}

bool lc_scratch_read(void *scratch, uint64_t offset, void *bytes, size_t length) {
    lc_scratch *file = scratch;
    return pread(file->fd, bytes, length, (off_t)offset) == (ssize_t)length ||
           lc_fail(&file->error, "cannot read a file back from %s", folder());
}

void lc_scratch_close(lc_scratch *scratch) {
    if (scratch->is_open) close(scratch->fd);
    scratch->is_open = false;
}
