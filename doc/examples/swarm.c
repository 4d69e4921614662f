/* Particles that attract one another, with four common faults: the threads get unequal shares, a
   block is allocated for each particle, one is never freed, and each line of output is flushed. */
#include <math.h>
#include <prof.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    COUNT = 4000,
    STEPS = 20
};

static double *scatter(void)
{
    double *place = malloc(COUNT * sizeof *place);
    for (int i = 0; i < COUNT; i++)
        place[i] = sin(i);
    return place;
}

static double pull_on(const double *place, int i)
{
    double *gap = malloc((size_t)(i + 1) * sizeof *gap), pull = 0;
    for (int j = 0; j <= i; j++)
        gap[j] = place[j] - place[i];
    for (int j = 0; j <= i; j++)
        pull += atan(gap[j]);
    free(gap);
    return pull / COUNT;
}

static double advance(double *place)
{
    static double pull[COUNT];
#pragma omp parallel for
    for (int i = 0; i < COUNT; i++)
        pull[i] = pull_on(place, i);
    double greatest = 0;
    for (int i = 0; i < COUNT; i++) {
        place[i] += 0.01 * pull[i];
        greatest = fmax(greatest, fabs(pull[i]));
    }
    return greatest;
}

static void save(const double *place, FILE *out)
{
    for (int i = 0; i < COUNT; i++) {
        fprintf(out, "%g\n", place[i]);
        fflush(out);
    }
}

int main(void)
{
    FILE *out = fopen("swarm.txt", "w");
    if (!out)
        return 1;
    prof_start("set up");
    double *place = scatter();
    prof_stop("set up");
    for (int step = 0; step < STEPS; step++) {
        prof_dynamic_phase_start("step");
        prof_event("greatest pull", advance(place));
        save(place, out);
        prof_dynamic_phase_stop("step");
    }
    return fclose(out) != 0;
}
