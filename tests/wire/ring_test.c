#include "support/unit.h"

#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "wire/ring.h"

enum { BYTES = 4096, WRITERS = 4, RECORDS = 20000, MOST_WORDS = 40 };

static lc_ring *new_ring(void) {
    lc_ring *ring = mmap(NULL, sizeof *ring + BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(ring, MAP_FAILED);
    lc_ring_init(ring, BYTES);
    return ring;
}

static bool put(lc_ring *ring, uint32_t writer, uint64_t value, size_t words) {
    uint64_t *record = lc_ring_reserve(ring, words * sizeof *record, writer);
    for (size_t i = 0; record && i < words; i++) record[i] = value;
    if (record) lc_ring_commit(record);
    return record;
}

static uint64_t take_whole(lc_ring *ring, const lc_ring_record *record) {
    const uint64_t *words = record->bytes;
    uint64_t value = words[0];
    for (size_t i = 0; i < record->size / sizeof *words; i++) assert_int_equal(words[i], value);
    lc_ring_release(ring, record);
    return value;
}

static pid_t start_writer(lc_ring *ring, uint32_t writer, uint64_t count) {
    pid_t pid = fork();
    if (pid) return pid;
    alarm(100);
    for (uint64_t seed = writer, value = 0; value < count; value++)
        for (size_t words = 1 + random_below(&seed, MOST_WORDS); !put(ring, writer, value, words);) sched_yield();
    _exit(0);
}

TEST(a_full_ring_refuses_and_loses_nothing_that_it_took) {
    lc_ring *ring = new_ring();
    uint64_t count = 0;
    while (put(ring, 1, count, 7)) count++;
    assert_int_equal(count, BYTES / 64);
    assert_int_equal(lc_ring_percent_full(ring), 100);
    lc_ring_record record;
    for (uint64_t expected = 0; expected < count; expected++) {
        assert_int_equal(lc_ring_peek(ring, &record), LC_RING_READY);
        assert_int_equal(take_whole(ring, &record), expected);
    }
    assert_int_equal(lc_ring_peek(ring, &record), LC_RING_EMPTY);
    assert_true(put(ring, 1, 0, 7));
}

TEST(records_of_several_processes_arrive_whole_and_in_order) {
    lc_ring *ring = new_ring();
    uint64_t next[WRITERS] = {0};
    for (uint32_t writer = 0; writer < WRITERS; writer++) start_writer(ring, writer, RECORDS);
    for (size_t taken = 0; taken < (size_t)WRITERS * RECORDS;) {
        lc_ring_record record;
        lc_ring_state found = lc_ring_peek(ring, &record);
        assert_int_not_equal(found, LC_RING_DAMAGED);
        if (found != LC_RING_READY) {
            sched_yield();
            continue;
        }
        assert_int_equal(take_whole(ring, &record), next[record.writer]++);
        taken++;
    }
    while (wait(NULL) > 0) continue;
}

TEST(a_writer_killed_at_any_moment_leaves_the_ring_usable) {
    lc_ring *ring = new_ring();
    uint64_t seed = 7;
    lc_ring_record record;
    for (int round = 0; round < 200; round++) {
        pid_t writer = start_writer(ring, 1, UINT64_MAX);
        for (uint32_t left = random_below(&seed, 100); left;) {
            if (lc_ring_peek(ring, &record) == LC_RING_READY)
                take_whole(ring, &record), left--;
            else
                sched_yield();
        }
        kill(writer, SIGKILL);
        waitpid(writer, NULL, 0);
        for (lc_ring_state found; (found = lc_ring_peek(ring, &record)) != LC_RING_EMPTY;
             lc_ring_release(ring, &record))
            assert_int_not_equal(found, LC_RING_DAMAGED);
        assert_true(put(ring, 2, 42, 3));
        assert_int_equal(lc_ring_peek(ring, &record), LC_RING_READY);
        assert_int_equal(take_whole(ring, &record), 42);
    }
}

TEST(an_unfinished_record_names_its_writer_and_can_be_stepped_over) {
    lc_ring *ring = new_ring();
    assert_non_null(lc_ring_reserve(ring, 24, 77));
    assert_true(put(ring, 1, 5, 1));
    lc_ring_record record;
    assert_int_equal(lc_ring_peek(ring, &record), LC_RING_UNFINISHED);
    assert_int_equal(record.writer, 77);
    lc_ring_release(ring, &record);
    assert_int_equal(lc_ring_peek(ring, &record), LC_RING_READY);
    assert_int_equal(take_whole(ring, &record), 5);
}

TEST(a_ring_that_was_written_over_stops_both_sides) {
    lc_ring *ring = new_ring();
    memset(ring + 1, 0, BYTES);
    lc_ring_record record;
    assert_null(lc_ring_reserve(ring, 8, 1));
    assert_int_equal(lc_ring_peek(ring, &record), LC_RING_DAMAGED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_ring_refuses_and_loses_nothing_that_it_took),
        cmocka_unit_test(records_of_several_processes_arrive_whole_and_in_order),
        cmocka_unit_test(a_writer_killed_at_any_moment_leaves_the_ring_usable),
        cmocka_unit_test(an_unfinished_record_names_its_writer_and_can_be_stepped_over),
        cmocka_unit_test(a_ring_that_was_written_over_stops_both_sides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
