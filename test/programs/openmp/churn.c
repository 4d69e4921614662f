/* churn COUNT: that many threads come and go, four at a time, and each starts a team of two. */
#include <pthread.h>
#include <stdlib.h>

static void step(void)
{
#pragma omp critical
    __asm__ volatile("");
}

static void *visit(void *result)
{
#pragma omp parallel num_threads(2)
    step();
    return result;
}

int main(int argc, char **argv)
{
    for (int left = argc > 1 ? atoi(argv[1]) : 0; left > 0; left -= 4) {
        pthread_t threads[4];
        for (int i = 0; i < 4; i++)
            while (pthread_create(&threads[i], NULL, visit, NULL))
                continue;
        for (int i = 0; i < 4; i++)
            pthread_join(threads[i], NULL);
    }
    return 0;
}
