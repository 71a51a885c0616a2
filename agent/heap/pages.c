#include "agent/heap/pages.h"

#include <sys/mman.h>

#include "agent/probe.h"

bool lc_pages_reserve(lc_pages *pages, size_t size) {
    if (size <= pages->size) return true;
    size_t grown = pages->size ? pages->size : LC_PAGE;
    while (grown < size) grown *= 2;
    void *start = pages->size ? mremap(pages->start, pages->size, grown, MREMAP_MAYMOVE)
                              : mmap(NULL, grown, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) return false;
    /* A child of fork starts a ledger of its own. */
    madvise(start, grown, MADV_DONTFORK);
    *pages = (lc_pages){start, grown};
    return true;
}

void lc_pages_free(lc_pages *pages) {
    if (pages->size) munmap(pages->start, pages->size);
    *pages = (lc_pages){0};
}
