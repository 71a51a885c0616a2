/* scripts/fuzz starts from the inputs that the tests read. It has a folder for each target. */
#ifndef LC_TESTS_SEEDS_H
#define LC_TESTS_SEEDS_H

#include <stdio.h>

#include "base/hash.h"
#include "base/strings.h"

static inline void keep_as_seed(const char *target, lc_text file) {
    const char *seeds = getenv("LINECOST_FUZZ_SEEDS");
    if (!seeds || file.length > UINT16_MAX) return;
    char *path = lc_format("%s/%s/%llx", seeds, target, (unsigned long long)lc_hash_bytes(file.text, file.length));
    FILE *stream = fopen(path, "wb");
    free(path);
    if (!stream) return;
    (void)fwrite(file.text, 1, file.length, stream);
    (void)fclose(stream);
}

#endif
