#include "runtimes/runtime.h"

#include <string.h>

#define ADDRESS(name) &lc_##name##_runtime,
const lc_runtime *const lc_runtimes[LC_RUNTIME_COUNT] = {LC_EACH_RUNTIME(ADDRESS)};

lc_runtime_id lc_runtime_claiming(const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    for (lc_runtime_id id = 0; id < LC_RUNTIME_COUNT; id++) {
        const char *library = lc_runtimes[id]->library;
        if (library && strncmp(name, library, strlen(library)) == 0) return id;
    }
    return LC_RUNTIME_COUNT;
}
