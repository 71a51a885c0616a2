#include "record/julia_roles.h"

#include <string.h>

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

lc_string lc_julia_role(lc_profile *profile, lc_string process_name, const char *command) {
    const char *name = lc_profile_text(profile, process_name);
    lc_string label = 0;
    if (strcmp(name, "lld") == 0)
        label = label_with_package(profile, "link", command);
    else if (lc_starts_with(name, "julia") && strstr(command, " --worker"))
        label = lc_profile_intern(profile, "julia worker");
    else if (lc_starts_with(name, "julia"))
        label = label_with_package(profile, "precompile", command);
    return label ? label : process_name;
}
