/* Known waits. Sleeping stands for work, so that the times hold on a busy machine. */
#include <omp.h>
#include <unistd.h>

static void work(int milliseconds)
{
    usleep(1000 * milliseconds);
}

static void uneven(void)
{
#pragma omp parallel num_threads(2)
    work(omp_get_thread_num() ? 50 : 250);
}

static void queue_up(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
    {
#pragma omp barrier
#pragma omp critical
        work(200);
        if (!omp_get_thread_num())
            omp_set_lock(&lock);
#pragma omp barrier
        if (!omp_get_thread_num())
            work(200);
        else if (!omp_test_lock(&lock))
            omp_set_lock(&lock);
        omp_unset_lock(&lock);
    }
}

/* The worker runs the task from within the closing barrier. */
static void hand_over(void)
{
#pragma omp parallel num_threads(2)
    if (!omp_get_thread_num()) {
#pragma omp task
        work(150);
        work(300);
    }
}

int main(void)
{
    uneven();
    work(200);
    queue_up();
    hand_over();
    uneven();
    work(200);
    return 0;
}
