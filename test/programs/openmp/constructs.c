/* Every construct, a known number of times. Tests find a construct's line by its comment. */
#include <omp.h>
#include <stdio.h>

static long total;

static void add(long amount)
{
    __atomic_fetch_add(&total, amount, __ATOMIC_RELAXED);
}

static void share_work(omp_lock_t *lock, omp_nest_lock_t *nest)
{
#pragma omp for schedule(dynamic, 2)
    for (int i = 0; i < 20; i++)
        add(i);
#pragma omp for ordered schedule(dynamic)
    for (unsigned long long i = 0; i < (unsigned)omp_get_num_threads() * 2; i++) {
#pragma omp ordered
        add(1);
    }
#pragma omp sections
    {
        add(2);
#pragma omp section
        add(3);
    }
#pragma omp single
    add(4);
#pragma omp critical /* unnamed */
    add(5);
#pragma omp critical(named)
    add(6);
    omp_set_lock(lock);
    omp_unset_lock(lock);
    omp_set_nest_lock(nest);
    omp_set_nest_lock(nest);
    omp_unset_nest_lock(nest);
    omp_unset_nest_lock(nest);
#pragma omp barrier /* explicit */
    add(7);
}

static int fibonacci(int n)
{
    int a = 0, b = 0;
    if (n < 2)
        return n;
#pragma omp task shared(a) /* left */
    a = fibonacci(n - 1);
#pragma omp task shared(b) untied
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

static void make_tasks(void)
{
    long sum = 0;
    int answer = 0;
#pragma omp parallel num_threads(3) /* tasks */
#pragma omp single nowait
    {
        answer = fibonacci(10);
#pragma omp taskloop num_tasks(5) reduction(+ : sum)
        for (int i = 0; i < 50; i++)
            sum += i;
    }
#pragma omp parallel num_threads(3) reduction(task, + : sum)
    {
        int copied = 0;
#pragma omp single copyprivate(copied)
        copied = 9;
#pragma omp task in_reduction(+ : sum)
        sum += copied;
    }
    printf("%d %ld\n", answer, sum);
}

static void nest(void)
{
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2) /* outer */
    {
#pragma omp parallel num_threads(2) /* inner */
        add(8);
        add(9);
    }
}

int main(void)
{
    omp_lock_t lock;
    omp_nest_lock_t nest_lock;
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest_lock);
    omp_set_dynamic(0);
    for (int round = 0; round < 4; round++) {
#pragma omp parallel num_threads(3) /* shared */
        share_work(&lock, &nest_lock);
    }
#pragma omp parallel for schedule(guided) num_threads(3) /* combined */
    for (int i = 0; i < 30; i++)
        add(i);
    make_tasks();
    nest();
    printf("%ld\n", total);
    return 0;
}
