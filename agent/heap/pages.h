/* Memory for the ledger's tables, straight from the kernel, so that the program's heap stays as it would be. */
#ifndef LC_AGENT_HEAP_PAGES_H
#define LC_AGENT_HEAP_PAGES_H

#include <stdbool.h>
#include <stddef.h>

/* Zeroed while it is empty. It may start as less than a page of its owner's memory, which is left behind as it grows.
 */
typedef struct {
    void *start;
    size_t size;
} lc_pages;

/* Grows them to at least `size` bytes, with zeros. They may move. False, with nothing changed, if there is no memory.
 */
bool lc_pages_reserve(lc_pages *pages, size_t size);
void lc_pages_free(lc_pages *pages);

#endif
