/* A team whose time is nearly all in a call of OpenMP's own. */
#include <omp.h>

static void spin(double seconds)
{
    if (seconds <= 0)
        return;
    for (double end = omp_get_wtime() + seconds; omp_get_wtime() < end;)
        omp_get_wtime();
}

int main(void)
{
#pragma omp parallel num_threads(2)
    spin(0.3 * omp_get_thread_num());
    return 0;
}
