#include "record/build/backlog.h"

#include <string.h>

#include "wire/gpu.h"
#include "wire/heap.h"
#include "wire/locks.h"
#include "wire/zones.h"

/* Past this, the oldest samples go on with the names that they have. */
enum { LARGEST_BACKLOG = 32 << 20 };

/* Of a record that can wait, or else 0. */
static size_t size_of(const lc_wire_head *record) {
    const lc_wire_sample *sample = (const void *)record;
    const lc_wire_heap *heap = (const void *)record;
    switch (record->type) {
    case LC_WIRE_SAMPLE: return lc_wire_sample_size(sample->added, sample->register_count);
    case LC_WIRE_HEAP: return sizeof *heap + heap->count * sizeof *heap->changes;
    case LC_WIRE_EVENTS: return sizeof(lc_wire_events) + ((const lc_wire_events *)record)->count * sizeof(uint64_t);
    case LC_WIRE_LOCKS: return sizeof(lc_wire_locks);
    case LC_WIRE_RANGE: return sizeof(lc_wire_range);
    case LC_WIRE_GPU_WORK: return sizeof(lc_wire_gpu_work) + strlen(((const lc_wire_gpu_work *)record)->name) + 1;
    case LC_WIRE_THREAD_END: return sizeof(lc_wire_thread_end);
    default: return 0;
    }
}

static size_t aligned(size_t size) {
    return (size + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
}

static bool must_wait(lc_address_space *space, const lc_wire_head *record) {
    return record->type == LC_WIRE_SAMPLE && !lc_address_space_is_ready_for(space, (const void *)record);
}

bool lc_backlog_holds(lc_backlog *backlog, lc_address_space *space, const lc_wire_head *record) {
    size_t size = size_of(record), at = backlog->records.count;
    if (!size || (!at && !must_wait(space, record))) return false;
    LC_EXTEND(backlog->records, at + aligned(size));
    memcpy(backlog->records.items + at, record, size);
    return true;
}

const lc_wire_head *lc_backlog_take(lc_backlog *backlog, lc_address_space *space, bool all) {
    lc_buffer *records = &backlog->records;
    size_t left = records->count - backlog->taken;
    if (!left) {
        LC_ARRAY_FREE(*records);
        *backlog = (lc_backlog){0};
        return NULL;
    }
    if (!backlog->taken && space->generated) lc_jit_symbols_refresh(space->generated);
    const lc_wire_head *record = (const void *)(records->items + backlog->taken);
    if (!must_wait(space, record) || all || left > LARGEST_BACKLOG) {
        backlog->taken += aligned(size_of(record));
        return record;
    }
    memmove(records->items, record, records->count = left);
    backlog->taken = 0;
    return NULL;
}
