#include "unwind/index.h"

#include "unwind/eh_frame.h"

static void sift_down(lc_unwind_row *rows, uint32_t parent, uint32_t count) {
    lc_unwind_row row = rows[parent];
    for (uint32_t child; (child = 2 * parent + 1) < count; parent = child) {
        if (child + 1 < count && rows[child + 1].function > rows[child].function) child++;
        if (rows[child].function <= row.function) break;
        rows[parent] = rows[child];
    }
    rows[parent] = row;
}

/* A heap sort, because qsort may allocate. */
static void sort(lc_unwind_row *rows, uint32_t count) {
    for (uint32_t parent = count / 2; parent--;) sift_down(rows, parent, count);
    while (count-- > 1) {
        lc_unwind_row last = rows[0];
        rows[0] = rows[count];
        rows[count] = last;
        sift_down(rows, 0, count);
    }
}

uint32_t lc_unwind_index(const lc_unwind_code *code, lc_unwind_row *rows, uint32_t capacity) {
    lc_byte_cursor entries = lc_byte_cursor_at(&code->tables, code->eh_frame);
    lc_fde fde = {0};
    uint32_t count = 0;
    bool sorted = true;
    for (uint64_t entry; (entry = lc_fde_next(&code->tables, &entries, &fde));) {
        int64_t function = (int64_t)(fde.start - code->eh_frame);
        if (function != (int32_t)function) continue;
        if (count < capacity) {
            rows[count] = (lc_unwind_row){(int32_t)function, (int32_t)(entry - code->eh_frame)};
            if (count && rows[count - 1].function > function) sorted = false;
        }
        count++;
    }
    if (count <= capacity && !sorted) sort(rows, count);
    return count;
}
