// Truth: each function is slow for the cause that names it, and `plain` for none.
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>

static void *volatile kept;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int zeros;

static void plain() {
    for (int i = 0; i < 1000; i++) kept = nullptr;
}

static void alloc() {
    kept = std::malloc(5000);
    std::free(kept);
}

static void lock() {
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
}

static void spin() {
    sched_yield();
}

static void system_call() {
    static char buffer[1 << 16];
    if (read(zeros, buffer, sizeof buffer) < 0) std::abort();
}

static void page_fault() {
    enum { SIZE = 1 << 18, PAGE = 4096 };
    auto *pages = static_cast<char *>(mmap(nullptr, SIZE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    for (int at = 0; at < SIZE; at += PAGE) pages[at] = 1; // touch
    munmap(pages, SIZE);
}

static void exception() {
    try {
        throw 1;
    } catch (int) {
        kept = nullptr;
    }
}

template <void (*work)()> static void repeat(int batch) {
    for (std::clock_t end = std::clock() + CLOCKS_PER_SEC / 4; std::clock() < end;)
        for (int i = 0; i < batch; i++) work();
}

int main() {
    zeros = open("/dev/zero", O_RDONLY);
    repeat<plain>(1000);
    repeat<alloc>(100000);
    repeat<lock>(100000);
    repeat<spin>(1000);
    repeat<system_call>(1000);
    repeat<page_fault>(10);
    repeat<exception>(1000);
}
