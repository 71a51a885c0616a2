/* A file with no name in $TMPDIR or /tmp, for what would not fit in memory. It is made by the first append. */
#ifndef LC_CLI_SCRATCH_H
#define LC_CLI_SCRATCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* Starts zeroed. */
typedef struct {
    bool is_open;
    int fd;
    lc_error error; /* of the call that failed */
} lc_scratch;

/* `scratch` is an lc_scratch. */
bool lc_scratch_append(void *scratch, const void *bytes, size_t length);
bool lc_scratch_read(void *scratch, uint64_t offset, void *bytes, size_t length);
void lc_scratch_close(lc_scratch *scratch);

#endif
