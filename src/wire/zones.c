#include "wire/zones.h"

#include <string.h>

/* Julia's own back ends leave these out until they are asked for, because they come by the million. */
static const char off_by_default[] =
    "-ROOT,-TYPE_CACHE_LOOKUP,-METHOD_MATCH,-METHOD_LOOKUP_FAST,-AST_COMPRESS,-AST_UNCOMPRESS";

static bool apply(const char *switches, const char *subsystem, bool on) {
    for (const char *at = switches; *at; at += *at == ',') {
        bool turns_on = *at != '-';
        at += *at == '+' || *at == '-';
        size_t length = strcspn(at, ",");
        if (length && strncmp(at, subsystem, length) == 0 && !subsystem[length]) on = turns_on;
        at += length;
    }
    return on;
}

bool lc_subsystem_is_on(const char *switches, const char *subsystem) {
    return apply(switches, subsystem, apply(off_by_default, subsystem, true));
}
