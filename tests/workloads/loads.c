/* loads MILLISECONDS: runs each loop for that much CPU time. The line that ends in a comment with the name of its
   function holds the loop up, though gcc or clang gives its load another line, or none. */
#include <string.h>
#include <time.h>

#include "burn.h"

enum { SIDE = 2048, NODES = 1 << 19, FEW = 1024 };

struct node {
    struct node *next;
    long value;
    char padding[112];
};

static struct node *nodes, **order;
static double *grid;
static volatile long side = SIDE;
static volatile double result;

NOINLINE static long list(struct node *const *head) {
    long mix = 0;
    struct node *at = *head;
    while (at) {
        mix += 1;
        at = at->next; // list
        mix ^= mix >> 2;
    }
    return mix;
}

NOINLINE static long field(void) {
    long mix = 0;
    for (long i = 0; i < NODES; i++) {
        long value = order[i]->value; // field
        mix *= 3;
        mix += value;
    }
    return mix;
}

NOINLINE static double column(long size) {
    double sum = 0;
    for (long j = 0; j < size; j++)
        for (long i = 0; i < size; i++) {
            double cell = grid[i * size + j]; // column
            sum += cell;
        }
    return sum;
}

NOINLINE static double row(long size) {
    double sum = 0;
    for (long i = 0; i < size; i++) {
        double cell = grid[i];
        sum += cell; // row
    }
    return sum;
}

int main(int argc, char **argv) {
    nodes = calloc(NODES, sizeof *nodes);
    order = calloc(NODES, sizeof(struct node *));
    grid = malloc(sizeof *grid * SIDE * SIDE);
    memset(grid, 1, sizeof *grid * SIDE * SIDE);
    for (long i = 0; i < NODES; i++) {
        long j = random() % (i + 1);
        order[i] = order[j];
        order[j] = &nodes[i];
    }
    for (long i = 1; i < NODES; i++) order[i - 1]->next = order[i];
    clock_t length = arg_or(argc, argv, 1, 1000) * (CLOCKS_PER_SEC / 1000);
    for (clock_t end = clock() + length; clock() < end;) result = (double)list(order + (side != SIDE));
    for (clock_t end = clock() + length; clock() < end;) result = (double)field();
    for (clock_t end = clock() + length; clock() < end;) result = column(side);
    for (clock_t end = clock() + length; clock() < end;)
        for (int i = 0; i < FEW; i++) result = row(side);
    return 0;
}
