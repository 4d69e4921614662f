/* lib/prof/new-threads.so, which `prof run` preloads so that a sampled thread is measured from its
   first instruction. Elsewhere the scanner finds it some milliseconds later. The part itself must
   not be preloaded, as its `profrt_part` would take the place of every other part's. */
#include <dlfcn.h>
#include <pthread.h>

#include "runtime/core/loaded_elf.h"
#include "runtime/core/module.h"
#include "runtime/core/settings.h"
#include "runtime/core/thread.h"

typedef int thread_creator(pthread_t *thread, const pthread_attr_t *attributes,
                           void *(*routine)(void *), void *argument);

struct start {
    struct start *next_free;
    void *(*routine)(void *);
    void *argument;
};

static struct start *free_starts;

/* Their threads sleep through the run, and would pass for idle workers. The scanner still finds one
   that computes. */
static bool is_helper(void *(*routine)(void *))
{
    static const char *const libraries[] = {"libuc",    "libmpi",      "libopen-pal", "libopen-rte",
                                            "libpmi",   "libfabric",   "libpsm",      "libcuda",
                                            "libcupti", "libjemalloc", NULL};
    const struct prof_module *module = profrt_module_at((const void *)routine);
    return module && profrt_library_is_among(module->path, libraries);
}

static struct start *take_start(void)
{
    profrt_lock();
    struct start *start = free_starts;
    if (start)
        free_starts = start->next_free;
    profrt_unlock();
    return start ? start : profrt_allocate(sizeof *start);
}

static void release_start(struct start *start)
{
    profrt_lock();
    start->next_free = free_starts;
    free_starts = start;
    profrt_unlock();
}

static void *begin_thread(void *data)
{
    struct start start = *(struct start *)data;
    release_start(data);
    profrt_thread();
    return start.routine(start.argument);
}

__attribute__((visibility("default"))) int pthread_create(pthread_t *thread,
                                                          const pthread_attr_t *attributes,
                                                          void *(*routine)(void *), void *argument)
{
    static thread_creator *_Atomic next;
    if (!next)
        next = (thread_creator *)dlsym(RTLD_NEXT, "pthread_create");
    struct start *start =
        profrt_settings.sampling && !profrt_busy && !is_helper(routine) ? take_start() : NULL;
    if (!start)
        return next(thread, attributes, routine, argument);
    start->routine = routine;
    start->argument = argument;
    int error = next(thread, attributes, begin_thread, start);
    if (error)
        release_start(start);
    return error;
}
