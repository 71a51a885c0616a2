/* The mean of a grid, two hundred times. The loops are the wrong way round, and the sum takes one number at a time. */
#include <stdio.h>

enum { SIDE = 1024, REPEATS = 200 };
static float grid[SIDE][SIDE];

__attribute__((noinline)) static float mean(void) {
    float sum = 0;
    for (int column = 0; column < SIDE; column++)
        for (int row = 0; row < SIDE; row++) {
            sum += grid[row][column];
        }
    return sum / (SIDE * SIDE);
}

int main(void) {
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++) grid[row][column] = (float)((row + column) % 4);
    float total = 0;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        grid[0][0] = (float)(repeat % 2);
        total += mean();
    }
    printf("%.3f\n", total / REPEATS);
    return 0;
}
