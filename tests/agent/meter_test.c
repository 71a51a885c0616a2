/* The meter against a simulated kernel, in which the truth is known. */
#include "support/unit.h"

#include "agent/meter.h"
#include "wire/pace.h"

enum { STEP = 10000, MS = 1000000, TICK = 4 * MS };

typedef struct {
    int64_t period, life, cost;
    int64_t perf_from;            /* or 0 for none */
    int64_t user_run, kernel_run; /* the thread takes turns, each up to twice this long */
    int64_t nap;                  /* after each turn, it sleeps up to twice this long */
    int64_t tick;                 /* or 0 for TICK */
} scenario;

typedef struct {
    double weighed[2], truth[2]; /* in user code, in the kernel */
    double samples, signals, readings;
} tally;

static int64_t clock_given(int64_t guess, int64_t now, tally *total) {
    total->signals++;
    total->readings += !guess;
    return guess ? guess : now;
}

static void live(const scenario *thread, uint64_t *seed, tally *total) {
    int64_t tick = thread->tick ? thread->tick : TICK, interval = lc_perf_interval(thread->period, tick);
    lc_meter meter = lc_meter_start(thread->period, tick, 0);
    int64_t wall = (int64_t)random_below(seed, tick / STEP) * STEP, turn_ends = 0;
    bool in_kernel = true;
    for (int64_t now = STEP; now <= thread->life; now += STEP, wall += STEP) {
        if (now > turn_ends) {
            in_kernel = !in_kernel && thread->kernel_run;
            turn_ends = now + random_below(seed, 2 * (size_t)(in_kernel ? thread->kernel_run : thread->user_run) + 1);
            wall += (int64_t)random_below(seed, 2 * thread->nap / STEP + 1) * STEP;
        }
        total->truth[in_kernel] += STEP;
        int64_t weights[2] = {0};
        if (wall % tick == 0)
            weights[0] =
                lc_meter_on_tick(&meter, clock_given(lc_meter_clock_at_tick(&meter, wall, in_kernel), now, total),
                                 in_kernel, random_word(seed));
        if (thread->perf_from && now > thread->perf_from && now % interval < STEP && !in_kernel)
            weights[1] = lc_meter_on_perf(&meter, clock_given(lc_meter_clock_at_perf(&meter, wall), now, total), wall);
        for (int i = 0; i < 2; i++) {
            assert_true(weights[i] >= 0);
            if (!weights[i]) continue;
            total->weighed[in_kernel] += (double)weights[i];
            total->samples++;
            lc_meter_add_cost(&meter, thread->cost);
        }
    }
}

static tally simulate(scenario thread, int threads) {
    tally total = {0};
    uint64_t seed = 1;
    for (int i = 0; i < threads; i++) live(&thread, &seed, &total);
    double truth = total.truth[0] + total.truth[1];
    assert_float_equal((total.weighed[0] + total.weighed[1]) / truth, 1, 0.04);
    assert_float_equal(total.weighed[1] / truth, total.truth[1] / truth, 0.03);
    return total;
}

TEST(weights_add_up_with_the_timer_alone) {
    simulate((scenario){.period = MS, .life = 20000LL * MS, .user_run = 7 * MS, .kernel_run = 5 * MS}, 1);
}

TEST(threads_shorter_than_a_tick_or_a_period_get_their_share) {
    simulate((scenario){.period = MS, .life = MS / 5}, 100000);
    simulate((scenario){.period = 20 * MS, .life = 6 * MS}, 10000);
}

TEST(taking_up_perf_does_not_inflate_a_threads_time) {
    simulate((scenario){.period = MS, .life = 14 * MS, .perf_from = 8 * MS}, 2000);
}

TEST(time_in_the_kernel_stays_there_with_perf) {
    static const int64_t runs[][2] = {{7 * MS, 7 * MS}, {MS / 10, MS / 3}, {20 * MS, MS}, {MS, 50 * MS}};
    for (size_t i = 0; i < sizeof runs / sizeof *runs; i++)
        for (int64_t nap = 0; nap <= MS; nap += MS / 2)
            simulate((scenario){MS, 20000LL * MS, 0, 8 * MS, runs[i][0], runs[i][1], nap, nap == MS ? MS : TICK}, 1);
}

TEST(the_rate_is_the_one_asked_for) {
    assert_float_equal(simulate((scenario){.period = MS / 10, .life = 1000 * MS, .perf_from = MS}, 1).samples, 10000,
                       100);
    assert_float_equal(simulate((scenario){.period = 20 * MS, .life = 2000 * MS}, 1).samples, 100, 2);
}

TEST(with_perf_no_signal_is_wasted_and_few_read_the_clock) {
    static const int64_t ticks[] = {MS, 10 * MS / 3 / STEP * STEP, TICK, 10 * MS};
    for (size_t i = 0; i < sizeof ticks / sizeof *ticks; i++) {
        tally total = simulate((scenario){.period = MS, .life = 2000 * MS, .perf_from = MS, .tick = ticks[i]}, 1);
        assert_float_equal(total.samples, 2000, 20);
        assert_float_equal(total.signals, ticks[i] == MS ? 3000 : 2000, 20);
        assert_true(total.readings < total.signals / 10);
    }
}

TEST(expensive_samples_are_spaced_out_and_weigh_more) {
    for (int64_t perf_from = 0; perf_from <= MS; perf_from += MS) {
        scenario thread = {.period = MS / 10, .life = 2000 * MS, .cost = 2 * MS, .perf_from = perf_from};
        assert_true(simulate(thread, 1).samples * (double)thread.cost < (double)thread.life / 5);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(weights_add_up_with_the_timer_alone),
        cmocka_unit_test(threads_shorter_than_a_tick_or_a_period_get_their_share),
        cmocka_unit_test(taking_up_perf_does_not_inflate_a_threads_time),
        cmocka_unit_test(time_in_the_kernel_stays_there_with_perf),
        cmocka_unit_test(the_rate_is_the_one_asked_for),
        cmocka_unit_test(with_perf_no_signal_is_wasted_and_few_read_the_clock),
        cmocka_unit_test(expensive_samples_are_spaced_out_and_weigh_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
