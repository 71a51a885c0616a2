#include "agent/gpu/cupti.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent/gpu/gpu.h"

typedef struct {
    const char *name;
    char path[PATH_MAX];
} search;

static int match_object(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    search *wanted = data;
    return strstr(object->dlpi_name, wanted->name) && snprintf(wanted->path, PATH_MAX, "%s", object->dlpi_name) > 0;
}

/* With two empty texts, the loader searches. */
static void *open_in(const char *root, const char *folder) {
    static const char *const names[] = {"libcupti.so", "libcupti.so.13", "libcupti.so.12"};
    void *library = NULL;
    for (size_t i = 0; root && !library && i < LC_COUNT_OF(names); i++) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%s%s%s", root, folder, names[i]) < PATH_MAX) library = dlopen(path, RTLD_NOW);
    }
    return library;
}

static void *open_in_toolkit(const char *root) {
    void *library = open_in(root, "/lib64/");
    return library ? library : open_in(root, "/extras/CUPTI/lib64/");
}

/* Two copies would fight over the driver, and one that came with the program's runtime suits its driver. */
static void *open_best(void) {
    search loaded = {.name = "/libcupti.so"};
    if (dl_iterate_phdr(match_object, &loaded)) return dlopen(loaded.path, RTLD_NOW);
    void *library = NULL;
    loaded.name = "/libcudart.so";
    if (dl_iterate_phdr(match_object, &loaded)) {
        *strrchr(loaded.path, '/') = '\0';
        library = open_in(loaded.path, "/");
        if (!library) library = open_in(loaded.path, "/../../cuda_cupti/lib/"); /* as pip lays them out */
    }
    if (!library) library = open_in("", "");
    if (!library) library = open_in_toolkit(getenv("CUDA_HOME"));
    if (!library) library = open_in_toolkit(getenv("CUDA_PATH"));
    return library ? library : open_in_toolkit("/usr/local/cuda");
}

bool lc_cupti_load(lc_cupti *cupti) {
#define ROW(name, parameters) {#name, offsetof(lc_cupti, name)},
    static const struct {
        const char *name;
        size_t offset;
    } functions[] = {LC_CUPTI_FUNCTIONS(ROW)};
    const char *chosen = getenv("LINECOST_CUPTI");
    if (chosen && !*chosen) chosen = NULL;
    void *library = chosen ? dlopen(chosen, RTLD_NOW) : open_best();
    for (size_t i = 0; library && i < LC_COUNT_OF(functions); i++) {
        void *function = dlsym(library, functions[i].name);
        memcpy((char *)cupti + functions[i].offset, &function, sizeof function);
        if (!function) library = NULL;
    }
    if (library) return true;
    const char *reason = dlerror();
    lc_gpu_note_problem("%s. Set LINECOST_CUPTI to the path of the CUDA toolkit's libcupti.so.",
                        chosen && reason ? reason : "no usable CUPTI was found");
    return false;
}
