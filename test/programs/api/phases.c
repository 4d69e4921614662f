/* Sleeps for 10 ms in setup, and for 10, 20, 30 and 40 ms in the steps. */
#include <prof.h>
#include <unistd.h>

static void kernel(int milliseconds)
{
    usleep(1000 * milliseconds);
}

int main(void)
{
    prof_phase_start("setup");
    kernel(10);
    prof_phase_stop("setup");
    prof_phase_start("solve");
    for (int i = 1; i <= 4; i++) {
        prof_dynamic_phase_start("step");
        kernel(5 * i);
        kernel(5 * i);
        prof_dynamic_phase_stop("step");
    }
    prof_phase_stop("solve");
}
