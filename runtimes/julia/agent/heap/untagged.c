#include "runtimes/julia/agent/heap/untagged.h"

#include "agent/heap/sampling.h"
#include "agent/sample/threads.h"
#include "wire/heap.h"

/* A thread has at most one waiting. */
enum { PLACES = 512, CACHE_LINE = 64 };

struct lc_untagged {
    _Alignas(CACHE_LINE) const void *_Atomic object; /* NULL while it is free; `places` while someone is using it */
    lc_allocation allocation;
    uint32_t recording;
};

static lc_untagged places[PLACES];

static bool claim(lc_untagged *place, const void *expected) {
    return atomic_compare_exchange_strong(&place->object, &expected, places);
}

lc_untagged *lc_untagged_keep(const void *object, lc_allocation allocation) {
    uint32_t recording = lc_heap_sampling.recording;
    allocation.type = LC_TYPE_UNKNOWN;
    allocation.site = lc_allocation_site(allocation.type);
    if (!allocation.site) return NULL;
    for (uint32_t i = 0, first = lc_own_tid(); i < PLACES; i++) {
        lc_untagged *place = &places[(first + i) % PLACES];
        if (!claim(place, NULL)) continue;
        place->allocation = allocation;
        place->recording = recording;
        atomic_store_explicit(&place->object, object, memory_order_release);
        return place;
    }
    lc_note_allocation(&allocation);
    return NULL;
}

void lc_untagged_count(lc_untagged *place, const void *object) {
    if (!claim(place, object)) return;
    if (place->recording == lc_heap_sampling.recording) {
        place->allocation.type = lc_julia_tag_of(object);
        lc_note_allocation(&place->allocation);
    }
    atomic_store_explicit(&place->object, NULL, memory_order_release);
}

void lc_untagged_count_all(void) {
    for (lc_untagged *place = places; place < places + PLACES; place++) {
        const void *object = place->object;
        if (object && object != places) lc_untagged_count(place, object);
    }
}
