#include "os/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/move.h"

static bool release(lc_output *output, bool fine, lc_error *error) {
    if (!fine) lc_error_set(error, "cannot write %s: %s", output->name, strerror(errno));
    if (!fine && output->stream && output->draft) unlink(output->draft);
    free(output->draft);
    free(output->final);
    return fine;
}

/* Another thread's new file is at worst too private for this moment. */
static mode_t mode_of_new_files(void) {
    mode_t mask = umask(S_IRWXG | S_IRWXO);
    umask(mask);
    return DEFFILEMODE & ~mask;
}

/* Ranks on several hosts may have one pid, so the name is random. */
static bool open_draft(lc_output *output) {
    static const char ending[] = ".part";
    output->draft = lc_format("%s.XXXXXX%s", output->final, ending);
    int fd = mkostemps(output->draft, sizeof ending - 1, O_CLOEXEC);
    if (fd < 0) return false;
    if ((output->stream = fdopen(fd, "w"))) return true;
    unlink(output->draft);
    close(fd);
    return false;
}

bool lc_output_open(lc_output *output, const char *path, lc_error *error) {
    *output = (lc_output){.name = path};
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && S_ISBLK(old.st_mode)) return lc_fail(error, "cannot write %s: it is a disk", path);
    if (exists && !S_ISREG(old.st_mode)) return (output->stream = fopen(path, "we")) || release(output, false, error);
    /* A link keeps pointing to the file, and the file keeps its permissions. */
    output->final = lc_resolve_path(path);
    bool is_protected = exists && access(path, W_OK) != 0 && errno != ENOENT;
    if (!output->final || is_protected || !open_draft(output)) return release(output, false, error);
    output->mode = exists ? old.st_mode & ACCESSPERMS : mode_of_new_files();
    if (exists && fchown(fileno(output->stream), (uid_t)-1, old.st_gid) != 0) output->mode &= mode_of_new_files();
    return true;
}

bool lc_output_close(lc_output *output, lc_error *error) {
    if (output->draft) lc_readers_apply(output->readers, fileno(output->stream), output->mode);
    bool written = !ferror(output->stream);
    written = fclose(output->stream) == 0 && written;
    return release(output, written && (!output->draft || rename(output->draft, output->final) == 0), error);
}

void lc_output_abandon(lc_output *output) {
    lc_error unwanted;
    (void)fclose(output->stream);
    release(output, false, &unwanted);
}
