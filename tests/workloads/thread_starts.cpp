// thread_starts WHAT: starts threads that run no code of this file. Each marked line starts one.
#include <pthread.h>
#include <threads.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "burn.h"

using Values = std::vector<unsigned>;
static const auto sort = std::sort<Values::iterator>;

static Values shuffled() {
    Values values(1000000);
    std::generate(values.begin(), values.end(), std::minstd_rand());
    return values;
}

// Functions of libc that take a pointer, and so can be a thread's routine.
template <typename Routine> static Routine library_routine() {
    return reinterpret_cast<Routine>(reinterpret_cast<void (*)()>(strfry));
}

struct ThreadPool {
    NOINLINE explicit ThreadPool(Values &values) : worker(sort, values.begin(), values.end()) {} // pool
    std::thread worker;
};

static NOINLINE void inner(Values *values) {
    std::thread(sort, values->begin(), values->end()).join(); // inner
}

static void work() {
    Values first = shuffled(), second = shuffled(), third = shuffled(), fourth = shuffled();
    std::string text(10000000, 'x');
    pthread_t posix;
    thrd_t standard;
    auto sorted = std::async(std::launch::async, sort, first.begin(), first.end()); // async
    sorted.get();
    std::thread plain(sort, second.begin(), second.end()); // plain
    plain.join();
    pthread_create(&posix, nullptr, library_routine<void *(*)(void *)>(), text.data()); // posix
    pthread_join(posix, nullptr);
    thrd_create(&standard, library_routine<thrd_start_t>(), text.data()); // c11
    thrd_join(standard, nullptr);
    std::thread outer(inner, &third); // outer
    outer.join();
    ThreadPool pool(fourth);
    pool.worker.join();
}

static void wait_and_allocate() {
    auto slept = std::async(std::launch::async, usleep, 400000); // sleeps
    slept.get();
    auto block = std::async(std::launch::async, malloc, 50000000); // allocates
    free(block.get());
}

int main(int count, char **words) {
    if (count > 1 && std::string(words[1]) == "work")
        work();
    else
        wait_and_allocate();
}
