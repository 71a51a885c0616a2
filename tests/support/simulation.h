/* Profiles of parallel programs that never ran. A program is a series of phases, in each of which every thread stays on
   one stack or sleeps. Each thread is sampled at random moments of its own CPU time, a millisecond apart on average. */
#ifndef LC_TESTS_SIMULATION_H
#define LC_TESTS_SIMULATION_H

#include "support/sketch.h"

#define MAIN_AT(line) "_start;main@/home/me/a.c:" #line
/* Line 2 opens an OpenMP region, whose body is line 3. */
#define REGION MAIN_AT(2) ";GOMP_parallel"
#define BODY "body@/home/me/a.c:3"

typedef struct {
    lc_context_id context;
    double until_sample; /* ns of its CPU time */
} simulated_thread;

typedef struct {
    lc_profile *profile;
    LC_ARRAY(simulated_thread) threads;
    double time;
    uint64_t seed;
} simulation;

/* Thread `i` belongs to process `i / threads_each`. */
static inline simulation simulate(uint32_t processes, uint32_t threads_each) {
    simulation new = {lc_profile_new(), .seed = 1};
    for (uint32_t rank = 0; rank < processes; rank++) {
        lc_process process = {.pid = 1 + rank * threads_each, .rank = processes > 1 ? (int32_t)rank : -1};
        lc_process_id id = lc_profile_add_process(new.profile, process);
        for (uint32_t i = 0; i < threads_each; i++) {
            lc_context context = {.thread = lc_profile_add_thread(new.profile, (lc_thread){id, process.pid + i, 0})};
            LC_PUSH(new.threads,
                    (simulated_thread){lc_profile_add_context(new.profile, context), random_below(&new.seed, 1000000)});
        }
    }
    new.profile->info = (lc_info){.asked_rate = 1000, .complete = true, .cores = processes * threads_each};
    return new;
}

/* A stack of a thread that the first stack gave its work to. */
static inline lc_stack_id worker_stack(lc_profile *profile, const char *origin, const char *stack) {
    lc_frame root = profile->frames.items[sketch_frame(profile, "clone3", strlen("clone3"))];
    root.flags |= LC_FRAME_CONTINUES;
    lc_frame_id frame = lc_profile_add_frame(profile, root);
    return sketch_stack(profile, lc_profile_add_stack(profile, sketch_stack(profile, 0, origin), frame), stack);
}

/* Thread `chosen` is on the one stack, and all others are on the other. A stack of 0 is asleep. */
static inline void run_phase(simulation *run, double milliseconds, size_t chosen, lc_stack_id stack,
                             lc_stack_id others) {
    double length = MILLISECONDS(milliseconds);
    for (size_t i = 0; i < run->threads.count; i++) {
        simulated_thread *thread = &run->threads.items[i];
        lc_stack_id on = i == chosen ? stack : others;
        if (!on) continue;
        while (thread->until_sample < length) {
            sketch_sample(run->profile,
                          (lc_sample){(int64_t)(run->time + thread->until_sample), on, thread->context, 1, 0});
            thread->until_sample += 500000 + random_below(&run->seed, 1000000);
        }
        thread->until_sample -= length;
    }
    run->time += length;
    run->profile->info.duration = (int64_t)run->time;
}

static inline void simulation_free(simulation *run) {
    lc_profile_free(run->profile);
    LC_ARRAY_FREE(run->threads);
}

/* Rounds in which the main thread runs line 1 while the workers spin, and then all run the region. */
static inline void run_openmp_rounds(simulation *run, int rounds, double alone, double together) {
    lc_profile *profile = run->profile;
    lc_stack_id serial = sketch_stack(profile, 0, MAIN_AT(1)), idle = worker_stack(profile, REGION, "do_spin");
    lc_stack_id in_main = sketch_stack(profile, 0, REGION ";" BODY), in_worker = worker_stack(profile, REGION, BODY);
    for (int round = 0; round < rounds; round++) {
        run_phase(run, alone, 0, serial, idle);
        run_phase(run, together, 0, in_main, in_worker);
    }
}

/* Rounds in which all ranks run line 3, and then one runs line 1 while the others wait for it on line 2. */
static inline void run_mpi_rounds(simulation *run, int rounds, double alone, double together) {
    lc_stack_id late = sketch_stack(run->profile, 0, MAIN_AT(1)), work = sketch_stack(run->profile, 0, MAIN_AT(3));
    lc_stack_id waiting = sketch_stack(run->profile, 0, MAIN_AT(2) ";PMPI_Allreduce");
    for (int round = 0; round < rounds; round++) {
        run_phase(run, together, 0, work, work);
        run_phase(run, alone, random_below(&run->seed, LC_MAX(run->threads.count, (size_t)1)), late, waiting);
    }
}

#endif
