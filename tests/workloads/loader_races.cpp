// Truth: threads throw, call backtrace, walk the loader's list and load and unload a library, all at once, and end.
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <stdexcept>
#include <thread>
#include <vector>

#include "burn.h"

NOINLINE void throwing() {
    try {
        throw std::runtime_error("expected");
    } catch (const std::runtime_error &) {
    }
}

NOINLINE void tracing() {
    void *frames[16];
    REQUIRE(backtrace(frames, 16) > 1);
    dl_iterate_phdr([](dl_phdr_info *, size_t, void *) { return 0; }, nullptr);
}

NOINLINE void loading() {
    void *library = dlopen("plugin_a.so", RTLD_NOW);
    REQUIRE(library && dlclose(library) == 0);
}

int main() {
    std::vector<std::thread> threads;
    for (auto job : {throwing, tracing, loading, throwing, tracing, loading})
        threads.emplace_back([job] { FOR_SECONDS(0.2) for (int i = 0; i < 10; i++) job(); });
    for (auto &thread : threads) thread.join();
}
