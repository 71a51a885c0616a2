#include "runtimes/julia/record/process_labels.h"

#include <string.h>

#include "runtimes/julia/julia.h"

/* Among the command's files is its output, DEPOT/compiled/v1.N/PACKAGE/jl_RANDOM. A package with no UUID has no folder,
   and so no label. */
static lc_string label_with_package(lc_profile *profile, const char *job, const char *command) {
    static const char cache[] = "/compiled/v1.";
    const char *package = command;
    size_t length = 0;
    while (!length || !lc_starts_with(package + length, "/jl_")) {
        const char *version = strstr(package, cache);
        package = version ? strchr(version + strlen(cache), '/') : NULL;
        if (!package++) return 0;
        length = strcspn(package, "/ ");
    }
    char *text = lc_format("%s %.*s", job, (int)length, package);
    lc_string label = lc_profile_intern(profile, text);
    free(text);
    return label;
}

lc_string lc_julia_label_process(lc_profile *profile, const char *name, const char *command) {
    if (strcmp(name, "lld") == 0) return label_with_package(profile, "link", command);
    if (!lc_starts_with(name, "julia")) return 0;
    if (strstr(command, " --worker")) return lc_profile_intern(profile, "julia worker");
    return label_with_package(profile, LC_JULIA_PRECOMPILE_LABEL, command);
}
