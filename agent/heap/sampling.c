#include "agent/heap/sampling.h"

#include <sys/mman.h>

#include "agent/heap/poisson.h"
#include "base/hash.h"
#include "os/clock.h"

/* Left to us, a process's first allocations are all recorded, so that a short call gets an exact answer. The interval
   then doubles up to one at which the estimate for 100 MB has a standard error of 2.5%. */
enum { EXACT_AT_FIRST = 2048, FIRST_INTERVAL = 64, SAMPLES_FOR_EACH_DOUBLING = 256, DOUBLINGS = 10 };

lc_heap_sampling_state lc_heap_sampling;
static lc_allocation_settings settings;
static uint32_t last_recording;
static _Atomic uint32_t samples_taken;

void lc_heap_sampling_begin(const lc_allocation_settings *wanted) {
    settings = *wanted;
    samples_taken = 0;
    if (settings.by_count && settings.rate == 0) settings.wanted = false;
    if (settings.wanted) madvise(&lc_heap_sampling, sizeof lc_heap_sampling, MADV_WIPEONFORK);
    lc_heap_sampling_resume();
}

void lc_heap_sampling_resume(void) {
    lc_heap_sampling.is_exact = settings.wanted && lc_allocations_are_exact(&settings);
    lc_heap_sampling.recording = settings.wanted ? ++last_recording : 0;
}

void lc_heap_sampling_end(void) {
    settings.wanted = false;
    lc_heap_sampling.recording = 0;
    lc_heap_sampling.is_exact = false;
}

static uint64_t next_interval(void) {
    if (settings.interval) return settings.interval;
    uint32_t taken = samples_taken;
    if (taken >= EXACT_AT_FIRST + DOUBLINGS * SAMPLES_FOR_EACH_DOUBLING) return (uint64_t)FIRST_INTERVAL << DOUBLINGS;
    samples_taken++;
    return taken < EXACT_AT_FIRST ? 1
                                  : (uint64_t)FIRST_INTERVAL << (taken - EXACT_AT_FIRST) / SAMPLES_FOR_EACH_DOUBLING;
}

static uint64_t next_random(lc_countdown *countdown) {
    return lc_hash_word(countdown->random += 0x9e3779b97f4a7c15U);
}

static void draw(lc_countdown *countdown) {
    countdown->interval = next_interval();
    countdown->bytes_left = lc_next_gap(next_random(countdown), countdown->interval);
}

double lc_countdown_ran_out(lc_countdown *countdown, size_t size) {
    uint32_t current = lc_heap_sampling.recording;
    if (!current || lc_heap_sampling.is_exact) {
        countdown->recording = current;
        countdown->bytes_left = current ? 0 : INT64_MAX;
        return current != 0;
    }
    if (countdown->recording != current) {
        countdown->recording = current;
        countdown->random = (uint64_t)lc_now() ^ (uintptr_t)countdown;
        draw(countdown);
        if (!lc_countdown_spend(countdown, size)) return 0;
    }
    if (settings.by_count) {
        countdown->bytes_left = 0;
        return (double)next_random(countdown) * 0x1p-64 < settings.rate ? settings.rate : 0;
    }
    double probability = lc_sampling_probability(size, countdown->interval);
    draw(countdown);
    return probability;
}
