#include "base/array.h"

#include <string.h>

void *lc_array_grow(void *items, size_t *capacity, size_t wanted, size_t size) {
    *capacity = LC_MAX(wanted, LC_MAX(*capacity + *capacity / 2, (size_t)8));
    return lc_resize(items, *capacity, size);
}

void lc_array_zero_up_to(void *items, size_t *count, size_t wanted, size_t size) {
    if (wanted <= *count) return;
    memset((char *)items + *count * size, 0, (wanted - *count) * size);
    *count = wanted;
}
