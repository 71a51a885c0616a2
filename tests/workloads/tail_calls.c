/* tail_calls CASE: all the time is under the line that ends in a comment with the name of the case, though the compiler
   turns its call into a jump. For `either` it is under one of two lines, and no stack can tell which. */
#include <string.h>

#include "burn.h"

enum { BYTES = 1 << 22, ROUNDS = 1500, WORK = 200000000 };

char from[BYTES], to[BYTES];

NOINLINE static void spin(long rounds) {
    BURN(rounds);
}

NOINLINE static void idle(long rounds) {
    BURN(rounds);
}

NOINLINE static void into_library(size_t size) {
    from[0]++;
    memcpy(to, from, size); // library
}

NOINLINE static void second_hop(long rounds) {
    spin(rounds + 1); // second hop
}

NOINLINE static void first_hop(long rounds) {
    if (rounds < 10) {
        idle(rounds);
        return;
    }
    second_hop(rounds + 1); // chain
}

NOINLINE static void through_pointer(void (*work)(long)) {
    work(WORK); // pointer
}

NOINLINE static void *callback(void *target, const void *source, size_t size) {
    return memcpy(target, source, size); // callback
}

NOINLINE static void call_back(void *(*copy)(void *, const void *, size_t)) {
    for (int round = 0; round < ROUNDS; round++) copy(to, from, BYTES); // direct
}

NOINLINE static void either(long rounds) {
    if (__builtin_expect(rounds < 10, 1)) {
        from[1]++;
        spin(3 * rounds);
        return;
    }
    spin(rounds);
}

int main(int argc, char **argv) {
    const char *name = argc > 1 ? argv[1] : "";
    for (int round = 0; !strcmp(name, "library") && round < ROUNDS; round++) into_library(BYTES - argc);
    if (!strcmp(name, "chain")) first_hop(WORK);
    if (!strcmp(name, "pointer")) through_pointer(spin);
    if (!strcmp(name, "callback")) call_back(callback);
    if (!strcmp(name, "direct")) call_back(memcpy);
    if (!strcmp(name, "either")) either(WORK);
    return 0;
}
