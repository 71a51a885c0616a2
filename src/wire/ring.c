#include "wire/ring.h"

/* A header is: writer in the high half; then the size in words, header included; then one of these. */
enum { FREE, UNFINISHED, READY, PADDING, STATE_BITS = 2, STATE_MASK = 3, WORD = 8 };

static _Atomic uint64_t *word_at(lc_ring *ring, uint64_t position) {
    return (_Atomic uint64_t *)(ring + 1) + (position & (ring->word_count - 1));
}

/* No address, time or small number looks like this. */
static uint64_t free_mark(const lc_ring *ring, uint64_t position) {
    return UINT64_C(0xf5ee51a7c0de0000) ^ position >> __builtin_ctzll(ring->word_count) << STATE_BITS;
}

static uint64_t words_in(uint64_t header) {
    return (uint32_t)header >> STATE_BITS;
}

static uint64_t words_to_end(const lc_ring *ring, uint64_t position) {
    return ring->word_count - (position & (ring->word_count - 1));
}

static void mark_free(lc_ring *ring, uint64_t position, uint64_t words) {
    uint64_t mark = free_mark(ring, position);
    _Atomic uint64_t *word = word_at(ring, position);
    for (uint64_t i = 0; i < words; i++) atomic_store_explicit(&word[i], mark, memory_order_relaxed);
}

void lc_ring_init(lc_ring *ring, size_t bytes) {
    atomic_init(&ring->head, 0);
    atomic_init(&ring->tail, 0);
    ring->word_count = bytes / WORD;
    mark_free(ring, 0, ring->word_count);
}

void *lc_ring_reserve(lc_ring *ring, size_t bytes, uint32_t writer) {
    if (bytes > LC_RING_LARGEST_RECORD) return NULL;
    uint64_t wanted = 1 + (bytes + WORD - 1) / WORD;
    for (;;) {
        uint64_t head = atomic_load(&ring->head), to_end = words_to_end(ring, head);
        bool fits = wanted <= to_end;
        uint64_t words = fits ? wanted : to_end;
        if (head + words + (fits ? 0 : wanted) > atomic_load(&ring->tail) + ring->word_count) return NULL;
        uint64_t header = (uint64_t)writer << 32 | words << STATE_BITS | (fits ? UNFINISHED : PADDING);
        uint64_t found = free_mark(ring, head);
        _Atomic uint64_t *word = word_at(ring, head);
        bool claimed = atomic_compare_exchange_strong(word, &found, header);
        if (!claimed && ((found & STATE_MASK) == FREE || !words_in(found))) {
            if (atomic_load(&ring->head) == head) return NULL; /* damaged */
            continue;
        }
        /* Whoever claimed it may have been stopped before this step, so anyone takes it. */
        uint64_t expected = head;
        atomic_compare_exchange_strong(&ring->head, &expected, head + words_in(claimed ? header : found));
        if (claimed && fits) return (void *)(word + 1);
    }
}

void lc_ring_commit(void *record) {
    _Atomic uint64_t *header = (_Atomic uint64_t *)record - 1;
    uint64_t unfinished = atomic_load_explicit(header, memory_order_relaxed);
    atomic_store_explicit(header, unfinished - UNFINISHED + READY, memory_order_release);
}

unsigned lc_ring_percent_full(const lc_ring *ring) {
    uint64_t tail = atomic_load(&ring->tail), used = atomic_load(&ring->head) - tail;
    return used >= ring->word_count ? 100 : (unsigned)(100 * used / ring->word_count);
}

static void free_oldest(lc_ring *ring, uint64_t words) {
    uint64_t tail = atomic_load_explicit(&ring->tail, memory_order_relaxed), head = tail;
    /* The head must be past a record before its header goes, or no writer could tell how far to move it. */
    if (atomic_load(&ring->head) == tail) atomic_compare_exchange_strong(&ring->head, &head, tail + words);
    mark_free(ring, tail + ring->word_count, words);
    atomic_store_explicit(&ring->tail, tail + words, memory_order_release);
}

lc_ring_state lc_ring_peek(lc_ring *ring, lc_ring_record *record) {
    for (;;) {
        uint64_t tail = atomic_load_explicit(&ring->tail, memory_order_relaxed);
        _Atomic uint64_t *word = word_at(ring, tail);
        uint64_t header = atomic_load_explicit(word, memory_order_acquire), words = words_in(header);
        if (header == free_mark(ring, tail)) return LC_RING_EMPTY;
        if ((header & STATE_MASK) == FREE || !words || words > words_to_end(ring, tail)) return LC_RING_DAMAGED;
        if ((header & STATE_MASK) == PADDING) {
            free_oldest(ring, words);
            continue;
        }
        *record = (lc_ring_record){(const void *)(word + 1), (words - 1) * WORD, (uint32_t)(header >> 32)};
        return (header & STATE_MASK) == READY ? LC_RING_READY : LC_RING_UNFINISHED;
    }
}

void lc_ring_release(lc_ring *ring, const lc_ring_record *record) {
    free_oldest(ring, record->size / WORD + 1);
}
