/* stalls CASE MILLISECONDS: runs a loop that one line holds up, for that much CPU time. That line ends in a comment
   with the name of the case, and has nearly all the time of the function of that name. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "burn.h"

#define KEEP(x) __asm__ volatile("" : "+r"(x) : : "memory")

enum { SIDE = 2048, MANY = 1 << 21, FEW = 1024, CACHE_LINE = 64, WORDS_IN_A_LINE = CACHE_LINE / sizeof(long) };

static long *words;      /* MANY cache lines, whose first words link them into one random cycle */
static uint32_t *order;  /* that cycle */
static uint8_t *choices; /* MANY random bytes */
static double values[FEW];
static volatile long divisor = 3;

NOINLINE static long stride(void) {
    long sum = 0, step = SIDE;
    KEEP(step);
    for (long j = 0; j < SIDE; j++)
        for (long i = 0; i < SIDE; i++) {
            sum += words[i * step + j]; // stride
            sum ^= i;
        }
    return sum;
}

NOINLINE static long chase(void) {
    static long last;
    long at = last, mix = 0;
    for (long i = 0; i < MANY / 8; i++) {
        at = words[at]; // chase
        mix += i * i;
        mix ^= mix >> 3;
    }
    last = at;
    return mix;
}

NOINLINE static long gather(void) {
    long mix = 0;
    for (long i = 0; i < MANY; i++) {
        mix ^= words[order[i]]; // gather
        mix += i * 3;
    }
    return mix;
}

NOINLINE static long divide(void) {
    uint64_t x = 1, by = divisor, mix = 0;
    for (long i = 0; i < MANY; i++) {
        x = (x + INT64_MAX) / by; // divide
        mix += i;
        mix ^= mix >> 3;
    }
    return (long)(mix + x);
}

NOINLINE static long chain(void) {
    double sum = 0;
    for (long round = 0; round < FEW; round++)
        for (long i = 0; i < FEW; i++) //
            sum += values[i];          // chain
    return (long)sum;
}

NOINLINE static long branch(void) {
    const uint8_t *bytes = choices;
    long high = 0, low = 0;
    for (long i = 0; i < MANY; i++) {
        if (bytes[i] >= 128) { // branch
            high += i;
            KEEP(high);
        } else {
            low ^= i;
            KEEP(low);
        }
    }
    return high + low;
}

NOINLINE static long invert(long x) {
    return ~x;
}

NOINLINE static long add_two(long x) {
    return x + 2;
}

NOINLINE static long pointer(void) {
    static long (*const steps[])(long) = {invert, add_two};
    long sum = 0;
    for (long i = 0; i < MANY; i++) {
        sum = steps[choices[i] & 1](sum); // pointer
        sum ^= sum >> 3;
    }
    return sum;
}

static _Alignas(CACHE_LINE) _Atomic long counters[2];

NOINLINE static long sharing(void) {
    static _Atomic int threads;
    _Atomic long *counter = &counters[threads++ % 2];
    long mix = 0;
    for (long i = 0; i < MANY; i++) {
        atomic_fetch_add(counter, 1); // sharing
        mix += i * i;
        mix ^= mix >> 3;
    }
    return mix;
}

static const struct {
    const char *name;
    long (*run)(void);
} cases[] = {{"stride", stride}, {"chase", chase},   {"gather", gather},   {"divide", divide},
             {"chain", chain},   {"branch", branch}, {"pointer", pointer}, {"sharing", sharing}};

static long (*chosen)(void);
static long milliseconds;

static void *repeat(void *unused) {
    for (clock_t start = clock(); clock() - start < milliseconds * (CLOCKS_PER_SEC / 1000);) chosen();
    return unused;
}

static uint64_t next_random(void) {
    static uint64_t state = 1;
    return (state = state * 6364136223846793005U + 1) >> 33;
}

static void link_randomly(void) {
    order = malloc(MANY * sizeof *order);
    for (long i = 0; i < MANY; i++) order[i] = (uint32_t)(i * WORDS_IN_A_LINE);
    for (long i = MANY - 1; i > 0; i--) {
        uint32_t j = (uint32_t)(next_random() % i), kept = order[i];
        order[i] = order[j];
        order[j] = kept;
    }
    for (long i = 0; i < MANY; i++) words[i * WORDS_IN_A_LINE] = order[i];
}

int main(int argc, char **argv) {
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++)
        if (!strcmp(argv[1], cases[i].name)) chosen = cases[i].run;
    if (!chosen) return 2;
    milliseconds = arg_or(argc, argv, 2, 1000);
    words = aligned_alloc(CACHE_LINE, (size_t)MANY * CACHE_LINE);
    if (chosen == stride) memset(words, 1, sizeof *words * SIDE * SIDE);
    if (chosen == chase || chosen == gather) link_randomly();
    choices = malloc(MANY);
    for (long i = 0; i < MANY; i++) choices[i] = (uint8_t)next_random();
    for (long i = 0; i < FEW; i++) values[i] = (double)i;
    puts("ready");
    (void)fflush(stdout);

    pthread_t other;
    int shares = chosen == sharing && pthread_create(&other, NULL, repeat, NULL) == 0;
    repeat(NULL);
    if (shares) pthread_join(other, NULL);
    return 0;
}
