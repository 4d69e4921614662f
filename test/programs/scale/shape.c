/* shape AXIS N: a run that is large along one axis, and small along the others. */
#include <fcntl.h>
#include <prof.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile unsigned sink;

/* Names that end in a number would be grouped like iterations. */
static const char *named(const char *stem, long number)
{
    static __thread char name[64];
    snprintf(name, sizeof name, "%s_%ld_x", stem, number);
    return name;
}

static void routines(long count)
{
    for (long i = 0; i < count; i++) {
        prof_start(named("routine", i));
        prof_stop(named("routine", i));
    }
}

static void write_file(long number)
{
    int file = open(named("file", number), O_WRONLY | O_CREAT, 0600);
    if (write(file, "x", 1) != 1 || close(file) || unlink(named("file", number)))
        exit(1);
}

static void *thread_work(void *barrier)
{
    routines(100);
    pthread_barrier_wait(barrier);
    return NULL;
}

/* They are all alive at once, so that none takes another's place. */
static void threads(long count)
{
    pthread_t *ids = calloc((size_t)count, sizeof *ids);
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, (unsigned)count);
    for (long i = 0; i < count; i++)
        if (pthread_create(&ids[i], NULL, thread_work, &barrier))
            exit(1);
    for (long i = 0; i < count; i++)
        pthread_join(ids[i], NULL);
    free(ids);
}

/* Each has names that no other has, as with a file for each rank. */
static void processes(long count)
{
    for (long i = 0; i < count; i++) {
        if (!fork()) {
            routines(20);
            for (long own = 10 * i; own < 10 * i + 10; own++) {
                prof_start(named("own", own));
                prof_context_event(named("event", own), 1);
                prof_stop(named("own", own));
            }
            write_file(i);
            exit(0);
        }
        wait(NULL);
    }
}

/* A tree with ten children to a node, and a leak and an event on each path. */
static void paths_below(long path, long level, long count)
{
    for (long child = 10 * path + 1; child <= 10 * path + 10 && child <= count; child++) {
        prof_start(named("routine", 10 * level + child % 10));
        prof_context_event("size", (double)child);
        *(volatile char *)malloc(8) = 0;
        paths_below(child, level + 1, count);
        prof_stop(named("routine", 10 * level + child % 10));
    }
}

static void paths(long count)
{
    paths_below(0, 0, count);
}

static void depth(long count)
{
    for (long i = 0; i < count; i++)
        prof_start(named("routine", i));
    while (count--)
        prof_stop(named("routine", count));
}

static void events(long count)
{
    for (long i = 0; i < count; i++)
        prof_event(named("event", i), (double)i);
}

static void facts(long count)
{
    for (long i = 0; i < count; i++)
        prof_metadata(named("fact", i), "value");
}

static void phases(long count)
{
    for (long i = 0; i < count; i++) {
        prof_phase_start(named("phase", i));
        routines(10);
        prof_phase_stop(named("phase", i));
    }
}

static void steps(long count)
{
    for (long i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "step %ld", i);
        prof_phase_start(name);
        routines(2);
        prof_phase_stop(name);
    }
}

static void files(long count)
{
    for (long i = 0; i < count; i++)
        write_file(i);
}

static void calls(long count)
{
    for (long i = 0; i < count; i += 20)
        routines(10);
}

/* Each level calls one of eight routines by chance, so that few samples have the same stack. */
#define EIGHT(X, level) \
    X(level, 0) X(level, 1) X(level, 2) X(level, 3) X(level, 4) X(level, 5) X(level, 6) X(level, 7)
#define LEVELS(X) EIGHT(X, 0) EIGHT(X, 1) EIGHT(X, 2) EIGHT(X, 3) EIGHT(X, 4) EIGHT(X, 5)
#define DECLARE(level, i) static void walk_##level##_##i(unsigned way);
#define LIST(level, i) walk_##level##_##i,
#define DEFINE(level, i)                                   \
    static void walk_##level##_##i(unsigned way)           \
    {                                                      \
        if (level < 5)                                     \
            walks[(level + 1) % 6 * 8 + way % 8](way / 8); \
        for (int turn = 0; turn < 100 + i; turn++)         \
            sink++;                                        \
    }
LEVELS(DECLARE)
static void (*const volatile walks[])(unsigned) = {LEVELS(LIST)};
LEVELS(DEFINE)

/* At 10,000 a second. */
static void samples(long count)
{
    while (clock() < count * (CLOCKS_PER_SEC / 10000))
        for (int i = 0; i < 100; i++)
            walks[rand() % 8]((unsigned)rand());
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*make)(long count);
    } axes[] = {{"names", routines}, {"threads", threads}, {"procs", processes}, {"paths", paths},
                {"depth", depth},    {"events", events},   {"facts", facts},     {"phases", phases},
                {"files", files},    {"trace", calls},     {"samples", samples}, {"steps", steps}};
    routines(10);
    for (size_t i = 0; argc == 3 && i < sizeof axes / sizeof *axes; i++) {
        if (!strcmp(argv[1], axes[i].name)) {
            axes[i].make(atol(argv[2]));
            return 0;
        }
    }
    return 2;
}
