/* Usage: client SCENE [COUNT]. It is built against Tracy's own client. Each scene's comment states its truth. */
#include <chrono>
#include <csignal>
#include <linecost.h>
#include <string>
#include <thread>
#include <tracy/Tracy.hpp>
#include <unistd.h>

#include "../burn.h"

static char pool[2];

static NOINLINE void inner(long size) {
    ZoneScopedC(0xd04010);
    ZoneValue(size);
    ZoneText("first", 5);
    ZoneText("second", 6);
    TracyAllocN(pool, 1000 * size, "arena");
    BURN_SECONDS(0.02);
    if (size < 10) TracyFreeN(pool, "arena");
    TracyPlot("residual", 1.0 / size);
    FrameMark;
}

static NOINLINE void save() {
    tracy::SetThreadName("saver");
    ZoneTransientN(zone, "save", true);
    TracyMessageL("saving");
    BURN_SECONDS(0.1);
}

/* Of 0.5 s of CPU time, `inner` has 0.2 in ten calls of sizes 1 to 10; and `outer`, `save` and no zone 0.1 each.
   `inner` allocates 55,000 bytes, and keeps the last 10,000. */
static NOINLINE void nested() {
    BURN_SECONDS(0.1);
    ZoneScopedN("outer");
    for (long size = 1; size <= 10; size++) inner(size);
    BURN_SECONDS(0.1);
    std::thread(save).join();
}

/* COUNT zones. It prints the ns that each took. */
static void loop(long count) {
    auto start = std::chrono::steady_clock::now();
    for (long i = 0; i < count; i++) {
        ZoneScopedN("tick");
    }
    printf("%.2f\n",
           std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / count);
}

/* A zone of 10 ms after another, for a minute. */
static void steady() {
    for (int i = 0; i < 6000; i++) {
        ZoneScopedN("nap");
        usleep(10000);
    }
}

/* As Julia starts. */
static void wait_as_julia() {
    while (getenv("JULIA_WAIT_FOR_TRACY") && !tracy::GetProfiler().IsConnected()) usleep(1000);
    ZoneScopedN("theirs");
    LC_ZONE("OWN", "ours");
    usleep(1000);
}

int main(int argc, char **argv) {
    std::string scene = argc > 1 ? argv[1] : "";
    if (scene == "nested") nested();
    if (scene == "loop") loop(arg_or(argc, argv, 2, 100));
    if (scene == "steady") steady();
    if (scene == "julia") wait_as_julia();
}
