#include "agent/sample/places.h"

#include <string.h>

#include "agent/support/channel.h"
#include "agent/support/probe.h"
#include "base/hash.h"

enum { SLOTS = 1 << 12 };

/* A place that has lost its slot to another is only announced again. */
static _Atomic uint64_t announced[SLOTS];

/* 0 if no text ends in time. */
static size_t readable_length(uint64_t text) {
    for (uint64_t at = text; at - text < PATH_MAX && lc_is_readable(at, 1); at = lc_page_of(at) + LC_PAGE) {
        const char *end = memchr(lc_pointer_to(at), '\0', lc_page_of(at) + LC_PAGE - at);
        if (end) return (uintptr_t)end - text;
    }
    return 0;
}

uint64_t lc_place_address(const lc_agent_thread *thread, lc_runtime_id runtime, const lc_place *place) {
    uint64_t address =
        lc_hash_word(lc_hash_bytes(place, sizeof *place) + thread->image + ((uint64_t)runtime << 32)) | LC_PLACE_BIT;
    if (announced[address % SLOTS] == address) return address;
    size_t length = readable_length(place->file);
    lc_wire_place *record = lc_channel_reserve(LC_WIRE_PLACE, sizeof *record + length + 1, thread->tid);
    if (!record) return 0;
    *record =
        (lc_wire_place){record->head, address, place->outer, place->owner, runtime, (uint16_t)place->kind, place->line};
    if (length) memcpy(record->file, lc_pointer_to(place->file), length);
    record->file[length] = '\0';
    lc_channel_send(record);
    announced[address % SLOTS] = address;
    return address;
}
