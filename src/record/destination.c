#include "record/destination.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/strings.h"
#include "wire/rank.h"

int lc_own_rank(void) {
    return lc_rank_in(environ);
}

char lc_next_placeholder(const char **pattern) {
    const char *at = *pattern;
    if (*at != '%' || !at[1] || !strchr("phr%", at[1])) return 0;
    return *++*pattern;
}

char *lc_pattern_for_ranks(const char *pattern) {
    struct stat status;
    bool serves = !*pattern || (stat(pattern, &status) == 0 && !S_ISREG(status.st_mode));
    for (const char *at = pattern; *at; at++) serves |= lc_next_placeholder(&at) == 'r';
    if (serves) return lc_format("%s", pattern);
    const char *name = lc_base_name(pattern), *ending = strrchr(name, '.');
    if (!ending || ending == name) ending = name + strlen(name);
    return lc_format("%.*s.rank%%r%s", (int)(ending - pattern), pattern, ending);
}

char *lc_destination_path(const char *pattern, pid_t pid) {
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    lc_buffer path = {0};
    for (const char *at = pattern; *at; at++) {
        switch (lc_next_placeholder(&at)) {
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
    lc_output_abandon(&destination->file);
    free(destination->path);
    *destination = (lc_destination){0};
}
