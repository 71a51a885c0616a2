#include "record/transport/validate.h"

#include <string.h>

#include "wire/communication.h"
#include "wire/gpu.h"
#include "wire/heap.h"
#include "wire/locks.h"
#include "wire/method.h"
#include "wire/moved_lines.h"
#include "wire/place.h"
#include "wire/zones.h"

static bool ends_in_text(const void *record, size_t size, size_t text_offset) {
    return size > text_offset && memchr((const char *)record + text_offset, 0, size - text_offset);
}

static bool is_zone_kind(const lc_wire_zone_kind *kind, size_t size) {
    size_t at = offsetof(lc_wire_zone_kind, texts);
    for (int texts = 0; texts < 3; texts++, at += strlen((const char *)kind + at) + 1)
        if (!ends_in_text(kind, size, at)) return false;
    return kind->kind <= LC_MOST_ZONE_KINDS && kind->frame_count <= LC_ZONE_FRAMES;
}

bool lc_record_is_well_formed(const void *record, size_t size) {
    if (size < sizeof(lc_wire_head)) return false;
    const lc_wire_communication *call = record;
    const lc_wire_code *code = record;
    const lc_wire_code_bytes *part = record;
    const lc_wire_source *source = record;
    const lc_wire_heap *heap = record;
    const lc_wire_locks *locks = record;
    const lc_wire_method *method = record;
    const lc_wire_origin *origin = record;
    const lc_wire_sample *sample = record;
    const lc_wire_moved_lines *moved = record;
    switch (((const lc_wire_head *)record)->type) {
    case LC_WIRE_IMAGE: return ends_in_text(record, size, offsetof(lc_wire_image, command));
    case LC_WIRE_PLACE: return ends_in_text(record, size, offsetof(lc_wire_place, file));
    case LC_WIRE_THREAD: return size >= sizeof(lc_wire_thread);
    case LC_WIRE_THREAD_START: return size >= sizeof(lc_wire_thread_start);
    case LC_WIRE_THREAD_END: return size >= sizeof(lc_wire_thread_end);
    case LC_WIRE_READ_TEST: return size >= sizeof(lc_wire_read_test);
    case LC_WIRE_STOPPED: return size >= sizeof(lc_wire_stopped);
    case LC_WIRE_CODE:
        return ends_in_text(record, size, offsetof(lc_wire_code, path)) && code->start < code->end &&
               code->build_id_length <= LC_MAX_BUILD_ID && code->byte_count <= LC_LARGEST_IMAGE;
    case LC_WIRE_CODE_BYTES: return size >= sizeof *part && part->length <= size - sizeof *part;
    case LC_WIRE_SOURCE: return size >= sizeof *source && ends_in_text(record, size, sizeof *source + source->length);
    case LC_WIRE_ORIGIN: return size >= sizeof *origin && origin->count * sizeof(uint64_t) <= size - sizeof *origin;
    case LC_WIRE_HEAP: return size >= sizeof *heap && heap->count * sizeof *heap->changes <= size - sizeof *heap;
    case LC_WIRE_SAMPLE: return size >= sizeof *sample && sample->added * sizeof(uint64_t) <= size - sizeof *sample;
    case LC_WIRE_EVALUATED: return ends_in_text(record, size, offsetof(lc_wire_evaluated, path));
    case LC_WIRE_ZONE_KIND: return is_zone_kind(record, size);
    case LC_WIRE_RANGE: return size >= sizeof(lc_wire_range);
    case LC_WIRE_METHOD:
        return size >= sizeof *method && method->line_count * sizeof *method->lines <= size - sizeof *method;
    case LC_WIRE_MOVED_LINES:
        return size >= sizeof *moved && moved->count * sizeof *moved->pairs <= size - sizeof *moved;
    case LC_WIRE_COMMUNICATION:
        return size >= sizeof *call && call->range_count * sizeof *call->peers <= size - sizeof *call;
    case LC_WIRE_LOCKS: return size >= sizeof *locks && locks->state.count <= LC_MOST_HELD_LOCKS;
    case LC_WIRE_LANE: return size >= sizeof(lc_wire_lane);
    case LC_WIRE_GPU_WORK: return ends_in_text(record, size, offsetof(lc_wire_gpu_work, name));
    case LC_WIRE_MEASURED: return true;
    case LC_WIRE_FINDING: return size >= sizeof(lc_wire_finding);
    default: return false;
    }
}
