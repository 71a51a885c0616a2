/* A queue of one image's records that cannot be built yet, because a JIT compiler has not yet written the names of its
   code to its perf map. A stack is never revised once it is in the file, and each sample builds on the one before, so
   all records that follow a waiting sample wait too. A zeroed backlog is empty. */
#ifndef LC_RECORD_BUILD_BACKLOG_H
#define LC_RECORD_BUILD_BACKLOG_H

#include "base/buffer.h"
#include "record/build/stacks/address_space.h"

typedef struct {
    lc_buffer records;
    size_t taken;
} lc_backlog;

/* Keeps a copy of a record that has to wait, and returns true. Only samples, and what depends on them, ever do. */
bool lc_backlog_holds(lc_backlog *backlog, lc_address_space *space, const lc_wire_head *record);
/* The next record that need wait no longer, or NULL; it holds until the next call. With `all`, none waits, and the
   NULL at the end leaves nothing to free. */
const lc_wire_head *lc_backlog_take(lc_backlog *backlog, lc_address_space *space, bool all);

#endif
