#include "runtime/openmp/gomp_bodies.h"

#include "runtime/core/text.h"

__thread const void *profgomp_running_body;

__attribute__((noinline, section("profrt_gomp_call"))) static void call(gomp_body *body, void *data)
{
    const void *outer = profgomp_running_body;
    profgomp_running_body = (const void *)body;
    body(data);
    profgomp_running_body = outer;
}

void profgomp_run_region(void *data)
{
    const struct gomp_region region = *(struct gomp_region *)data;
    struct omp_thread *self = region.team ? profomp_self() : NULL;
    if (self) {
        profomp_begin_work(self, region.team, (unsigned)region.gomp->omp_get_num_threads());
        if (region.share != NO_CONSTRUCT)
            profomp_open_share(self, region.share, (const void *)region.body);
    }
    call(region.body, region.data);
    if (self)
        profomp_end_work(self);
}

/* libgomp copies a task's data and writes into it, so the data cannot carry the body along.
   Each body gets a runner of its own instead, from a fixed stock. */
enum {
    RUNNERS = 1024
};

static gomp_body *task_bodies[RUNNERS];

__attribute__((noinline)) static void run_task(void *data, unsigned runner)
{
    gomp_body *body = task_bodies[runner];
    struct omp_thread *self = profomp_self();
    struct prof_node *interrupted = self ? profomp_current(self) : NULL;
    if (self)
        profomp_begin_task(self, (const void *)body);
    call(body, data);
    if (self)
        profomp_resume(self, interrupted);
}

/* clang-format off */
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define SIXTY_FOUR(X, n) EIGHT(X, n##0) EIGHT(X, n##1) EIGHT(X, n##2) EIGHT(X, n##3) \
    EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
#define FIVE_TWELVE(X, n) SIXTY_FOUR(X, n##0) SIXTY_FOUR(X, n##1) SIXTY_FOUR(X, n##2) \
    SIXTY_FOUR(X, n##3) SIXTY_FOUR(X, n##4) SIXTY_FOUR(X, n##5) SIXTY_FOUR(X, n##6) \
    SIXTY_FOUR(X, n##7)
#define EACH_RUNNER(X) FIVE_TWELVE(X, 00) FIVE_TWELVE(X, 01)

#define DEFINE_RUNNER(octal) static void run_task_##octal(void *data) { run_task(data, octal); }
#define RUNNER(octal) run_task_##octal,
EACH_RUNNER(DEFINE_RUNNER)
static gomp_body *const runners[RUNNERS] = {EACH_RUNNER(RUNNER)};
/* clang-format on */

gomp_body *profgomp_task_runner(gomp_body *body)
{
    static struct prof_map by_body;
    static unsigned used;
    uint64_t key = site_finish_key((uintptr_t)body);
    gomp_body *runner = (gomp_body *)profrt_map_find(&by_body, key);
    if (LIKELY(runner))
        return runner;
    bool has_run_out = false;
    profrt_lock();
    if (!(runner = (gomp_body *)profrt_map_find(&by_body, key))) {
        has_run_out = used == RUNNERS;
        if (used < RUNNERS)
            task_bodies[used] = body;
        runner = used < RUNNERS ? runners[used] : body;
        used++;
        profrt_map_add(&by_body, key, (void *)runner);
    }
    profrt_unlock();
    if (has_run_out)
        profrt_warn_once_per_job("only the first %d task constructs are measured", RUNNERS);
    return runner;
}
