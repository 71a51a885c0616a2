/* scaling CASE [mended]: ways to scale badly on two cores, each with its cure. The line that holds the case up ends in
   a comment with its name. It prints the seconds that the case took, and those that `alone` took of them.

   serial, serial-briefly, serial-threads, serial-children
                    One thread works alone, and then two do as much each: by OpenMP, in long rounds or in rounds far
                    shorter than a sample; by plain threads; and by child processes.
   uneven, uneven-in-turns, uneven-threads
                    One of two threads has three quarters of the work or more: always the same, each in turn, and with
                    plain threads.
   tiny             A parallel loop has next to nothing to do.
   crowded          It has eight threads.  */
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

enum { WORK = 400000000, ROUNDS = 16, UNIT = WORK / ROUNDS, PIECES = 32 };

static bool is_mended;
static double seconds_alone;

static double seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

NOINLINE static void alone(long work) {
    double start = seconds();
    BURN(work); // serial
    seconds_alone += seconds() - start;
}

NOINLINE static void *together(void *work) {
    BURN(*(const long *)work); // together
    return NULL;
}

static void in_openmp(long work) {
#pragma omp parallel num_threads(2)
    together(&work);
}

static void in_threads(long first, long second) {
    pthread_t threads[2];
    long work[] = {first, second};
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, together, &work[i]); // uneven-threads
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}

static void in_equal_threads(long work) {
    in_threads(work, work);
}

static void in_children(long work) {
    for (int i = 0; i < 2; i++)
        if (fork() == 0) exit(together(&work) != NULL);
    while (wait(NULL) > 0) continue;
}

static void serial(void (*in_parallel)(long), long unit) {
    for (long done = 0; done < WORK; done += unit) {
        if (!is_mended) alone(unit);
        in_parallel(is_mended ? unit * 3 / 2 : unit);
    }
}

static void uneven(bool takes_turns) {
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel for schedule(static, is_mended ? 1 : PIECES / 2) num_threads(2) // uneven-loop
        for (long i = 0; i < PIECES; i++) {
            long size = takes_turns && round % 2 ? PIECES - i : i;
            together(&(long){size * size * (UNIT / (PIECES * PIECES * PIECES / 8))});
        }
    }
}

static void tiny(void) {
    for (long round = 0; round < WORK / 400; round++) {
        if (is_mended) {
            together(&(long){40});
            continue;
        }
#pragma omp parallel num_threads(2) // tiny
        together(&(long){20});
    }
}

static void crowded(void) {
    for (long round = 0; round < WORK / 16000; round++) {
#pragma omp parallel for num_threads(is_mended ? 2 : 8) // crowded
        for (int i = 0; i < 8; i++) together(&(long){2000});
    }
}

int main(int argc, char **argv) {
    const char *name = argc > 1 ? argv[1] : "";
    is_mended = argc > 2;
    double start = seconds();
    if (!strcmp(name, "serial")) serial(in_openmp, UNIT);
    if (!strcmp(name, "serial-briefly")) serial(in_openmp, UNIT / 500);
    if (!strcmp(name, "serial-threads")) serial(in_equal_threads, UNIT);
    if (!strcmp(name, "serial-children")) serial(in_children, 4L * UNIT);
    if (!strcmp(name, "uneven")) uneven(false);
    if (!strcmp(name, "uneven-in-turns")) uneven(true);
    if (!strcmp(name, "uneven-threads")) in_threads(is_mended ? WORK : WORK / 4, is_mended ? WORK : WORK / 4 * 7);
    if (!strcmp(name, "tiny")) tiny();
    if (!strcmp(name, "crowded")) crowded();
    printf("%f %f\n", seconds() - start, seconds_alone);
}
