/* Gives a thread its record before it runs any of the program. It may count calls, or be sampled,
   without ever calling the runtime. */
#include <dlfcn.h>
#include <pthread.h>

#include "runtime/core/thread.h"
#include "runtime/record/counted_modules.h"
#include "runtime/record/settings.h"
#include "runtime/system/loaded_elf.h"
#include "runtime/system/tools.h"

typedef int thread_creator(pthread_t *thread, const pthread_attr_t *attributes,
                           void *(*routine)(void *), void *argument);

struct start {
    struct start *next_free;
    void *(*routine)(void *);
    void *argument;
};

static struct start *free_starts;

/* Their threads sleep through the run, and would pass for idle workers. Sampling still finds one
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
    profrt_thread_begin();
    struct start start = *(struct start *)data;
    release_start(data);
    return start.routine(start.argument);
}

/* The C library takes thread-local storage from the stack, and the counts must not cost the program
   any. The copy shares what the original points to, and is not destroyed. */
static const pthread_attr_t *with_room_for_counts(const pthread_attr_t *attributes,
                                                  pthread_attr_t *copy)
{
    size_t room = 0, size;
    FOR_EACH_COUNT_SET(set)
    room += set->is_table ? 0 : set->size * sizeof(int64_t);
    void *stack;
    if (!room || !attributes || pthread_attr_getstack(attributes, &stack, &size) ||
        (uintptr_t)stack + size || !size)
        return attributes;
    *copy = *attributes;
    return pthread_attr_setstacksize(copy, size + room) ? attributes : copy;
}

/* A sanitizer that comes first passes its own routine, which must run before anything else. */
static bool follows_sanitizer(void)
{
    return profrt_has_sanitizer() &&
           dlsym(RTLD_DEFAULT, "pthread_create") != (void *)pthread_create;
}

__attribute__((weak)) int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                                         void *(*routine)(void *), void *argument)
{
    static thread_creator *_Atomic next;
    if (!next)
        next = (thread_creator *)dlsym(RTLD_NEXT, "pthread_create");
    bool needs_record = (profrt_settings.sampling || profrt_count_sets) && !profrt_busy &&
                        !follows_sanitizer() && !is_helper(routine);
    struct start *start = needs_record ? take_start() : NULL;
    pthread_attr_t larger;
    attributes = with_room_for_counts(attributes, &larger);
    if (!start)
        return next(thread, attributes, routine, argument);
    start->routine = routine;
    start->argument = argument;
    int error = next(thread, attributes, begin_thread, start);
    if (error)
        release_start(start);
    return error;
}
