#include "format/common/protobuf.h"

static bool read_number(const uint8_t *bytes, size_t length, size_t *at, uint64_t *number) {
    *number = 0;
    for (int shift = 0; *at < length && shift < 64; shift += 7) {
        *number |= (uint64_t)(bytes[*at] & 0x7f) << shift;
        if (bytes[(*at)++] < 0x80) return true;
    }
    return false;
}

bool lc_protobuf_next(const uint8_t *bytes, size_t length, lc_protobuf_record *it) {
    size_t at = it->start = it->end;
    uint64_t tag, size = 0;
    bool whole = read_number(bytes, length, &at, &tag);
    it->field = tag >> 3;
    it->wire = tag & 7;
    if (it->wire == LC_PROTOBUF_NUMBER || it->wire == LC_PROTOBUF_BYTES)
        whole = whole && read_number(bytes, length, &at, &size);
    else if (it->wire != LC_PROTOBUF_8_BYTES && it->wire != LC_PROTOBUF_4_BYTES)
        return false;
    if (it->wire != LC_PROTOBUF_BYTES)
        size = it->wire == LC_PROTOBUF_8_BYTES ? 8 : it->wire == LC_PROTOBUF_4_BYTES ? 4 : 0;
    if (!it->field || (!whole && at < length)) return false;
    it->body = at;
    it->end = whole && size <= length - at ? at + size : length + 1;
    return it->end <= length;
}

static void *room_alloc(void *data, size_t size) {
    lc_protobuf_scratch *scratch = data;
    size_t words = size / sizeof *scratch->words + 1;
    if (words > LC_COUNT_OF(scratch->words) - scratch->used) return lc_arena_alloc(&scratch->overflow, 1, size);
    scratch->used += words;
    return scratch->words + scratch->used - words;
}

static void room_keep(void *data __attribute__((unused)), void *pointer __attribute__((unused))) {}

void *lc_protobuf_unpack(lc_protobuf_scratch *scratch, const ProtobufCMessageDescriptor *type, const void *bytes,
                         size_t length) {
    scratch->used = 0;
    if (scratch->overflow.newest) lc_arena_free(&scratch->overflow);
    return protobuf_c_message_unpack(type, &(ProtobufCAllocator){room_alloc, room_keep, scratch}, length, bytes);
}
