/* A million iterations of a dynamic phase, and of one that the program numbers itself. */
#include <prof.h>
#include <stdio.h>

int main(void)
{
    for (int i = 0; i < 1000000; i++) {
        char name[32];
        sprintf(name, "cycle %d", i);
        prof_dynamic_phase_start("step");
        prof_phase_start(name);
        prof_start("kernel");
        prof_stop("kernel");
        prof_phase_stop(name);
        prof_dynamic_phase_stop("step");
    }
}
