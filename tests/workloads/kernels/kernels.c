/* Slow, mended and well-written kernels in C. README.md has the form of the marks. */
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define KERNEL __attribute__((noinline)) static void
#define WIDE __attribute__((target("avx2,fma")))

enum { SIDE = 2048, SMALL = 1024, LARGE = 1 << 24, VISITS = 1 << 20, TILE = 32, BLOCK = 2048, PASSES = 8 };

typedef struct node {
    struct node *next;
    long value, rest[6];
} node;

typedef struct {
    double position[3], velocity[3], force[3], mass, charge, rest[5];
} particle;

static double *big, *other, small[3][SMALL];
static float floats[2][SMALL];
static uint32_t in_order[SMALL], *indices, *sorted_indices;
static node *shuffled_list, *ordered_list;
static volatile double sink;
static volatile long size = SMALL, side = SIDE, divisor = 1000003;

static uint64_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state >> 33;
}

KERNEL column_scale(void) {
    double *grid = big;
    long n = side;
    for (long j = 0; j < n; j++)
        for (long i = 0; i < n; i++) {
            grid[i * n + j] *= 1.0000001; // column_scale: memory stride
        }
}

KERNEL column_scale_mended(void) {
    double *grid = big;
    long n = side;
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++) grid[i * n + j] *= 1.0000001;
}

KERNEL transpose(void) {
    double *to = other, *from = big;
    long n = side;
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++) {
            to[j * n + i] = from[i * n + j]; // transpose: memory stride
        }
}

KERNEL transpose_mended(void) {
    double *to = other, *from = big;
    long n = side;
    for (long top = 0; top < n; top += TILE)
        for (long left = 0; left < n; left += TILE)
            for (long j = left; j < left + TILE; j++)
                for (long i = top; i < top + TILE; i++) to[j * n + i] = from[i * n + j];
}

/* Each pass is as short as a tile's, but the next one does not lie beside it. */
KERNEL cube(void) {
    enum { EDGE = 144 };
    double *to = other, *from = big;
    for (long k = 0; k < EDGE; k++)
        for (long j = 0; j < EDGE; j++)
            for (long i = 0; i < EDGE; i++) {
                to[(i * EDGE + j) * EDGE + k] += from[(i * EDGE + j) * EDGE + k]; // cube: memory stride
            }
}

KERNEL cube_mended(void) {
    enum { EDGE = 144 };
    double *to = other, *from = big;
    for (long i = 0; i < EDGE; i++)
        for (long j = 0; j < EDGE; j++)
            for (long k = 0; k < EDGE; k++) to[(i * EDGE + j) * EDGE + k] += from[(i * EDGE + j) * EDGE + k];
}

KERNEL one_field(void) {
    particle *all = (particle *)big;
    for (long i = 0; i < VISITS; i++) {
        all[i].mass *= 1.0000001; // one_field: memory stride
    }
}

KERNEL one_field_mended(void) {
    double *masses = big;
    for (long i = 0; i < VISITS; i++) masses[i] *= 1.0000001;
}

KERNEL scatter(void) {
    double *bins = big;
    const uint32_t *where = indices;
    for (long i = 0; i < 4L * VISITS; i++) {
        bins[where[i]] += 1; // scatter: memory indirect
    }
}

KERNEL scatter_mended(void) {
    double *bins = big;
    const uint32_t *where = sorted_indices;
    for (long i = 0; i < 4L * VISITS; i++) bins[where[i]] += 1;
}

KERNEL list_walk(void) {
    long count = 0;
    const node *at = shuffled_list;
    while (at) {
        at = at->next; // list_walk: memory indirect
        count++;
    }
    sink = (double)count;
}

KERNEL list_walk_mended(void) {
    long count = 0;
    for (const node *at = ordered_list; at; at = at->next) count++;
    sink = (double)count;
}

WIDE KERNEL many_passes(void) {
    double *restrict y = big, *restrict x = other;
    for (int pass = 0; pass < PASSES; pass++) {
#pragma omp simd
        for (long i = 0; i < LARGE; i++) {
            y[i] = 0.5 * y[i] + x[i]; // many_passes: memory streaming
        }
        __asm__ volatile("" ::: "memory");
    }
}

WIDE KERNEL many_passes_mended(void) {
    for (long start = 0; start < LARGE; start += BLOCK)
        for (int pass = 0; pass < PASSES; pass++) {
            double *restrict y = big + start, *restrict x = other + start;
#pragma omp simd
            for (long i = 0; i < BLOCK; i++) y[i] = 0.5 * y[i] + x[i];
            __asm__ volatile("" ::: "memory");
        }
}

KERNEL dot(void) {
    double sum = 0;
    for (long i = 0, n = size; i < n; i++) {
        sum += small[0][i] * small[1][i]; // dot: chain scalar | -march=native
    }
    sink = sum;
}

KERNEL dot_mended(void) {
    double sum = 0;
    long n = size;
#pragma omp simd reduction(+ : sum)
    for (long i = 0; i < n; i++) sum += small[0][i] * small[1][i];
    sink = sum;
}

KERNEL exponentials(void) {
    for (long i = 0, n = size; i < n; i++) {
        small[2][i] = exp(small[0][i]); // exponentials: - scalar | -O3 -ffast-math -march=native
    }
}

KERNEL roots(void) {
    for (long i = 0, n = size; i < n; i++) {
        floats[1][i] = sqrtf(floats[0][i]); // roots: divide scalar | -O3 -fno-math-errno -march=native
    }
}

KERNEL distances(void) {
    float sum = 0;
    for (long i = 0, n = size; i < n; i++) {
        sum += sqrtf(floats[0][i]); // distances: - scalar | -O3 -fno-math-errno -march=native
    }
    sink = sum;
}

KERNEL distances_mended(void) {
    float sum = 0;
    long n = size;
#pragma omp simd reduction(+ : sum)
    for (long i = 0; i < n; i++) sum += sqrtf(floats[0][i]);
    sink = sum;
}

KERNEL quadrature(void) {
    double sum = 0;
    for (int i = 0, n = (int)size; i < n; i++) {
        sum += exp(-1e-6 * i * i) * cos(0.01 * i); // quadrature: - scalar | -O3 -ffast-math -march=native
    }
    sink = sum;
}

KERNEL waves(void) {
    for (long i = 0, n = size; i < n; i++) {
        small[2][i] = sin(small[0][i]) * cos(small[0][i]); // waves: - scalar | -O3 -ffast-math -march=native
    }
}

KERNEL waves_mended(void) {
    for (long i = 0, n = size; i < n; i++) small[2][i] = sin(small[0][i]);
    for (long i = 0, n = size; i < n; i++) small[2][i] *= cos(small[0][i]);
}

__attribute__((noinline)) static double plus_entry(double sum, const double *table, uint32_t index) {
    double entry = table[index]; // lookups: memory indirect
    return sum + entry;
}

static void look_up(const uint32_t *where) {
    double sum = 0;
    for (long i = 0; i < 4L * VISITS; i++) sum = plus_entry(sum, big, where[i]);
    sink = sum;
}

KERNEL lookups(void) {
    look_up(indices);
}

KERNEL lookups_mended(void) {
    look_up(sorted_indices);
}

KERNEL remainders(void) {
    uint64_t hash = 1, modulus = (uint64_t)divisor;
    for (long i = 0; i < SMALL; i++) {
        hash = (hash * 0x10000000001U + (uint64_t)i) % modulus; // remainders: divide
    }
    sink = (double)hash;
}

KERNEL remainders_mended(void) {
    uint64_t hash = 1;
    for (long i = 0; i < SMALL; i++) hash = (hash * 0x10000000001U + (uint64_t)i) % (1 << 20);
    sink = (double)hash;
}

KERNEL filter(void) {
    const uint32_t *from = indices;
    uint32_t *to = sorted_indices;
    for (long i = 0; i < VISITS; i++) {
        if (from[i] & 64) { // filter: branch
            *to++ = from[i];
        }
    }
}

KERNEL filter_mended(void) {
    const uint32_t *from = indices;
    uint32_t *to = sorted_indices;
    for (long i = 0; i < VISITS; i++) {
        *to = from[i];
        to += from[i] >> 6 & 1;
    }
}

static _Alignas(256) _Atomic long counters[2];

static void *count_in_place(void *counter) {
    for (long i = 0; i < 4L * VISITS; i++) {
        atomic_fetch_add((_Atomic long *)counter, i); // neighbours: atomic false-sharing
    }
    return NULL;
}

static void *count_locally(void *counter) {
    long sum = 0;
    for (long i = 0; i < 4L * VISITS; i++) {
        sum += i;
        __asm__ volatile("" : "+r"(sum));
    }
    atomic_fetch_add((_Atomic long *)counter, sum);
    return NULL;
}

/* The second thread lives on, as that of a pool does. */
static void *(*volatile job)(void *);
static pthread_barrier_t barrier;

static void *help(void *counter) {
    for (;;) {
        pthread_barrier_wait(&barrier);
        job(counter);
        pthread_barrier_wait(&barrier);
    }
}

static void on_two_threads(void *(*work)(void *), _Atomic long *second) {
    pthread_t helper;
    if (!job && (pthread_barrier_init(&barrier, NULL, 2) || pthread_create(&helper, NULL, help, (void *)second)))
        abort();
    job = work;
    pthread_barrier_wait(&barrier);
    work((void *)counters);
    pthread_barrier_wait(&barrier);
}

KERNEL neighbours(void) {
    on_two_threads(count_in_place, &counters[1]);
}

KERNEL neighbours_mended(void) {
    on_two_threads(count_locally, &counters[1]);
}

static void *count_together(void *counter) {
    for (long i = 0; i < 4L * VISITS; i++) {
        atomic_fetch_add((_Atomic long *)counter, 1); // one_counter: atomic
    }
    return NULL;
}

KERNEL one_counter(void) {
    on_two_threads(count_together, &counters[0]);
}

KERNEL one_counter_mended(void) {
    on_two_threads(count_locally, &counters[0]);
}

KERNEL decay(void) {
    double level = sink * 0 + 1e-310;
    for (long i = 0, n = size; i < n; i++) {
        level *= 1.0000001; // decay: chain subnormal
    }
    small[2][0] = level;
}

WIDE KERNEL axpy(void) {
    long n = size;
#pragma omp simd
    for (long i = 0; i < n; i++) {
        small[2][i] = 0.5 * small[1][i] + small[0][i]; // axpy: good
    }
}

WIDE KERNEL tiled_product(void) {
    enum { EDGE = 64 };
    const double *a = big, *b = other;
    double *c = big + LARGE / 2;
    long n = side;
    for (long inner = 0; inner < n; inner += EDGE)
        for (long left = 0; left < n; left += EDGE)
            for (long i = 0; i < EDGE; i++)
                for (long k = inner; k < inner + EDGE; k++) {
                    double factor = a[i * n + k];
#pragma omp simd
                    for (long j = left; j < left + EDGE; j++) {
                        c[i * n + j] += factor * b[k * n + j]; // tiled_product: good
                    }
                }
}

KERNEL running_total(void) {
    double sum = 0;
    for (long i = 0, n = size; i < n; i++) {
        small[2][i] = sum += small[0][i]; // running_total: good
    }
}

KERNEL small_histogram(void) {
    static uint32_t bins[256];
    const uint32_t *from = indices;
    for (long i = 0; i < 16L * SMALL; i++) {
        bins[from[i] & 255]++; // small_histogram: good
    }
    sink = bins[size & 255];
}

KERNEL mesh_assembly(void) {
    for (long i = 0, n = size; i < n; i++) {
        small[2][in_order[i]] += small[0][i]; // mesh_assembly: good
    }
}

KERNEL smoothing(void) {
    double *values = small[2];
    for (long i = 1, n = size; i < n; i++) {
        values[i] = 0.5 * values[i - 1] + small[0][i]; // smoothing: good
    }
}

/* Its time is that of page faults. */
KERNEL first_touch(void) {
    long bytes = 8L * LARGE;
    char *pages = mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (long i = 0; i < bytes; i += 4096) {
        pages[i] = 1; // first_touch: good
    }
    munmap(pages, (size_t)bytes);
}

/* Loops that do not start their lines with a keyword. Each is marked on its first line. */
/* clang-format off */
#define BELOW(n) for (long i = 0; i < (n); i++)
#define AS_STATEMENT(call) do { call; } while (0)
static inline void after_header(double *y, long n) { for (long i = 0; i < n; i++) { // loop of 3 lines
    y[i] = y[i] * 0.5 + 1;
} }
static inline void after_condition(double *y, long n) {
    if (n > 3) for (long i = 0; i < n; i++) // loop of 2 lines
        y[i] = y[i] * 0.25 + 1;
}
static inline void by_macro(double *y, long n) {
    BELOW(n) { // loop of 3 lines
        y[i] = y[i] * 0.125 + 1;
    }
}
/* clang-format on */

KERNEL unusual_loops(void) {
    AS_STATEMENT(after_header(small[2], size));
    after_condition(small[2], size);
    by_macro(small[2], size);
}

static node *linked(const uint32_t *order) {
    node *nodes = calloc(VISITS, sizeof *nodes);
    for (long i = 0; i + 1 < VISITS; i++) nodes[order[i]].next = &nodes[order[i + 1]];
    return &nodes[order[0]];
}

static void prepare_lists(uint64_t *state) {
    uint32_t *order = malloc(VISITS * sizeof *order);
    for (uint32_t i = 0; i < VISITS; i++) order[i] = i;
    ordered_list = linked(order);
    for (uint32_t i = VISITS - 1; i > 0; i--) {
        uint32_t j = (uint32_t)(next_random(state) % i), kept = order[i];
        order[i] = order[j], order[j] = kept;
    }
    shuffled_list = linked(order);
    free(order);
}

/* Kernels that stay in the cache start at once. */
static void prepare(char need) {
    uint64_t state = 1;
    for (long i = 0; i < SMALL; i++) floats[0][i] = (float)(small[0][i] = small[1][i] = 1 + (double)i / SMALL);
    for (uint32_t i = 0; i < SMALL; i++) in_order[i] = i;
    if (need == 'l') prepare_lists(&state);
    if (need == 'b' || need == 'i') {
        big = memset(malloc(LARGE * sizeof *big), 0x3f, LARGE * sizeof *big);
        other = need == 'b' ? memset(malloc(LARGE * sizeof *big), 0x3f, LARGE * sizeof *big) : NULL;
    }
    if (need != 'i') return;
    indices = malloc(4L * VISITS * sizeof *indices);
    sorted_indices = malloc(4L * VISITS * sizeof *indices);
    for (uint32_t i = 0; i < 4L * VISITS; i++) {
        indices[i] = (uint32_t)(next_random(&state) % LARGE);
        sorted_indices[i] = 4 * i + indices[i] % 4;
    }
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

#define ROW(name, need)                                                                                                \
    { #name, name, need }
#define PAIR(name, need) ROW(name, need), ROW(name##_mended, need)

int main(int count, char **words) {
    static const struct {
        const char *name;
        void (*run)(void);
        char need; /* big arrays, indices too, or lists */
    } kernels[] = {PAIR(column_scale, 'b'),
                   PAIR(transpose, 'b'),
                   PAIR(cube, 'b'),
                   PAIR(one_field, 'b'),
                   PAIR(scatter, 'i'),
                   PAIR(list_walk, 'l'),
                   PAIR(many_passes, 'b'),
                   PAIR(dot, 0),
                   ROW(exponentials, 0),
                   ROW(roots, 0),
                   PAIR(distances, 0),
                   ROW(quadrature, 0),
                   PAIR(waves, 0),
                   PAIR(lookups, 'i'),
                   PAIR(remainders, 0),
                   PAIR(filter, 'i'),
                   PAIR(neighbours, 0),
                   PAIR(one_counter, 0),
                   ROW(decay, 0),
                   ROW(axpy, 0),
                   ROW(tiled_product, 'b'),
                   ROW(running_total, 0),
                   ROW(small_histogram, 'i'),
                   ROW(mesh_assembly, 0),
                   ROW(smoothing, 0),
                   ROW(first_touch, 0),
                   ROW(unusual_loops, 0)};
    for (size_t i = 0; count == 3 && i < sizeof kernels / sizeof *kernels; i++) {
        if (strcmp(kernels[i].name, words[1]) != 0) continue;
        prepare(kernels[i].need);
        double start = now(), end = start + strtod(words[2], NULL), calls = 0;
        for (long batch = 1; now() < end; calls += (double)batch, batch += batch / 4 + (calls > 8))
            for (long call = 0; call < batch; call++) kernels[i].run();
        printf("%g\n", (now() - start) / calls);
        return 0;
    }
    return 2;
}
