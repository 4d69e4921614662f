/* Traces five steps of twenty. */
#include <prof.h>

int main(void)
{
    for (int step = 0; step < 20; step++) {
        if (step == 10)
            prof_trace_begin();
        prof_phase_start("step");
        prof_event("residual", 1.0 / (step + 1));
        prof_phase_stop("step");
        if (step == 14)
            prof_trace_end();
    }
    return 0;
}
