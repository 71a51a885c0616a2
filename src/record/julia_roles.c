#include "record/julia_roles.h"

#include <string.h>

/* The output is DEPOT/compiled/v1.N/PACKAGE/jl_RANDOM. A package with no UUID has no folder, and so no label. */
static lc_string label_with_package(lc_profile *profile, const char *job, const char *output) {
    static const char cache[] = "/compiled/v1.";
    const char *version = output ? strstr(output, cache) : NULL;
    const char *package = version ? strchr(version + strlen(cache), '/') : NULL;
    if (!package++) return 0;
    size_t length = strcspn(package, "/ ");
    if (!length || !lc_starts_with(package + length, "/jl_")) return 0;
    char *text = lc_format("%s %.*s", job, (int)length, package);
    lc_string label = lc_profile_intern(profile, text);
    free(text);
    return label;
}

lc_string lc_julia_role(lc_profile *profile, lc_process process) {
    const char *name = lc_profile_text(profile, process.name), *command = lc_profile_text(profile, process.command);
    lc_string label = 0;
    if (strcmp(name, "lld") == 0)
        label = label_with_package(profile, "link", strstr(command, " -o "));
    else if (lc_starts_with(name, "julia") && strstr(command, " --worker"))
        label = lc_profile_intern(profile, "julia worker");
    else if (lc_starts_with(name, "julia"))
        label = label_with_package(profile, "precompile", strstr(command, " --output-"));
    return label ? label : process.name;
}
