/* many_pools LIBRARY...: calls each one's `work`. The first starts its threads in tiny(), as do the others. Then the
   last has 75% of the time in large(), and the first has 25% in small(). */
#include <dlfcn.h>

#include "burn.h"

static void call(const char *path, long rounds) {
    void *library = dlopen(path, RTLD_NOW);
    REQUIRE(library);
    ((void (*)(long))dlsym(library, "work"))(rounds);
}

#define DEFINE_PHASE(name, rounds)                                                                                     \
    static NOINLINE void name(const char *path) {                                                                      \
        call(path, rounds);                                                                                            \
        NO_TAIL_CALL();                                                                                                \
    }
DEFINE_PHASE(tiny, 1000)
DEFINE_PHASE(small, 10000000)
DEFINE_PHASE(large, 30000000)

int main(int count, char **words) {
    for (int i = 1; i < count; i++) tiny(words[i]);
    for (int round = 0; round < 10; round++) large(words[count - 1]), small(words[1]);
}
