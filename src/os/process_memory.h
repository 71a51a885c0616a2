/* The memory of another process, read while it runs. This needs the right to trace it. */
#ifndef LC_OS_PROCESS_MEMORY_H
#define LC_OS_PROCESS_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

/* All of the bytes, or false with the cause in errno: ESRCH if the process is gone, EPERM if it may not be read, and
   EFAULT if part of the range is not mapped. */
bool lc_read_memory(pid_t pid, uint64_t address, void *bytes, size_t length);

/* The bytes up to the first page that is not mapped. Returns how many, with errno set as above if they are too few. */
size_t lc_read_some_memory(pid_t pid, uint64_t address, void *bytes, size_t length);

/* Turns the errno of a failed read into a message that names the setting which refuses it. */
void lc_explain_unreadable_process(pid_t pid, int cause, lc_error *error);

#endif
