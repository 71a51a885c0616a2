/* The arithmetic of sampling against libm, and the ledger against plain arrays. */
#include "support/unit.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

#include "agent/heap/block_filter.h"
#include "agent/heap/blocks.h"
#include "agent/heap/ledger.h"
#include "agent/heap/poisson.h"
#include "agent/heap/stack_cache.h"
#include "agent/support/probe.h"
#include "base/memory.h"

enum { INTERVAL = 65536, PAGE = 4096, SITES = 40, BLOCKS = 3000, PAGES = 64 };

TEST(chances_and_gaps_agree_with_libm) {
    uint64_t seed = 1;
    for (int i = 0; i < 10000; i++) {
        uint64_t size = 1 + (random_word(&seed) >> (40 + random_below(&seed, 24))),
                 random = random_word(&seed) >> i % 60;
        assert_float_equal(lc_sampling_probability(size, INTERVAL) / -expm1(-(double)size / INTERVAL), 1, 1e-6);
        assert_true(fabs((double)lc_next_gap(random, INTERVAL) + log((double)(random | 1) * 0x1p-64) * INTERVAL) < 1.1);
    }
}

TEST(estimates_are_unbiased_for_sizes_that_take_turns) {
    static const uint64_t sizes[] = {24, 4000, INTERVAL, 5 * INTERVAL};
    static const int repeats[] = {2000, 20, 1, 1};
    uint64_t seed = 2;
    double counts[4] = {0};
    int64_t left = lc_next_gap(random_word(&seed), INTERVAL);
    for (int round = 0; round < 20000; round++)
        for (int kind = 0; kind < 4; kind++)
            for (int i = 0; i < repeats[kind]; i++) {
                if ((left -= (int64_t)sizes[kind]) > 0) continue;
                counts[kind] += 1 / lc_sampling_probability(sizes[kind], INTERVAL);
                left = lc_next_gap(random_word(&seed), INTERVAL);
            }
    for (int kind = 0; kind < 4; kind++) assert_float_equal(counts[kind] / 20000 / repeats[kind], 1, 0.03);
}

/* They stand for threads. */
static lc_ledger ledgers[3];
static int pending_count;

/* Sites 1 to SITES, which are also the rows of the first ledger. */
static void start_afresh(void) {
    for (size_t i = 0; i < LC_COUNT_OF(ledgers); i++) lc_ledger_clear(&ledgers[i], false);
    lc_ledgers_forget_shared(false);
    for (uint32_t site = 1; site <= SITES; site++) {
        assert_int_equal(lc_ledger_row_of_hash(ledgers, 2 * site, 0, &(bool){false}), site);
        assert_int_equal(lc_ledger_site_in(ledgers, site), site);
    }
}

typedef struct {
    lc_site_entry blocks[BLOCKS];
    uint32_t pages[PAGES]; /* the site of each */
    int64_t live[SITES + 1], at_peak[SITES + 1], peak;
} truth;

static void act(lc_ledger *ledger, truth *plain, uint64_t *seed, unsigned freeing_percent) {
    uint32_t site = 1 + random_below(seed, SITES), at = random_below(seed, random_below(seed, 2) ? BLOCKS : 3);
    uint32_t row = lc_ledger_row_of_site(ledger, site);
    bool frees = random_below(seed, 100) < freeing_percent;
    if (random_below(seed, 10)) {
        lc_site_entry *block = &plain->blocks[at];
        bool was_live = block->key;
        plain->live[block->site] -= block->bytes;
        const void *address = lc_pointer_to(16 + 16 * at);
        /* As realloc does it, or as free does. */
        if (frees && (site % 2 || lc_free_needs_ledger(address))) {
            lc_site_entry ended = lc_blocks_take_pending(16 + 16 * at);
            assert_int_equal((ended.key ? ended : lc_ledger_end_block(ledger, 16 + 16 * at)).bytes, block->bytes);
        }
        /* A free that has no hook is only noticed for a block that has been filed. */
        for (size_t i = 0; !frees && was_live && i < LC_COUNT_OF(ledgers); i++)
            if (ledgers[i].credit.pending == 16 + 16 * at) lc_ledger_commit_newest(&ledgers[i], true);
        *block = frees ? (lc_site_entry){0} : lc_site_entry_of(16 + 16 * at, site, random_below(seed, 5000));
        if (!frees && was_live) lc_ledger_start_block(ledger, row, block->key, block->bytes);
        bool is_counted = frees || was_live ||
                          (!lc_is_only_thread() && lc_ledger_count_on_credit(ledger, row, block->key, block->bytes));
        pending_count += is_counted && !frees && !was_live;
        if (!is_counted) lc_ledger_start_exact_block(ledger, row, block->key, block->bytes);
        plain->live[block->site] += block->bytes;
    } else {
        uint32_t first = at % PAGES, count = 1 + random_below(seed, PAGES - first);
        for (uint32_t page = first; page < first + count; page++) {
            plain->live[plain->pages[page]] -= PAGE;
            plain->live[plain->pages[page] = frees ? 0 : site] += PAGE;
        }
        if (frees)
            lc_ledger_unmap(ledger, first * PAGE, count * PAGE - 1);
        else
            lc_ledger_map(ledger, row, first * PAGE, count * PAGE);
    }
    int64_t total = 0;
    for (int each = 1; each <= SITES; each++) total += plain->live[each];
    if (total > plain->peak) memcpy(plain->at_peak, plain->live, sizeof plain->live), plain->peak = total;
}

TEST(the_updates_adds_up_to_what_is_live_now_and_was_at_the_peak) {
    for (uint64_t seed = 1, round = 0; round < 20; round++) {
        start_afresh();
        static truth plain;
        plain = (truth){0};
        int64_t live[SITES + 1] = {0}, at_peak[SITES + 1] = {0};
        for (int slice = 0; slice < 100; slice++) {
            unsigned freeing_percent = random_below(&seed, 100);
            for (uint32_t left = random_below(&seed, 400); left; left--)
                act(&ledgers[random_below(&seed, LC_COUNT_OF(ledgers))], &plain, &seed, freeing_percent);
            for (size_t i = 0; i < LC_COUNT_OF(ledgers); i++) lc_ledger_commit_newest(&ledgers[i], true);
            for (lc_ledger *ledger = ledgers; ledger < ledgers + LC_COUNT_OF(ledgers); ledger++)
                for (lc_wire_heap_change row; lc_ledger_updates(ledger) && lc_ledger_take_updates(ledger, &row, 1);)
                    live[row.site] += row.live, at_peak[row.site] += row.at_peak;
            assert_memory_equal(live + 1, plain.live + 1, SITES * sizeof *live);
            assert_memory_equal(at_peak + 1, plain.at_peak + 1, SITES * sizeof *live);
        }
    }
}

static void *do_nothing(void *argument) {
    return argument;
}

/* Once a process has had a second thread, the ledgers work on credit. */
TEST(it_adds_up_just_as_exactly_with_threads) {
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, do_nothing, NULL), 0);
    pthread_join(thread, NULL);
    assert_false(lc_is_only_thread());
    the_updates_adds_up_to_what_is_live_now_and_was_at_the_peak(NULL);
    assert_true(pending_count > 10000);
}

TEST(quick_counts_reach_the_updates_of_their_own_sites) {
    start_afresh();
    uint64_t seed = 3, quick = 0;
    int64_t untold_bytes[SITES + 1] = {0}, untold_count[SITES + 1] = {0};
    lc_ledger_start_block(ledgers, 1, 32, 9000);
    lc_ledger_end_block(ledgers, 32);
    for (uint32_t site = 1, left = 20000; left--;) {
        if (!random_below(&seed, 4)) site = 1 + random_below(&seed, SITES);
        uint32_t bytes = random_below(&seed, 100);
        if (lc_ledger_count_quickly(ledgers, site, 16, bytes))
            quick++;
        else
            lc_ledger_count(ledgers, site, bytes, 1);
        assert_false(lc_free_needs_ledger(lc_pointer_to(16)));
        untold_bytes[site] += bytes, untold_count[site]++;
        if (left % 500) continue;
        for (lc_wire_heap_change row; lc_ledger_updates(ledgers) && lc_ledger_take_updates(ledgers, &row, 1);)
            untold_bytes[row.site] -= (int64_t)row.bytes, untold_count[row.site] -= (int64_t)row.count;
        for (int each = 1; each <= SITES; each++) assert_true(!untold_bytes[each] && !untold_count[each]);
    }
    assert_true(quick > 10000);
}

TEST(a_block_whose_end_was_missed_ends_with_the_next_at_its_address) {
    start_afresh();
    lc_ledger_start_block(ledgers, 1, 32, 9000);
    lc_ledger_end_block(ledgers, 32);
    for (int i = 0; i < 2; i++) lc_ledger_start_exact_block(ledgers, 1, 16, 100);
    if (lc_free_needs_ledger(lc_pointer_to(16))) lc_ledger_end_block(ledgers, 16);
    lc_ledger_commit_newest(ledgers, true);
    lc_wire_heap_change row;
    assert_int_equal(lc_ledger_take_updates(ledgers, &row, lc_ledger_updates(ledgers)), 1);
    assert_int_equal(row.live, 0);
}

TEST(a_stack_is_known_again_only_while_every_return_address_is_in_place) {
    static lc_stack_cache cache;
    uint64_t stack[] = {0, 0x1001, 7, 7, 0x2001, 0x3001}, frames[] = {0x1000, 0x2000, 0x3000};
    uint64_t stack_pointers[] = {(uintptr_t)&stack[2], (uintptr_t)&stack[5], (uintptr_t)&stack[6]};
    lc_stack_cache_key key = {&stack[1], 0x1001, 42};
    lc_stack_cache_keep(&cache, key, frames, stack_pointers, 3, 9);
    stack[2]++;
    assert_int_equal(lc_stack_cache_find(&cache, key), 9);
    assert_int_equal(lc_stack_cache_find(&cache, (lc_stack_cache_key){&stack[1], 0x1001, 43}), 0);
    assert_int_equal(lc_stack_cache_find(&cache, (lc_stack_cache_key){&stack[1], 0x1006, 42}), 0);
    stack[5]++;
    assert_int_equal(lc_stack_cache_find(&cache, key), 0);
    lc_stack_cache_keep(&cache, key, frames, stack_pointers, 3, 10);
    assert_int_equal(lc_stack_cache_find(&cache, key), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chances_and_gaps_agree_with_libm),
        cmocka_unit_test(estimates_are_unbiased_for_sizes_that_take_turns),
        cmocka_unit_test(the_updates_adds_up_to_what_is_live_now_and_was_at_the_peak),
        cmocka_unit_test(quick_counts_reach_the_updates_of_their_own_sites),
        cmocka_unit_test(a_block_whose_end_was_missed_ends_with_the_next_at_its_address),
        cmocka_unit_test(a_stack_is_known_again_only_while_every_return_address_is_in_place),
        cmocka_unit_test(it_adds_up_just_as_exactly_with_threads), /* last: there is no way back to one thread */
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
