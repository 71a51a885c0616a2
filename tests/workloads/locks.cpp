/* locks CASE..., with -fopenmp. In each case others wait at `waits: CASE` only for the line `holds: CASE`, and never for
   one that is marked innocent. `locks loop KIND N` prints the ns that a free lock takes. */
#include <omp.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <thread>
#include <vector>

#include "burn.h"

enum { UNIT = 10000000, ROUNDS = 10 };
static std::atomic<bool> done;

/* Runs `other` again and again on some threads, until this one has run `own` so many times. */
template <class Own, class Other> static void beside(int rounds, int threads, Own own, Other other) {
    done = false;
    std::vector<std::thread> others;
    for (int i = 0; i < threads; i++)
        others.emplace_back([&] {
            while (!done) other(), usleep(100);
        });
    for (int round = 0; round < rounds; round++) own();
    done = true;
    for (auto &each : others) each.join();
}

static void crowd(int rounds) {
    std::mutex wanted, unwanted;
    beside(rounds, 8, [&] {
        unwanted.lock();
        BURN(UNIT); // innocent
        wanted.lock();
        BURN(UNIT); // holds: crowd
        wanted.unlock();
        unwanted.unlock();
    }, [&] { std::lock_guard<std::mutex> guard(wanted); }); // waits: crowd
}

/* Each turn is far shorter than the time between two samples. */
static void brief() {
    std::mutex wanted;
    beside(200 * ROUNDS, 2, [&] {
        BURN(UNIT / 100); // innocent
        std::lock_guard<std::mutex> guard(wanted);
        BURN(UNIT / 100); // holds: brief
    }, [&] { std::lock_guard<std::mutex> guard(wanted); }); // waits: brief
}

static void sleeping() {
    std::recursive_mutex wanted;
    beside(ROUNDS, 1, [&] {
        usleep(10000); // innocent
        std::lock_guard<std::recursive_mutex> outer(wanted);
        wanted.lock();
        wanted.unlock();
        usleep(40000); // holds: sleeping
    }, [&] { std::lock_guard<std::recursive_mutex> guard(wanted); }); // waits: sleeping
}

static void reading() {
    std::shared_mutex wanted;
    beside(ROUNDS, 1, [&] {
        BURN(UNIT); // innocent
        std::shared_lock<std::shared_mutex> guard(wanted);
        BURN(UNIT); // holds: reading
    }, [&] { std::lock_guard<std::shared_mutex> guard(wanted); }); // waits: reading
}

/* A thread that waits for a condition neither holds its mutex nor waits for it. */
static void condition() {
    std::mutex wanted;
    std::condition_variable changed;
    bool is_over = false;
    std::thread idler([&] {
        std::unique_lock<std::mutex> guard(wanted);
        changed.wait(guard, [&] { return is_over; }); // innocent
    });
    beside(ROUNDS, 1, [&] {
        std::unique_lock<std::mutex> guard(wanted);
        changed.wait_for(guard, std::chrono::milliseconds(10)); // innocent
        BURN(UNIT); // holds: condition
    }, [&] { std::lock_guard<std::mutex> guard(wanted); }); // waits: condition
    wanted.lock();
    is_over = true;
    wanted.unlock();
    changed.notify_one();
    idler.join();
}

static void critical() {
    beside(ROUNDS, 1, [] {
        BURN(UNIT); // innocent
#pragma omp critical
        BURN(UNIT); // holds: critical
    }, [] {
#pragma omp critical // waits: critical
        NO_TAIL_CALL();
    });
}

static void openmp_lock() {
    omp_lock_t wanted;
    omp_init_lock(&wanted);
    beside(ROUNDS, 1, [&] {
        BURN(UNIT); // innocent
        omp_set_lock(&wanted);
        BURN(UNIT); // holds: openmp
        omp_unset_lock(&wanted);
    }, [&] {
        omp_set_lock(&wanted); // waits: openmp
        omp_unset_lock(&wanted);
    });
}

template <class Turn> static void time_turns(long count, Turn turn) {
    double start = cpu_seconds();
    for (long i = 0; i < count; i++) turn();
    std::printf("%.2f\n", (cpu_seconds() - start) * 1e9 / (double)count);
}

static void loop(const std::string &kind, long count) {
    std::thread([] {}).join(); // glibc's locks are cheaper in a process that has never had a second thread
    std::mutex mutex;
    std::shared_mutex shared;
    if (kind == "mutex") time_turns(count, [&] { std::lock_guard<std::mutex> guard(mutex); });
    if (kind == "rwlock") time_turns(count, [&] { std::shared_lock<std::shared_mutex> guard(shared); });
    if (kind == "critical")
        time_turns(count, [] {
#pragma omp critical
            NO_TAIL_CALL();
        });
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        std::string name = argv[i];
        if (name == "loop" && i + 2 < argc) loop(argv[i + 1], arg_or(argc, argv, i + 2, 0)), i += 2;
        if (name == "crowd") crowd(ROUNDS);
        if (name == "brief") brief();
        if (name == "sleeping") sleeping();
        if (name == "reading") reading();
        if (name == "condition") condition();
        if (name == "critical") critical();
        if (name == "openmp") openmp_lock();
        if (name == "endless") crowd(2000);
    }
    return 0;
}
