/* Monte Carlo simulation of a Lennard-Jones fluid in a periodic box.
   Most of its time is spent inside the maths library. The report shows which of these lines asked for it. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>

enum { SIDE = 8, PARTICLES = SIDE * SIDE * SIDE, MOVES = 25000 };
static const double SPACING = 1.1, BOX = SIDE * 1.1, TEMPERATURE = 1.2;

typedef struct {
    double x, y, z;
} point;

static double uniform(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 11) * 0x1p-53;
}

static double nearest_image(double gap) {
    return gap - BOX * round(gap / BOX);
}

static double pair_energy(point a, point b) {
    double dx = nearest_image(a.x - b.x), dy = nearest_image(a.y - b.y), dz = nearest_image(a.z - b.z);
    double r = sqrt(dx * dx + dy * dy + dz * dz);
    return 4 * (pow(r, -12) - pow(r, -6));
}

static double energy_at(const point *particles, int moved, point place) {
    double energy = 0;
    for (int other = 0; other < PARTICLES; other++)
        if (other != moved) energy += pair_energy(place, particles[other]);
    return energy;
}

int main(void) {
    point particles[PARTICLES], *next = particles;
    for (int x = 0; x < SIDE; x++)
        for (int y = 0; y < SIDE; y++)
            for (int z = 0; z < SIDE; z++) *next++ = (point){x * SPACING, y * SPACING, z * SPACING};

    uint64_t state = 1;
    int accepted = 0;
    for (int move = 0; move < MOVES; move++) {
        int moved = move % PARTICLES;
        point from = particles[moved], to = from;
        to.x += 0.2 * (uniform(&state) - 0.5);
        to.y += 0.2 * (uniform(&state) - 0.5);
        to.z += 0.2 * (uniform(&state) - 0.5);
        double change = energy_at(particles, moved, to) - energy_at(particles, moved, from);
        if (uniform(&state) >= exp(-change / TEMPERATURE)) continue;
        particles[moved] = to;
        accepted++;
    }
    printf("accepted %d of %d moves\n", accepted, MOVES);
    return 0;
}
