#include "os/own_file.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/strings.h"

char *lc_find_own_file(const char *in_build, const char *installed, lc_error *error) {
    const char *const places[] = {in_build, installed};
    char *self = realpath("/proc/self/exe", NULL), *found = NULL;
    for (size_t i = 0; self && !found && i < LC_COUNT_OF(places); i++) {
        char *path = lc_format("%.*s%s", (int)(lc_base_name(self) - self), self, places[i]);
        found = realpath(path, NULL);
        free(path);
    }
    if (!found)
        lc_error_set(error, "cannot find %s or %s beside %s; build or install linecost again", in_build, installed,
                     self ? self : "/proc/self/exe");
    free(self);
    return found;
}
