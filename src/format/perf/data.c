#include "format/common/converter.h"
#include "format/common/text.h"
#include "format/perf/perf.h"

bool lc_is_perf_data(const void *bytes, size_t length) {
    lc_text text = {bytes, length};
    return lc_take_prefix(&text, "PERFILE2") || lc_take_prefix(&text, "2ELIFREP");
}

/* perf passes over a cut in silence. */
static void check_length(lc_profile *profile, const void *bytes, size_t length) {
    struct {
        char magic[8];
        uint64_t size, attribute_size, attributes[2], data_offset, data_size;
    } header;
    if (length < sizeof header) return;
    memcpy(&header, bytes, sizeof header);
    /* What was written to a pipe has a shorter header, which tells no length. */
    if (header.magic[0] == 'P' && header.size >= sizeof header && header.data_offset + header.data_size > length)
        lc_import_damage(profile, "This perf.data is cut short at byte %zu.", length);
}

bool lc_read_perf_data(lc_profile *profile, const void *bytes, size_t length, lc_error *error) {
    static char *const command[] = {
        "perf",
        "script",
        "--input",
        "/dev/stdin",
        "--force",
        "--header",
        "--ns",
        "--inline",
        "--fields",
        "+pid,+srcline",
        "--full-source-path",
        "--show-lost-events",
        NULL,
    };
    static const lc_converter perf = {command, "perf script", "perf script -F +pid,+srcline", lc_read_perf_script};
    check_length(profile, bytes, length);
    return lc_read_through(&perf, profile, (lc_text){bytes, length}, error);
}
