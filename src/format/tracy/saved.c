#include "format/common/converter.h"
#include "format/common/text.h"
#include "format/tracy/tracy.h"

bool lc_is_saved_tracy(const void *bytes, size_t length) {
    lc_text text = {bytes, length};
    return lc_take_prefix(&text, "tr\xfdP") || lc_take_prefix(&text, "tlZ\x04") || lc_take_prefix(&text, "tZst");
}

bool lc_read_saved_tracy(lc_profile *profile, const void *bytes, size_t length, lc_error *error) {
    /* The tool quotes nothing, so the separator is a byte that no name holds. */
    static char *const command[] = {"tracy-csvexport", "-u", "-s", "\x1f", "/dev/stdin", NULL};
    static const lc_converter tool = {command, "tracy-csvexport", "tracy-csvexport -u FILE", lc_read_tracy_csv};
    if (lc_read_through(&tool, profile, (lc_text){bytes, length}, error)) return true;
    /* It leaves its exceptions to the C++ runtime, which prints their types. */
    if (strstr(error->message, "tracy::UnsupportedVersion") || strstr(error->message, "tracy::LegacyVersion"))
        return lc_fail(error, "it is damaged, or too new or too old for this tracy-csvexport. Use the one from the "
                              "Tracy release that saved it");
    return false;
}
