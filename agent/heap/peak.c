#include "agent/heap/peak.h"

#include "base/memory.h"

/* Threads beyond the most get no credit, and use the spare room for everything. */
enum {
    MOST_BORROWERS = 4096,
    WORD_BITS = 64,
    LEAST_CREDIT_LIMIT = 2 * LC_LARGEST_PENDING,
    CREDIT_LIMITS_IN_PEAK = 1024
};
/* Busy threads take new credit as fast as it is called in. */
enum { MOST_CALLS_FOR_CREDIT = 3 };

lc_word_pair lc_heap_room;
static lc_credit *_Atomic borrowers[MOST_BORROWERS];
static _Atomic uint32_t borrower_count;
/* A bit for each borrower that may have credit. */
static _Alignas(64) _Atomic uint64_t listed[MOST_BORROWERS / WORD_BITS];

static int64_t credit_limit(void) {
    return LC_MAX(lc_heap_peak() / CREDIT_LIMITS_IN_PEAK, (int64_t)LEAST_CREDIT_LIMIT);
}

static void set_room_alone(int64_t spare) {
    if (spare < 0) atomic_store_explicit(&lc_heap_room.first, lc_heap_peak() - spare, memory_order_relaxed);
    atomic_store_explicit(&lc_heap_room.second, LC_MAX(spare, (int64_t)0), memory_order_relaxed);
}

static void add_to_spare(int64_t bytes) {
    if (bytes) atomic_fetch_add(&lc_heap_room.second, bytes);
}

/* Returns whether any thread was listed. */
static bool call_in_credit(lc_credit *own, lc_pending_counter *count_pending) {
    bool found = false;
    for (uint32_t word = 0; word * WORD_BITS < LC_MIN(borrower_count, (uint32_t)MOST_BORROWERS); word++) {
        for (uint64_t bits = listed[word]; bits; bits &= bits - 1) {
            int bit = __builtin_ctzll(bits);
            listed[word] &= ~(UINT64_C(1) << bit);
            lc_credit *other = borrowers[word * WORD_BITS + bit];
            int64_t had = atomic_exchange(&other->bytes_and_one, 0);
            uint64_t pending = other->pending;
            add_to_spare((had ? had - 1 : 0) - (pending ? count_pending(own, pending) : 0));
            found = true;
        }
    }
    return found;
}

/* For one that is not listed, and so has no credit. */
static bool enlist(lc_credit *credit, int64_t bytes) {
    if (!credit->number) {
        uint32_t number = ++borrower_count;
        if (number <= MOST_BORROWERS) borrowers[number - 1] = credit;
        credit->number = number;
    }
    if (credit->number > MOST_BORROWERS) return false;
    credit->bytes_and_one = bytes + 1;
    listed[(credit->number - 1) / WORD_BITS] |= UINT64_C(1) << (credit->number - 1) % WORD_BITS;
    return true;
}

static void lend(lc_credit *credit, int64_t bytes) {
    for (int64_t had = credit->bytes_and_one; had;)
        if (atomic_compare_exchange_weak(&credit->bytes_and_one, &had, had + bytes)) return;
    if (!enlist(credit, bytes)) add_to_spare(bytes);
}

/* Far below the peak it borrows some more, so that a thread that only allocates seldom comes here. */
static __attribute__((noinline)) void take_from_spare(lc_credit *credit, int64_t bytes,
                                                      lc_pending_counter *count_pending) {
    for (int calls = 0;;) {
        int64_t peak = lc_heap_peak(), spare = lc_heap_room.second, left = spare - bytes;
        if (left < 0 && calls++ < MOST_CALLS_FOR_CREDIT && call_in_credit(credit, count_pending)) continue;
        int64_t extra = left > 4 * credit_limit() ? credit_limit() / 2 : 0;
        if (!lc_replace_pair(&lc_heap_room, peak, spare, left < 0 ? peak - left : peak, left < 0 ? 0 : left - extra))
            continue;
        if (extra) lend(credit, extra);
        return;
    }
}

void lc_heap_grows(lc_credit *credit, int64_t bytes, lc_pending_counter *count_pending) {
    if (lc_is_only_thread()) {
        set_room_alone(lc_spare_room() - bytes);
        return;
    }
    int64_t had = atomic_load_explicit(&credit->bytes_and_one, memory_order_relaxed);
    if (had <= bytes || !atomic_compare_exchange_strong(&credit->bytes_and_one, &had, had - bytes))
        take_from_spare(credit, bytes, count_pending);
}

void lc_heap_shrinks(lc_credit *credit, int64_t bytes) {
    if (lc_is_only_thread()) {
        set_room_alone(lc_spare_room() + bytes);
        return;
    }
    for (int64_t had = atomic_load_explicit(&credit->bytes_and_one, memory_order_relaxed); had;) {
        int64_t kept = had + bytes <= credit_limit() ? had + bytes : LC_MIN(had, credit_limit() / 2);
        if (!atomic_compare_exchange_weak(&credit->bytes_and_one, &had, kept)) continue;
        add_to_spare(had + bytes - kept);
        return;
    }
    /* These first bytes become spare, so a thread that has just found nobody listed fails to raise the peak. */
    enlist(credit, 0);
    add_to_spare(bytes);
}

void lc_peak_forget(void) {
    for (size_t word = 0; word < LC_COUNT_OF(listed); word++) listed[word] = 0;
    lc_heap_room.first = lc_heap_room.second = 0;
}
