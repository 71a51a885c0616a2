#include "os/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool release(lc_output *output, bool fine, lc_error *error) {
    if (!fine) lc_error_set(error, "cannot write %s: %s", output->name, strerror(errno));
    if (!fine && output->stream && output->draft) unlink(output->draft);
    free(output->draft);
    free(output->final);
    return fine;
}

bool lc_output_open(lc_output *output, const char *path, lc_error *error) {
    *output = (lc_output){.name = path};
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) return (output->stream = fopen(path, "we")) || release(output, false, error);
    /* A link keeps pointing to the file, and the file keeps its permissions. */
    output->final = exists ? realpath(path, NULL) : lc_format("%s", path);
    if (!output->final || (exists && access(path, W_OK) != 0)) return release(output, false, error);
    output->draft = lc_format("%s.%ld.part", output->final, (long)getpid());
    output->stream = fopen(output->draft, "wxe");
    if (!output->stream) return release(output, false, error);
    if (exists) (void)fchmod(fileno(output->stream), old.st_mode & 0777);
    return true;
}

bool lc_output_close(lc_output *output, lc_error *error) {
    bool written = !ferror(output->stream);
    written = fclose(output->stream) == 0 && written;
    return release(output, written && (!output->draft || rename(output->draft, output->final) == 0), error);
}

void lc_output_abandon(lc_output *output) {
    lc_error unwanted;
    (void)fclose(output->stream);
    release(output, false, &unwanted);
}
