/* Opening the file behind another process's mapping, wherever it is now. */
#ifndef LC_OS_MAPPED_FILE_H
#define LC_OS_MAPPED_FILE_H

#include "os/maps.h"

/* A descriptor for the caller to close, or -1. Without privileges, a deleted file can be opened only if it is the
   process's executable, or the process still has a descriptor of it. */
int lc_open_mapped_file(pid_t pid, const lc_mapping *mapping);

#endif
