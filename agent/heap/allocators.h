/* Telling an allocator's own mappings from the program's. An allocator reserves far more than it hands out, and the
   blocks in that memory are counted one by one. It may be a library, or be linked into anything, under any names. */
#ifndef LC_AGENT_HEAP_ALLOCATORS_H
#define LC_AGENT_HEAP_ALLOCATORS_H

#include <stdbool.h>

/* For a call of mmap with these flags that returns to `caller`. It takes no lock, since the caller may hold the
   allocator's, and keeps errno. The first call from each place reads that file's symbols. */
bool lc_is_allocators_mapping(const void *caller, int flags);

#endif
