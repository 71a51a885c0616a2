/* Feeds bytes to Tracy's decoder and on into a profile, with no socket. */
#ifndef LC_TESTS_TRACY_H
#define LC_TESTS_TRACY_H

#include <lz4.h>

#include "record/tracy/importer.h"

/* Adds one block, which may refer back to the bytes of earlier ones. */
static inline void add_tracy_block(lc_buffer *wire, LZ4_stream_t *packer, const char *items, size_t length) {
    int room = LZ4_compressBound((int)length);
    LC_RESERVE(*wire, wire->count + 4 + (size_t)room);
    int size = LZ4_compress_fast_continue(packer, items, wire->items + wire->count + 4, (int)length, room, 1);
    memcpy(wire->items + wire->count, &size, 4);
    wire->count += 4 + (size_t)size;
}

/* The bytes arrive `piece` at a time, and a tick is a ns. The caller frees the profile. */
static inline lc_profile *capture_tracy(uint32_t version, const char *bytes, size_t length, size_t piece) {
    lc_profile *profile = lc_profile_new();
    lc_zone_builder *zones = lc_zone_builder_new(profile, &profile->samples, "");
    lc_tracy_importer *importer = lc_tracy_importer_new(profile, &profile->samples, zones, "", true);
    lc_tracy_batch batch = {.stream = lc_tracy_stream_new(&(lc_tracy_welcome){.version = version, .program = "julia"}),
                            .scale = {.tick_length = 1, .latest = LC_LATEST_SPAN / 2}};
    for (size_t at = 0; !batch.is_last; at += piece) {
        batch.is_last = length - at <= piece;
        lc_tracy_stream_add(batch.stream, bytes + at, LC_MIN(piece, length - at));
        batch.events = lc_tracy_stream_take(batch.stream, batch.is_last);
        lc_tracy_importer_add(importer, &batch);
    }
    lc_zone_builder_close(zones, lc_tracy_importer_close(importer), 0);
    return profile;
}

/* For any bytes: the first chooses the protocol, and whether the rest are items or blocks. */
static inline lc_profile *capture_any_tracy(const char *bytes, size_t length) {
    unsigned choice = (unsigned char)*bytes;
    uint32_t version = lc_tracy_versions[choice % 7];
    if (choice >= 192) return capture_tracy(version, bytes + 1, length - 1, 100);
    lc_buffer wire = {0};
    LZ4_stream_t packer;
    add_tracy_block(&wire, LZ4_initStream(&packer, sizeof packer), bytes + 1, length - 1);
    lc_profile *profile = capture_tracy(version, wire.items, wire.count, 100);
    LC_ARRAY_FREE(wire);
    return profile;
}

#endif
