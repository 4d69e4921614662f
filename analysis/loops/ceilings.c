/* Each figure is the best of many short trials, in the thread's CPU time, so that other work on the
   machine disturbs it little. */
#include "analysis/loops/ceilings.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "instrumentor/support/errors.h"
#include "instrumentor/support/memory.h"
#include "runtime/format/caches.h"

enum {
    TRIALS = 24,
    MEMORY_TRIALS = 12,
    ARITHMETIC_ROUNDS = 500000,
    CACHE_TRIAL_BYTES = 128 << 20,
    LEAST_MEMORY_BYTES = 512 << 20,
    /* Between the arrays, so that their elements do not share their low address bits. */
    STAGGER = 1024
};

struct worker {
    pthread_t thread;
    pthread_barrier_t *start;
    struct ceilings ceilings;
};

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void keep_best(double *best, double work, double start)
{
    double seconds = cpu_seconds() - start;
    if (seconds > 0)
        *best = fmax(*best, work / seconds);
}

/* Memory is measured by STREAM's triad and counted in its way, with no bytes for write-allocation.
   A cache gets the better of that and plain reading. */
static void measure_level(struct worker *worker, enum memory_level level)
{
    size_t size = (size_t)worker->ceilings.working_sets[level] / 3;
    size_t spacing = (size + 4095) / 4096 * 4096 + STAGGER;
    char *memory = memset(must(aligned_alloc(STAGGER, 3 * spacing)), 0, 3 * spacing);
    /* Written, so that no page is the kernel's shared page of zeros. */
    for (size_t at = 0; at < 3 * spacing; at += STAGGER)
        *(volatile double *)(memory + at) = 1;
    char *const arrays[] = {memory, memory + spacing, memory + 2 * spacing};
    for (int trial = 0; trial < (level == LEVEL_MEMORY ? MEMORY_TRIALS : TRIALS); trial++) {
        memory_kernel *kernel = level != LEVEL_MEMORY && trial % 2 ? run_reading : run_triad;
        pthread_barrier_wait(worker->start);
        double start = cpu_seconds(), bytes = 0;
        do
            bytes += kernel(arrays, size);
        while (bytes < CACHE_TRIAL_BYTES);
        keep_best(&worker->ceilings.byte_rates[level], bytes, start);
    }
    free(memory);
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    for (unsigned width = 0; width < kernel_widths(); width++) {
        for (int trial = 0; trial < TRIALS; trial++) {
            pthread_barrier_wait(worker->start);
            double start = cpu_seconds(), flops = run_arithmetic(width, ARITHMETIC_ROUNDS);
            keep_best(&worker->ceilings.flop_rates[width], flops, start);
        }
    }
    for (enum memory_level level = 0; level < LEVEL_COUNT; level++)
        if (worker->ceilings.working_sets[level] > 0)
            measure_level(worker, level);
    return NULL;
}

/* Each is well within its level, and well beyond the one before. */
static void choose_working_sets(struct ceilings *ceilings)
{
    double first = fmax((double)cache_shape_of(LEVEL_L1).bytes, 32768);
    double second = (double)cache_shape_of(LEVEL_L2).bytes;
    struct cache_shape last = cache_shape_of(LEVEL_L3);
    double third = (double)last.bytes * fmin(last.instances, ceilings->threads);
    double all = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    double threads = ceilings->threads, *sizes = ceilings->working_sets;
    sizes[LEVEL_L1] = first * 0.75;
    sizes[LEVEL_L2] = second > 2 * first ? second / 2 : 0;
    sizes[LEVEL_L3] = third / threads >= 4 * second ? fmin(4 * second, third / threads / 2) : 0;
    sizes[LEVEL_MEMORY] =
        fmin(fmax(8 * third + 64 * second * threads, LEAST_MEMORY_BYTES), all / 8) / threads;
    for (enum memory_level level = 0; level < LEVEL_COUNT; level++)
        sizes[level] = fmax(floor(sizes[level] / (3 * KERNEL_STEP)) * 3 * KERNEL_STEP, 0);
}

unsigned usable_processors(void)
{
    cpu_set_t allowed[8];
    return sched_getaffinity(0, sizeof allowed, allowed)
               ? (unsigned)sysconf(_SC_NPROCESSORS_ONLN)
               : (unsigned)CPU_COUNT_S(sizeof allowed, allowed);
}

bool measure_ceilings(struct ceilings *ceilings, unsigned threads)
{
    if (!kernel_widths())
        return false;
    *ceilings = (struct ceilings){.threads = threads};
    gethostname(ceilings->host, sizeof ceilings->host - 1);
    choose_working_sets(ceilings);
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, threads);
    struct worker *workers = NEW_ARRAY(struct worker, threads);
    for (struct worker *worker = workers; worker < workers + threads; worker++) {
        *worker = (struct worker){.start = &start, .ceilings = *ceilings};
        int error = pthread_create(&worker->thread, NULL, work, worker);
        if (error)
            fail("cannot start %u threads: %s", threads, strerror(error));
    }
    for (struct worker *worker = workers; worker < workers + threads; worker++) {
        pthread_join(worker->thread, NULL);
        for (unsigned width = 0; width < KERNEL_WIDTHS; width++)
            ceilings->flop_rates[width] += worker->ceilings.flop_rates[width] / threads;
        for (enum memory_level level = 0; level < LEVEL_COUNT; level++)
            ceilings->byte_rates[level] += worker->ceilings.byte_rates[level] / threads;
    }
    pthread_barrier_destroy(&start);
    free(workers);
    return true;
}

double vector_peak(const struct ceilings *ceilings)
{
    double peak = 0;
    for (unsigned width = 0; width < KERNEL_WIDTHS; width++)
        peak = fmax(peak, ceilings->flop_rates[width]);
    return peak;
}

const char *width_name(unsigned width)
{
    static const char *const names[] = {"scalar", "128-bit", "256-bit", "512-bit"};
    return names[width];
}

const char *level_name(enum memory_level level)
{
    static const char *const names[] = {"L1", "L2", "L3", "memory"};
    return names[level];
}
