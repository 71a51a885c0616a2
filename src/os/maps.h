/* What a process has mapped, from /proc/PID/maps. A zeroed lc_maps is empty, and owns its paths. */
#ifndef LC_OS_MAPS_H
#define LC_OS_MAPS_H

#include <stdint.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"

typedef struct {
    uint64_t start, end, offset, inode;
    const char *path; /* a file, a name such as `[vdso]`, or empty */
    bool executable;
    bool deleted; /* the path no longer names the file that is mapped */
} lc_mapping;

typedef struct {
    LC_ARRAY(lc_mapping) mappings; /* lowest address first */
    lc_buffer text;
} lc_maps;

/* Replaces what `maps` held. A process that has ended and not been waited for has no mappings. */
bool lc_maps_read(pid_t pid, lc_maps *maps, lc_error *error);
/* The mapping that holds the address, or NULL. */
const lc_mapping *lc_maps_find(const lc_maps *maps, uint64_t address);
void lc_maps_free(lc_maps *maps);

#endif
