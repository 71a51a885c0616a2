#include "record/destination.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"

int lc_own_rank(void) {
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"};
    for (size_t i = 0; i < LC_COUNT_OF(names); i++) {
        const char *value = getenv(names[i]);
        if (value && *value) return (int)strtol(value, NULL, 10);
    }
    return -1;
}

char *lc_destination_path(const char *pattern, pid_t pid) {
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

bool lc_destination_open(lc_destination *destination, const char *pattern, pid_t pid, lc_error *error) {
    if (!*pattern) return lc_fail(error, "the name of the output file is empty");
    destination->path = lc_destination_path(pattern, pid);
    if (lc_output_open(&destination->file, destination->path, error)) return true;
    free(destination->path);
    *destination = (lc_destination){0};
    return lc_fail(error, "%s; choose another file with -o", error->message);
}

bool lc_destination_publish(lc_destination *destination, lc_error *error) {
    lc_output *file = &destination->file;
    if (!file->draft) return true;
    char *old = lc_format("%s.old", file->final);
    bool moved = (rename(file->final, old) == 0 || errno == ENOENT) && rename(file->draft, file->final) == 0;
    if (!moved)
        lc_error_set(error, "The profile is saved as %s, because %s cannot be replaced: %s.", file->draft,
                     destination->path, strerror(errno));
    free(old);
    free(moved ? file->draft : destination->path);
    if (!moved) file->name = destination->path = file->draft;
    file->draft = NULL;
    return moved;
}

void lc_destination_close(lc_destination *destination) {
    if (!destination->path) return;
    /* With its draft gone, closing the file replaces nothing. */
    if (destination->file.draft) unlink(destination->file.draft);
    lc_error unwanted;
    lc_output_close(&destination->file, &unwanted);
    free(destination->path);
    *destination = (lc_destination){0};
}
