/* The user's private folder of recordings that later runs have pushed out of linecost.lcp.old. */
#ifndef LC_RECORD_OUTPUT_HISTORY_H
#define LC_RECORD_OUTPUT_HISTORY_H

#include "base/array.h"
#include "base/error.h"

/* The oldest are deleted to stay within both, but the newest stays whatever its size. */
enum { LC_HISTORY_COUNT = 50, LC_HISTORY_BYTES = 1000 * 1000 * 1000 };

typedef LC_ARRAY(char *) lc_history;

/* The newest first. */
lc_history lc_history_list(void);
void lc_history_free(lc_history *history);

/* Copies in the open file. Returns its new path, which the caller frees; or NULL. */
char *lc_history_copy_in(int fd, lc_error *error);
/* Moves in the file at `path`. After a failure it is still there. */
bool lc_history_move_in(const char *path, lc_error *error);

#endif
