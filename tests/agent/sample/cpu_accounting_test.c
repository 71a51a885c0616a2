/* The accounting against a simulated kernel, in which the truth is known. */
#include "support/unit.h"

#include "agent/sample/cpu_accounting.h"
#include "wire/pace.h"

enum { STEP = 10000, MS = 1000000, TICK = 4 * MS };

typedef struct {
    int64_t period, life, cost;
    int64_t perf_from;            /* or 0 for none */
    int64_t user_run, kernel_run; /* the thread takes turns, each up to twice this long */
    int64_t nap;                  /* after each turn, it sleeps up to twice this long */
    int64_t tick;                 /* or 0 for TICK */
    bool in_step;                 /* turns and naps are just as long as said, and a tick ends each nap */
    int64_t early;                /* or the nap ends this long before that tick */
} scenario;

typedef struct {
    double weighed[2], truth[2]; /* in user code, in the kernel */
    double traced;               /* of the latter */
    double early_in_turn;        /* of the former */
    double unsure, samples, signals, readings;
} tally;

typedef struct {
    const scenario *thread;
    lc_cpu_accounting accounting;
    tally *total;
    int64_t now, wall, turn_began, turn_ends;
    bool in_kernel;
} machine;

static int64_t clock_given(machine *state, int64_t guess) {
    state->total->signals++;
    state->total->readings += !guess;
    return guess ? guess : state->now;
}

static void take_sample(machine *state, int64_t weight, bool by_tick, bool in_kernel) {
    assert_true(weight >= 0);
    bool is_early = 2 * state->now <= state->turn_began + state->turn_ends;
    uint64_t place = is_early ? 0x1000 : 0x2000;
    if (weight && !in_kernel) weight = lc_accounting_on_stack(&state->accounting, &place, 1, by_tick, weight);
    if (!weight) return;
    state->total->weighed[in_kernel] += (double)weight;
    if (is_early && !in_kernel) state->total->early_in_turn += (double)weight;
    if (lc_accounting_is_unsure(&state->accounting)) state->total->unsure += (double)weight;
    state->total->samples++;
    lc_accounting_add_cost(&state->accounting, state->thread->cost);
}

static void signal_tick(machine *state, lc_tick_kind kind, int64_t ticked) {
    int64_t now = clock_given(state, lc_accounting_clock_at_tick(&state->accounting, state->wall, kind));
    take_sample(state, lc_accounting_on_tick(&state->accounting, now, state->wall, kind, ticked), true,
                kind == LC_TICK_IN_CALL);
}

static void signal_perf(machine *state, int64_t interval) {
    int64_t now = clock_given(state, lc_accounting_clock_at_perf(&state->accounting, state->wall, interval));
    take_sample(state, lc_accounting_on_perf(&state->accounting, now, state->wall, interval), false, false);
    double traced = (double)lc_accounting_take_call_time(&state->accounting, true);
    state->total->weighed[1] += traced;
    state->total->traced += traced;
}

static void start_turn(machine *state, uint64_t *seed) {
    const scenario *thread = state->thread;
    state->in_kernel = !state->in_kernel && thread->kernel_run;
    int64_t run = state->in_kernel ? thread->kernel_run : thread->user_run;
    state->turn_began = state->now - STEP;
    state->turn_ends = state->turn_began + (thread->in_step ? run : (int64_t)random_below(seed, 2 * (size_t)run + 1));
    if (!thread->in_step)
        state->wall += (int64_t)random_below(seed, 2 * thread->nap / STEP + 1) * STEP;
    else if (thread->nap && !state->in_kernel)
        state->wall = (state->wall + thread->nap) / TICK * TICK + STEP - thread->early;
}

static void live(const scenario *thread, uint64_t *seed, tally *total) {
    int64_t tick = thread->tick ? thread->tick : TICK, mean = lc_perf_interval(thread->period, tick);
    machine state = {thread, lc_accounting_start(thread->period, tick, 0), total, .in_kernel = true};
    state.wall = (int64_t)random_below(seed, 100000 * tick / STEP) * STEP;
    int64_t interval = 0, drawn_at = 0, ticked_in_kernel = 0;
    for (state.now = STEP; state.now <= thread->life; state.now += STEP, state.wall += STEP) {
        if (state.now > state.turn_ends) {
            if (ticked_in_kernel) signal_tick(&state, LC_TICK_IN_CALL, ticked_in_kernel);
            ticked_in_kernel = 0;
            start_turn(&state, seed);
        }
        total->truth[state.in_kernel] += STEP;
        if (state.wall % tick == 0 && state.in_kernel) ticked_in_kernel += tick;
        if (state.wall % tick == 0 && !state.in_kernel) signal_tick(&state, LC_TICK_IN_USER_CODE, tick);
        if (!thread->perf_from || state.now < thread->perf_from) continue;
        if (!interval || state.now - drawn_at > 100 * MS + 64 * mean) {
            interval = lc_random_interval(mean, random_word(seed));
            drawn_at = state.now;
        } else if ((state.now - drawn_at) % interval < STEP && !state.in_kernel) {
            signal_perf(&state, interval);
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
    simulate((scenario){.period = MS, .life = 20000LL * MS, .user_run = 2 * MS, .kernel_run = MS}, 1);
}

TEST(threads_shorter_than_a_tick_or_a_period_get_their_share) {
    simulate((scenario){.period = MS, .life = MS / 5}, 100000);
    simulate((scenario){.period = 20 * MS, .life = 6 * MS}, 10000);
}

TEST(taking_up_perf_does_not_inflate_a_threads_time) {
    simulate((scenario){.period = MS, .life = 14 * MS, .perf_from = 7 * MS}, 2000);
}

TEST(time_in_the_kernel_stays_there_with_perf) {
    static const int64_t runs[][2] = {{7 * MS, 7 * MS}, {MS / 10, MS / 3}, {20 * MS, MS}, {MS, 50 * MS}};
    for (size_t i = 0; i < sizeof runs / sizeof *runs; i++)
        for (int64_t nap = 0; nap <= MS; nap += MS / 2)
            simulate(
                (scenario){MS, 20000LL * MS, 0, 8 * MS, runs[i][0], runs[i][1], nap, nap == MS ? MS : TICK, false, 0},
                1);
}

TEST(ticks_that_always_find_one_place_do_not_count) {
    tally total = simulate((scenario){MS, 200 * MS, .perf_from = MS, .user_run = MS, .in_step = true}, 50);
    assert_float_equal(total.early_in_turn / total.weighed[0], 0.5, 0.03);
}

TEST(calls_that_no_tick_meets_are_left_to_the_tracer) {
    tally total = simulate((scenario){MS, 4000LL * MS, 0, MS, MS / 2, MS, 8 * MS, .in_step = true}, 1);
    assert_true(total.traced > 0.9 * total.truth[1]);
}

TEST(time_before_perf_is_shared_between_user_code_and_the_kernel) {
    simulate((scenario){MS, 600 * MS, 0, 100 * MS, MS / 2, MS, 8 * MS, .in_step = true}, 40);
}

/* An interval about as long as a round ends in the kernel many times running, while each tick finds user code. */
TEST(ticks_do_not_take_over_when_perf_is_silent_by_chance) {
    simulate((scenario){MS, 4000LL * MS, 0, MS, MS / 2, MS, 8 * MS, .in_step = true, .early = MS / 4}, 20);
}

TEST(a_thread_that_keeps_no_step_is_seldom_traced_or_doubted) {
    for (int64_t perf_from = 0; perf_from <= MS; perf_from += MS) {
        tally total = simulate((scenario){MS, 20000LL * MS, 0, perf_from, MS / 2, MS, .nap = MS}, 1);
        assert_true(total.traced + total.unsure < 0.01 * total.truth[1]);
    }
}

TEST(without_perf_a_thread_in_step_is_doubted) {
    /* The second meets nearly as many ticks as it should. */
    static const int64_t runs[] = {6 * MS, 9 * MS / 2};
    for (size_t i = 0; i < sizeof runs / sizeof *runs; i++) {
        tally total = simulate((scenario){MS, 4000LL * MS, .user_run = runs[i], .nap = 12 * MS, .in_step = true}, 1);
        assert_true(total.unsure > total.weighed[0] / 2);
    }
}

TEST(the_rate_is_the_one_asked_for) {
    assert_float_equal(simulate((scenario){.period = MS / 10, .life = 1000 * MS, .perf_from = MS}, 20).samples / 20,
                       10000, 300);
    assert_float_equal(simulate((scenario){.period = 20 * MS, .life = 2000 * MS}, 1).samples, 100, 2);
}

TEST(with_perf_no_signal_is_wasted_and_few_read_the_clock) {
    static const int64_t ticks[] = {MS, 10 * MS / 3 / STEP * STEP, TICK, 10 * MS};
    for (size_t i = 0; i < sizeof ticks / sizeof *ticks; i++) {
        tally total = simulate((scenario){.period = MS, .life = 20000LL * MS, .perf_from = MS, .tick = ticks[i]}, 1);
        assert_float_equal(total.samples, 20000, 500);
        assert_float_equal(total.signals, ticks[i] == MS ? 30000 : 20000, 500);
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
        cmocka_unit_test(ticks_that_always_find_one_place_do_not_count),
        cmocka_unit_test(calls_that_no_tick_meets_are_left_to_the_tracer),
        cmocka_unit_test(time_before_perf_is_shared_between_user_code_and_the_kernel),
        cmocka_unit_test(ticks_do_not_take_over_when_perf_is_silent_by_chance),
        cmocka_unit_test(a_thread_that_keeps_no_step_is_seldom_traced_or_doubted),
        cmocka_unit_test(without_perf_a_thread_in_step_is_doubted),
        cmocka_unit_test(the_rate_is_the_one_asked_for),
        cmocka_unit_test(with_perf_no_signal_is_wasted_and_few_read_the_clock),
        cmocka_unit_test(expensive_samples_are_spaced_out_and_weigh_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
