/* Judges from a source file's modification time whether it was edited after its binary was built. */
#ifndef LC_RECORD_BUILD_SOURCES_SOURCE_TIMES_H
#define LC_RECORD_BUILD_SOURCES_SOURCE_TIMES_H

#include <stdbool.h>
#include <stdint.h>

/* In ns since 1970. The time of a creation is 0 where the file system does not keep it. */
typedef struct {
    int64_t modified, created, folder_created;
} lc_source_times;

/* False unless it is a plain file. */
bool lc_read_source_times(const char *path, lc_source_times *times);
bool lc_was_edited_after_build(const lc_source_times *times, int64_t built_at);

#endif
