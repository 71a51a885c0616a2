/* One executable mapping of another process, with the unwind tables that its file has. */
#ifndef LC_RECORD_OUTSIDE_WALK_MAPPED_CODE_H
#define LC_RECORD_OUTSIDE_WALK_MAPPED_CODE_H

#include <libelf.h>

#include "os/maps.h"
#include "record/outside/walk/feed.h"
#include "unwind/unwind.h"

/* Zeroed apart from `mapping` to start with. It owns all that it points to, the mapping's path included. */
typedef struct {
    lc_mapping mapping;
    bool loaded;
    Elf *elf; /* NULL once loaded if the code is generated, or its file cannot be read */
    lc_unwind_code code;
    lc_unwind_row *index;
    char *copy; /* of the vDSO, or of a file that cannot be opened */
} lc_mapped_code;

/* Reads the file, and announces its code. */
void lc_mapped_code_load(lc_mapped_code *mapped, pid_t pid, lc_feed *feed);
void lc_mapped_code_free(lc_mapped_code *mapped);

#endif
