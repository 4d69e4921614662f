/* The axes that need only the C library. It calls the probes itself, as a rewritten file would. */
#include <dlfcn.h>
#include <fcntl.h>
#include <prof.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "axes.h"
#include "runtime/probe/probe.h"
#include "runtime/probe/site.h"

void __cyg_profile_func_enter(void *routine, void *call_site);
void __cyg_profile_func_exit(void *routine, void *call_site);

static void need(int condition)
{
    if (!condition)
        exit(1);
}

static unsigned long enter(long number)
{
    char descriptor[96];
    snprintf(descriptor, sizeof descriptor, "r%s\t1\t2\tfile%ld.c", named("routine", number),
             number / 20);
    return __prof_enter(site_key(descriptor), descriptor);
}

static void children(long count)
{
    for (long i = 0; i < count; i++)
        __prof_exit(enter(i));
}

static void routines(long count)
{
    for (long first = 0; first < count; first += 20) {
        unsigned long frame = enter(first);
        for (long i = 1; i < 20; i++)
            __prof_exit(enter(first + i));
        __prof_exit(frame);
    }
}

/* Each is called until it stops reading the clock. */
static void hot_routines(long count)
{
    for (long i = 0; i < count; i++) {
        prof_handle timer = prof_timer_create(named("hot", i));
        for (int call = 0; call < 200; call++) {
            prof_timer_start(timer);
            prof_timer_stop(timer);
        }
    }
}

static void hooked_routines(long count)
{
    for (long i = 0; i < count; i++) {
        __cyg_profile_func_enter(empty_routine(i), NULL);
        __cyg_profile_func_exit(empty_routine(i), NULL);
    }
}

/* A tree with ten children to a node. */
static void on_paths_below(long path, long level, long count, void (*visit)(void))
{
    for (long child = 10 * path + 1; child <= 10 * path + 10 && child <= count; child++) {
        unsigned long frame = enter(10 * level + child % 10);
        if (visit)
            visit();
        on_paths_below(child, level + 1, count, visit);
        __prof_exit(frame);
    }
}

static void paths(long count)
{
    on_paths_below(0, 0, count, NULL);
}

static void descend(long depth, long distinct)
{
    unsigned long *frames = calloc((size_t)depth + 1, sizeof *frames);
    for (long i = 0; i < depth; i++)
        frames[i] = enter(i % distinct);
    while (depth--)
        __prof_exit(frames[depth]);
    free(frames);
}

static void recursion(long depth)
{
    descend(depth, 3);
}

/* The second path is of routines that are known already. */
static void depth(long count)
{
    descend(count, count);
    unsigned long frame = enter(-1);
    descend(count, count);
    __prof_exit(frame);
}

static void *thread_work(void *barrier)
{
    children(10);
    if (barrier)
        pthread_barrier_wait(barrier);
    return NULL;
}

static void *only_wait(void *barrier)
{
    pthread_barrier_wait(barrier);
    return NULL;
}

static void run_together(long count, void *(*work)(void *), useconds_t microseconds)
{
    pthread_t *ids = calloc((size_t)count + 1, sizeof *ids);
    pthread_barrier_t barrier;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 * 1024);
    pthread_barrier_init(&barrier, NULL, (unsigned)count + 1);
    for (long i = 0; i < count; i++)
        need(!pthread_create(&ids[i], &small, work, &barrier));
    usleep(microseconds);
    pthread_barrier_wait(&barrier);
    for (long i = 0; i < count; i++)
        pthread_join(ids[i], NULL);
    free(ids);
}

static void threads(long count)
{
    run_together(count, thread_work, 0);
}

/* They last until sampling has found them. */
static void threads_without_probes(long count)
{
    run_together(count, only_wait, 100000);
}

static void threads_in_turn(long count)
{
    for (pthread_t id; count--; pthread_join(id, NULL))
        need(!pthread_create(&id, NULL, thread_work, NULL));
}

static void forks(long count)
{
    children(100);
    for (; count--; wait(NULL)) {
        if (!fork()) {
            children(10);
            exit(0);
        }
    }
}

/* The caller has made copies of plugin.c's library, as 0.so and so on. */
static void libraries(long count)
{
    for (long i = 0; i < count; i++) {
        char path[32];
        snprintf(path, sizeof path, "./%ld.so", i);
        void *library = dlopen(path, RTLD_NOW);
        need(library != NULL);
        ((void (*)(void))dlsym(library, "work"))();
    }
}

static void named_timers(long count)
{
    for (long i = 0; i < count; i++) {
        prof_start(named("timer", i));
        prof_stop(named("timer", i));
    }
}

static void numbered_timers(long count)
{
    for (long i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "step %ld", i);
        prof_start(name);
        prof_stop(name);
    }
}

static void handle_timers(long count)
{
    for (long i = 0; i < count; i++) {
        prof_handle timer = prof_timer_create(named("timer", i));
        prof_timer_start(timer);
        prof_timer_stop(timer);
    }
}

static void nested_timers(long count)
{
    for (long i = 0; i < count; i++)
        prof_start(named("timer", i));
    while (count--)
        prof_stop(named("timer", count));
}

/* The oldest of those that run is stopped first, as with one for each request in flight. */
static void overlapping_timers(long count)
{
    for (long i = 0; i < 5000 + count; i++) {
        if (i < 5000)
            prof_start(named("timer", i % (count + 1)));
        if (i >= count)
            prof_stop(named("timer", (i - count) % (count + 1)));
    }
}

static void unstopped_timers(long count)
{
    for (long i = 0; i < count; i++)
        prof_start(named("timer", i % 3));
}

static void dynamic_timers(long count)
{
    for (long i = 0; i < count; i++) {
        prof_dynamic_start("step");
        prof_dynamic_stop("step");
    }
}

static void dynamic_phases(long count)
{
    for (long i = 0; i < count; i++) {
        prof_dynamic_phase_start("step");
        children(3);
        prof_dynamic_phase_stop("step");
    }
}

static void phases(long count)
{
    for (long i = 0; i < count; i++) {
        prof_phase_start(named("phase", i));
        children(10);
        prof_phase_stop(named("phase", i));
    }
}

static void parameter_values(long count)
{
    for (long i = 0; i < count; i++) {
        prof_start("solve");
        prof_param("size", i);
        prof_stop("solve");
    }
}

static void events(long count)
{
    for (long i = 0; i < count; i++)
        prof_event(named("event", i), (double)i);
}

static void note_size(void)
{
    prof_context_event("size", 1);
}

static void context_events(long count)
{
    on_paths_below(0, 0, count, note_size);
}

static void facts(long count)
{
    for (long i = 0; i < count; i++)
        prof_metadata(named("fact", i), "value");
}

/* There are as many paths as pauses. */
static void pauses(long count)
{
    hot_routines(200);
    paths(count);
    while (count--) {
        prof_pause();
        prof_resume();
    }
}

static void snapshots(long count)
{
    paths(count);
    for (int i = 0; i < 5; i++)
        prof_dump();
}

static void *volatile block;

static void leak(void)
{
    block = malloc(24);
}

static void leaks(long count)
{
    while (count--)
        leak();
}

static void live_blocks(long count)
{
    void **blocks = calloc((size_t)count + 1, sizeof *blocks);
    for (long i = 0; i < count; i++)
        block = blocks[i] = malloc(24);
    for (long i = 0; i < count; i++)
        free(blocks[i]);
    free(blocks);
}

static void allocation_sites(long count)
{
    on_paths_below(0, 0, count, leak);
}

/* They are never touched, so they take only address space. */
static void huge_blocks(long count)
{
    while (count--)
        block = malloc(64 << 20);
}

/* Files in memory, so that the disk's cost does not hide the tracker's. */
static void files(long count)
{
    for (long i = 0; i < count; i++) {
        int file = memfd_create(named("file", i), 0);
        need(write(file, "x", 1) == 1 && !close(file));
    }
}

static void descriptors(long count)
{
    while (count--)
        need(write(open("/dev/null", O_WRONLY), "x", 1) == 1);
}

static void spin(void)
{
    for (volatile int turn = 0; turn < 2000; turn++)
        continue;
}

static void spin_in_stacks(long count)
{
    for (long i = 0; i < count; i++)
        below_stack(rand() % 100000, 5, spin);
}

static void spin_deeply(long depth)
{
    for (int i = 0; i < 300; i++)
        below_stack(0, (int)depth, spin);
}

static void calls(long count)
{
    prof_handle timer = prof_timer_create("call");
    while (count--) {
        prof_timer_start(timer);
        prof_timer_stop(timer);
    }
}

static void code_blocks(long count)
{
    for (long i = 0; i < count; i++)
        empty_routine(i)(NULL);
}

int main(int argc, char **argv)
{
    /* clang-format off */
    static const struct axis axes[] = {
        AXIS(children), AXIS(routines), AXIS(hot_routines), AXIS(hooked_routines), AXIS(paths),
        AXIS(recursion), AXIS(depth), AXIS(threads), AXIS(threads_without_probes),
        AXIS(threads_in_turn), AXIS(forks), AXIS(libraries), AXIS(named_timers),
        AXIS(numbered_timers), AXIS(handle_timers), AXIS(nested_timers), AXIS(overlapping_timers),
        AXIS(unstopped_timers), AXIS(dynamic_timers), AXIS(dynamic_phases), AXIS(phases),
        AXIS(parameter_values), AXIS(events), AXIS(context_events), AXIS(facts), AXIS(pauses),
        AXIS(snapshots), AXIS(leaks), AXIS(live_blocks), AXIS(allocation_sites), AXIS(huge_blocks),
        AXIS(files), AXIS(descriptors), AXIS(spin_in_stacks), AXIS(spin_deeply), AXIS(calls),
        AXIS(code_blocks), {0}};
    /* clang-format on */
    return run_axis(axes, argc, argv);
}
