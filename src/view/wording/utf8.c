#include "view/wording/utf8.h"

uint32_t lc_utf8_next(const char **text) {
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*text)++;
    if (bytes[0] < 0x80) return bytes[0];
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4) return LC_BAD_CHARACTER;
    unsigned more = bytes[0] < 0xe0 ? 1 : bytes[0] < 0xf0 ? 2 : 3;
    uint32_t code = bytes[0] & (0x3fU >> more);
    for (unsigned i = 1; i <= more; i++) {
        if ((bytes[i] & 0xc0) != 0x80) return LC_BAD_CHARACTER;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    if (code < smallest[more] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) return LC_BAD_CHARACTER;
    *text += more;
    return code;
}
