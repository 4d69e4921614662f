/* Two PEs move known amounts, and PE 1 comes late to a barrier. */
#include <shmem.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static long flag, counter, lock, sync_space[SHMEM_REDUCE_SYNC_SIZE];
static long double wide;
static size_t length;
static double values[100], sums[100], work[100 + SHMEM_REDUCE_MIN_WRKDATA_SIZE];

static void move_data(int me, char *block)
{
    for (int i = 0; i < 1000; i++)
        shmem_putmem(block, values, me ? 16 : 64, !me);
    if (me)
        return;
    shmem_longdouble_p(&wide, 2.5L, 1);
    shmem_size_p(&length, 1000, 1);
    shmem_double_iput(values, sums, 2, 1, 10, 1);
    shmem_ctx_put32_nbi(SHMEM_CTX_DEFAULT, block, sums, 5, 1);
    shmem_quiet();
    shmem_get64(sums, values, 25, 1);
    shmem_long_atomic_add(&counter, 7, 1);
    printf("%Lg\n", shmem_longdouble_g(&wide, 1));
    shmem_long_p(&flag, 1, 1);
}

/* PE 1's delay begins only once PE 0 is at the barrier, however busy the machine is. */
static void come_late(int me)
{
    if (!me) {
        shmem_long_p(&flag, 2, 1);
    } else {
        shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 2);
        nanosleep(&(struct timespec){0, 600000000}, NULL);
    }
    shmem_barrier_all();
}

/* Prints the least nanoseconds that a put takes. */
static void time_puts(char *block)
{
    double least = 1e9;
    for (int round = 0; round < 200; round++) {
        struct timespec start, end;
        clock_gettime(CLOCK_MONOTONIC, &start);
        for (int i = 0; i < 10000; i++)
            shmem_putmem(block, values, 8, 1);
        clock_gettime(CLOCK_MONOTONIC, &end);
        double each = ((end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec)) / 10000;
        least = each < least ? each : least;
    }
    printf("%.1f\n", least);
}

int main(int count, char **arguments)
{
    const char *mode = count > 1 ? arguments[1] : "";
    for (int i = 0; i < SHMEM_REDUCE_SYNC_SIZE; i++)
        sync_space[i] = SHMEM_SYNC_VALUE;
    shmem_init();
    int me = shmem_my_pe();
    char *block = shmem_malloc(64);
    if (!strcmp(mode, "cost") && !me)
        time_puts(block);
    move_data(me, block);
    if (me)
        shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 1);
    for (int i = 0; i < 5; i++)
        shmem_barrier_all();
    if (!strcmp(mode, "quit") && me)
        shmem_global_exit(5);
    come_late(me);
    shmem_set_lock(&lock);
    shmem_clear_lock(&lock);
    values[1] = (double)counter;
    shmem_double_sum_to_all(sums, values, 100, 0, 0, 2, work, sync_space);
    if (!me)
        printf("%g\n", sums[1]);
    shmem_free(block);
    shmem_finalize();
    return 0;
}
