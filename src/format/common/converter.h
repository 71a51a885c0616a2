/* Reading a file through the tool that owns its format, which turns it into a text that we can read. */
#ifndef LC_FORMAT_COMMON_CONVERTER_H
#define LC_FORMAT_COMMON_CONVERTER_H

#include "format/common/importer.h"

typedef struct {
    char *const *command; /* found on the PATH. It reads /dev/stdin, in which it may seek. */
    const char *name;     /* of the command, for messages */
    const char *by_hand;  /* what a user can run elsewhere to get the text */
    bool (*read)(lc_profile *profile, const void *text, size_t length, lc_error *error);
} lc_converter;

/* If the tool fails after it has written something, that much is kept, and noted as damaged. */
bool lc_read_through(const lc_converter *converter, lc_profile *profile, lc_text file, lc_error *error);

#endif
