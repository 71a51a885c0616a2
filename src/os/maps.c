#include "os/maps.h"

#include <stdio.h>
#include <string.h>

#include "base/strings.h"
#include "os/file.h"

enum { MAX_MAPS_BYTES = 1 << 30 };

/* A line is `START-END PERMISSIONS OFFSET DEVICE INODE   PATH`. */
static lc_mapping parse_line(char *line) {
    static const char deleted[] = " (deleted)";
    lc_mapping mapping = {0};
    char *at = line;
    mapping.start = strtoull(at, &at, 16);
    mapping.end = strtoull(at + 1, &at, 16);
    mapping.executable = at[3] == 'x';
    mapping.offset = strtoull(at + 5, &at, 16);
    mapping.inode = strtoull(at + 1 + strcspn(at + 1, " "), &at, 10);
    at += strspn(at, " ");
    mapping.deleted = lc_ends_with(at, deleted);
    if (mapping.deleted) at[strlen(at) - strlen(deleted)] = '\0';
    mapping.path = at;
    return mapping;
}

bool lc_maps_read(pid_t pid, lc_maps *maps, lc_error *error) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/maps", (int)pid);
    maps->mappings.count = maps->text.count = 0;
    if (!lc_read_file(path, MAX_MAPS_BYTES, &maps->text, error)) return false;
    for (char *line = lc_buffer_text(&maps->text), *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        LC_PUSH(maps->mappings, parse_line(line));
    }
    return true;
}

const lc_mapping *lc_maps_find(const lc_maps *maps, uint64_t address) {
    size_t low = 0, high = maps->mappings.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const lc_mapping *mapping = &maps->mappings.items[middle];
        if (address < mapping->start)
            high = middle;
        else if (address >= mapping->end)
            low = middle + 1;
        else
            return mapping;
    }
    return NULL;
}

void lc_maps_free(lc_maps *maps) {
    LC_ARRAY_FREE(maps->mappings);
    LC_ARRAY_FREE(maps->text);
}
