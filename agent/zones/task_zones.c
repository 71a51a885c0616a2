/* What the Julia package calls for @zone and @track. */
#include "agent/api.h"
#include "agent/zones/zones.h"

const void *linecost_zone_image(void) {
    return (const void *)&lc_zone_image;
}

uint64_t linecost_zone_announce(const char *subsystem, const char *name, const char *file, uint32_t line,
                                bool is_call) {
    return lc_zone_kind_of(&(lc_zone_description){subsystem, name, file, line, is_call ? LC_ZONE_IS_CALL : 0, NULL});
}

/* These zones belong to tasks, and follow from the stack, so they stay out of the thread's path. */
__attribute__((flatten)) uint64_t linecost_zone_begin(uint64_t handle, double size) {
    uint64_t path = lc_zone_path;
    lc_zone zone = lc_zone_handle_is_current(handle) ? lc_zone_begin_known(handle) : 0;
    lc_zone_path = path;
    if (zone && !__builtin_isnan(size)) lc_zone_set_size(size);
    return zone;
}

void linecost_zone_describe(const char *text, size_t length, int32_t rgb) {
    if (length) lc_zone_add_text(text, length);
    if (rgb >= 0) lc_zone_set_color((uint32_t)rgb);
}

__attribute__((flatten)) void linecost_zone_end(uint64_t zone) {
    uint64_t path = lc_zone_path;
    lc_zone_end(zone);
    lc_zone_path = path;
}
