/* Sums a pair potential. It has a long routine, a short and hot one, and a tiny one. */
#include <math.h>
#include <stdio.h>

enum {
    PARTICLES = 2000,
    STEPS = 8
};

static double position[PARTICLES], energy[PARTICLES];

static double square(double value)
{
    return value * value;
}

static double potential(double distance, int terms)
{
    double sum = 0;
    for (int k = 1; k < terms; k++)
        sum += exp(-distance * k) / k;
    return sum;
}

static void add_energies(void)
{
    for (int i = 0; i < PARTICLES; i++)
        for (int j = 0; j < i; j++)
            energy[i] += potential(square(position[i] - position[j]), 12);
}

int main(void)
{
    for (int i = 0; i < PARTICLES; i++)
        position[i] = i * 1e-3;
    for (int step = 0; step < STEPS; step++)
        add_energies();
    printf("%g\n", energy[9]);
    return 0;
}
