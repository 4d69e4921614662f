#include "runtime/openmp/gomp_bodies.h"

__thread const void *profgomp_running_body;

__attribute__((noinline, section("profrt_gomp_call"))) void profgomp_call_body(gomp_body *body,
                                                                               void *data)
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
        if (!self->number && region.team->master != self)
            self->number = (unsigned)region.gomp->omp_get_thread_num();
        if (region.share != NO_CONSTRUCT)
            profomp_open_share(self, region.share, (const void *)region.body);
    }
    profgomp_call_body(region.body, region.data);
    if (self)
        profomp_end_work(self);
}
