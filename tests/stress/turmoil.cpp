// Truth: the output and the way it ends depend on the seed alone. The seed picks a few acts that are hard on a
// profiler, and they run at once, each on a thread. Usage: turmoil SEED
#include <cerrno>
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <dlfcn.h>
#include <execinfo.h>
#include <mutex>
#include <poll.h>
#include <random>
#include <spawn.h>
#include <stdexcept>
#include <string>
#include <sys/mman.h>
#include <sys/wait.h>
#include <thread>
#include <ucontext.h>
#include <unistd.h>
#include <vector>

#include "burn.h"
#include "linecost.h"

using dice = std::mt19937_64;

static char *program;

// Its result would change if a sample disturbed a register, of either kind, or the red zone.
NOINLINE static uint64_t work(uint64_t seed, int steps) {
    volatile uint64_t below_the_stack = seed;
    double sum = 0;
    for (int i = 0; i < steps; i++) sum += double((seed = seed * 6364136223846793005U + 1) >> 40) / 3;
    return seed + uint64_t(sum) + below_the_stack;
}

NOINLINE static void descend(int depth, uint64_t value) {
    LC_ZONE("STRESS", "descend");
    std::string needs_cleanup(40, 'x');
    void *frames[8];
    if (depth) descend(depth - 1, work(value, 50));
    REQUIRE(backtrace(frames, 8) > 1);
    throw std::runtime_error(std::to_string(value));
}

static uint64_t throwing(dice &roll) {
    uint64_t sum = 0;
    for (int i = 0; i < 300; i++) try {
            descend(roll() % 30, i);
        } catch (const std::runtime_error &error) {
            sum += std::stoull(error.what());
        }
    return sum;
}

static pid_t start_child(int way, uint64_t seed) {
    std::string text = std::to_string(seed % 1000);
    char *words[] = {program, text.data(), text.data(), nullptr};
    pid_t child = 0;
    if (way == 0) {
        REQUIRE(posix_spawn(&child, program, nullptr, nullptr, words, environ) == 0);
        return child;
    }
    if ((child = way == 1 ? vfork() : way == 2 ? _Fork() : fork())) return child;
    if (way == 1 || way == 3) execv(program, words);
    if (way == 2) _exit(work(seed, 200000) % 100);
    LC_ZONE("STRESS", "child");
    if (way == 4) std::thread([&] { seed = work(seed, 200000); }).join();
    if (way == 5) raise(SIGKILL);
    _exit(work(std::vector<uint64_t>(50000, seed).back(), 200000) % 100);
}

static uint64_t forking(dice &roll) {
    uint64_t sum = 0;
    for (int i = 0; i < 12; i++) {
        LC_ZONE("STRESS", "fork");
        sum += work(i, 1000000);
        int status;
        pid_t child = start_child(roll() % 7, i);
        REQUIRE(child > 0 && waitpid(child, &status, 0) == child);
        sum = sum * 31 + status;
    }
    return sum;
}

static uint64_t loading(dice &roll) {
#ifndef STATIC
    for (int i = 0; i < 100; i++) {
        void *library =
            dlopen(roll() % 2 ? "plugin_a.so" : "plugin_b.so", roll() % 2 ? RTLD_LAZY : RTLD_NOW | RTLD_DEEPBIND);
        REQUIRE(library);
        reinterpret_cast<void (*)(long)>(dlsym(library, "run"))(roll() % 100000);
        REQUIRE(dlclose(library) == 0 && !dlerror());
    }
#endif
    return roll();
}

// glibc 2.36 can hang by itself when a thread is cancelled during a change of user.
static std::mutex cancelling;

static void *short_life(void *argument) {
    thread_local std::string destroyed_at_exit(100, 'x');
    LC_ZONE("STRESS", "thread");
    uint64_t seed = reinterpret_cast<uint64_t>(argument);
    void *result = reinterpret_cast<void *>(work(seed, seed % 64 ? 500 : 100000) + destroyed_at_exit.size());
    if (seed % 7 == 0) pthread_exit(result);
    if (seed % 7 == 1)
        for (;;) pause();
    return result;
}

static uint64_t threading(dice &roll) {
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 32 << 10);
    uint64_t sum = 0;
    for (int left = 2000; left > 0;) {
        std::vector<std::pair<pthread_t, uint64_t>> threads(1 + roll() % 200);
        for (auto &[thread, seed] : threads) {
            seed = roll();
            REQUIRE(pthread_create(&thread, seed % 8 ? &small : nullptr, short_life, reinterpret_cast<void *>(seed)) ==
                    0);
        }
        for (auto [thread, seed] : threads) {
            void *result;
            std::unique_lock<std::mutex> turn(cancelling, std::defer_lock);
            if (seed % 7 == 1) {
                turn.lock();
                pthread_cancel(thread);
            }
            REQUIRE(pthread_join(thread, &result) == 0);
            sum += reinterpret_cast<uint64_t>(result);
        }
        left -= threads.size();
    }
    return sum;
}

static uint64_t allocating(dice &roll) {
    std::vector<char *> blocks(256);
    uint64_t sum = 0;
    for (int i = 0; i < 30000; i++) {
        char *&block = blocks[roll() % blocks.size()];
        size_t size = 1 + roll() % (i % 200 ? 500 : 1000000);
        if (block) sum = sum * 3 + *block;
        if (i % 3) free(block);
        block = static_cast<char *>(i % 3 == 0   ? realloc(block, size)
                                    : i % 3 == 1 ? calloc(size, 1)
                                                 : aligned_alloc(64, size));
        *block = char(i);
    }
    std::thread([&] {
        for (char *block : blocks) free(block);
    }).join();
    return sum;
}

static thread_local sigjmp_buf before_the_fault;

static uint64_t faulting(dice &roll) {
    std::vector<char> own_stack(64 << 10);
    stack_t stack = {own_stack.data(), 0, own_stack.size()};
    struct sigaction action = {};
    action.sa_flags = SA_ONSTACK;
    action.sa_handler = [](int) { siglongjmp(before_the_fault, 1 + work(1, 3000) % 2); };
    REQUIRE(sigaction(SIGSEGV, &action, nullptr) == 0);
    auto forbidden = static_cast<volatile char *>(mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    volatile uint64_t faults = 0;
    while (faults < 1000) {
        stack.ss_flags = roll() % 2 ? SS_DISABLE : 0;
        REQUIRE(sigaltstack(&stack, nullptr) == 0);
        if (!sigsetjmp(before_the_fault, true)) *forbidden = 1;
        faults = faults + 1;
    }
    // While no handler runs, its memory is the program's to use for other things. setuid would run one.
    std::lock_guard<std::mutex> turn(cancelling);
    stack.ss_flags = 0;
    REQUIRE(sigaltstack(&stack, nullptr) == 0);
    own_stack.assign(own_stack.size(), 1);
    faults = faults + work(1, 1000000) % 2;
    for (volatile char &byte : own_stack) REQUIRE(byte == 1);
    stack.ss_flags = SS_DISABLE;
    REQUIRE(sigaltstack(&stack, nullptr) == 0 && signal(SIGSEGV, SIG_DFL) != SIG_ERR);
    return faults;
}

static uint64_t switching(dice &roll) {
    static ucontext_t outside, inside;
    static uint64_t value;
    value = roll();
    std::vector<char> stack(8 << 10);
    getcontext(&inside);
    inside.uc_stack = {stack.data(), 0, stack.size()};
    void (*forever)() = [] {
        for (;; swapcontext(&inside, &outside)) value = work(value, 2000);
    };
    makecontext(&inside, forever, 0);
    for (int i = 0; i < 3000; i++) swapcontext(&outside, &inside);
    return value;
}

static uint64_t sharing(dice &roll) {
    uint64_t sum = 0, seed = roll();
    for (int region = 0; region < 100; region++)
#pragma omp parallel for reduction(+ : sum) num_threads(3)
        for (int i = 0; i < 30; i++) {
            LC_ZONE("STRESS", "part");
            LC_ZONE_SIZE(i);
            LC_ZONE_TEXT("text");
            sum += work(seed + i, 2000);
        }
    return sum;
}

static uint64_t waiting(dice &roll) {
    uint64_t sum = 0;
    for (int i = 0; i < 60; i++) {
        errno = EDOM;
        sum += work(roll(), 50000);
        __asm__ volatile("" : "+r"(sum) : : "memory");
        REQUIRE(errno == EDOM);
        REQUIRE(i % 4 ? usleep(100) == 0 : poll(nullptr, 0, 1) == 0);
    }
    return sum;
}

// glibc tells every thread of a change of user by the signal that the agent samples on.
static uint64_t broadcasting(dice &roll) {
    uint64_t sum = 0;
    for (int i = 0; i < 20; i++) {
        sum += work(roll(), 100000);
        std::lock_guard<std::mutex> turn(cancelling);
        sum += setuid(getuid());
    }
    return sum;
}

static const struct {
    const char *name;
    uint64_t (*play)(dice &);
} acts[] = {{"throwing", throwing},        {"forking", forking},       {"loading", loading},
            {"threading", threading},      {"allocating", allocating}, {"faulting", faulting},
            {"switching", switching},      {"sharing", sharing},       {"waiting", waiting},
            {"broadcasting", broadcasting}};

// A thread is sampled at the full rate only after its first few milliseconds.
static uint64_t repeat(uint64_t (*play)(dice &), uint64_t seed) {
    dice roll(seed);
    uint64_t result = play(roll);
    while (cpu_seconds() < 0.04) {
        roll.seed(seed);
        REQUIRE(play(roll) == result);
    }
    return result;
}

// Threads that are still at work when the process ends.
static void leave_busy(int count) {
    for (int i = 0; i < count; i++)
        std::thread([] {
            for (std::vector<uint64_t> results;; results.shrink_to_fit()) {
                LC_ZONE("STRESS", "busy");
                results.assign(1 + work(results.size(), 100) % 1000, 0);
            }
        }).detach();
    usleep(1000);
}

int main(int argc, char **argv) {
    program = argv[0];
    dice roll(arg_or(argc, argv, 1, 0));
    if (argc > 2) return work(roll(), 200000) % 100;
    setlinebuf(stdout);
    printf("started %d\n", getpid());

    std::vector<std::thread> threads;
    std::vector<uint64_t> results(std::size(acts));
    bool waits = false;
    for (size_t i = 0; i < std::size(acts); i++) {
        // A broadcast interrupts waits with no profiler there.
        if (roll() % 3 || (waits && acts[i].play == broadcasting)) continue;
        waits |= acts[i].play == waiting;
        threads.emplace_back([&, i, seed = roll()] { results[i] = repeat(acts[i].play, seed); });
    }
    printf("main %lu\n", work(roll(), 15000000));
    for (auto &thread : threads) thread.join();
    for (size_t i = 0; i < results.size(); i++)
        if (results[i]) printf("%s %lu\n", acts[i].name, results[i]);

    int ending = roll() % 6;
    leave_busy(ending ? roll() % 3 : 0);
    if (ending == 0) pthread_exit(nullptr);
    if (ending == 1) execl(program, program, "1", "1", nullptr);
    if (ending == 2) _exit(3);
    if (ending == 3) raise(SIGTERM);
}
