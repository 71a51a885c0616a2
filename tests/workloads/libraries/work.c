/* A library that needs no other and no relocation, with all of its time on one line. Tests build it in several ways. */
#ifndef SPIN
#define SPIN spin
#endif

static __attribute__((noinline)) long SPIN(long rounds) {
    volatile long sums[64] = {0};
    for (long i = 0; i < rounds; i++) sums[0] += i; /* the work */
    return sums[0];
}

long work(long rounds) {
    return SPIN(rounds) + 1;
}
