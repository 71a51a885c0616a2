#include "agent/heap/pages.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "agent/support/probe.h"

bool lc_pages_reserve(lc_pages *pages, size_t size) {
    if (size <= pages->size) return true;
    bool is_mapped = pages->size >= LC_PAGE;
    size_t grown = is_mapped ? pages->size : LC_PAGE;
    int saved = errno;
    while (grown < size) grown *= 2;
    void *start = is_mapped ? mremap(pages->start, pages->size, grown, MREMAP_MAYMOVE)
                            : mmap(NULL, grown, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    errno = saved;
    if (start == MAP_FAILED) return false;
    if (!is_mapped && pages->size) memcpy(start, pages->start, pages->size);
    if (!is_mapped) munlock(start, grown); /* after mlockall they would count against the program's limit */
    /* A child of fork starts a ledger of its own. */
    madvise(start, grown, MADV_DONTFORK);
    *pages = (lc_pages){start, grown};
    return true;
}

void lc_pages_free(lc_pages *pages) {
    if (pages->size >= LC_PAGE) munmap(pages->start, pages->size);
    *pages = (lc_pages){0};
}
