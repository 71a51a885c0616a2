/* Naming, moving and copying files without destroying any. A failure leaves its cause in errno. */
#ifndef LC_OS_MOVE_H
#define LC_OS_MOVE_H

#include <stdbool.h>
#include <sys/types.h>

/* As realpath, but the file itself need not exist yet, even behind a link. The caller frees it. */
char *lc_resolve_path(const char *path);
/* Makes the folders above an absolute path, where they are missing. */
void lc_make_parent_folders(const char *path, mode_t mode);

/* As rename, but fails with EEXIST where the new name is taken. */
bool lc_rename_new(const char *from, const char *to);
/* Writes all of the file `from`, whatever its position, to `to`. */
bool lc_copy_contents(int from, int to);

#endif
