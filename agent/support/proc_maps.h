/* What the kernel says that this process has mapped. Signal-safe. A look takes a descriptor for its duration, and time
   in proportion to the number of mappings. */
#ifndef LC_AGENT_SUPPORT_PROC_MAPS_H
#define LC_AGENT_SUPPORT_PROC_MAPS_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t start, end, offset, inode;
    uint64_t file_start; /* where the file's first page is mapped, at or below this mapping; or 0 */
    bool executable;
    bool deleted; /* the path no longer names the file */
} lc_own_mapping;

/* The mapping that holds the address, and its file's present path, which may be empty. */
bool lc_own_mapping_at(uint64_t address, lc_own_mapping *mapping, char path[PATH_MAX]);

/* Removes the mark that the kernel adds to the path of a deleted file, and returns whether it was there. */
bool lc_strip_deleted_mark(char *path);

#endif
